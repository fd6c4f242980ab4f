package dbt

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/lakepact/lakepact/internal/yamldoc"
)

type dbtModel struct {
	name, path string
	// fqn is the project's name, the folders below the model path, and the model's name.
	fqn  []string
	tags func() ([]tag, error)
}

// HasModel reports whether the project's model-paths hold the model, in one file or in versions.
func (p *Project) HasModel(name string) bool { return p.models[name] != nil || p.isVersioned(name) }

// Lacks reports whether a name is surely that of no model, seed or snapshot. A package may bring any.
func (p *Project) Lacks(name string) bool {
	return !p.HasModel(name) && !p.snapshots()[name] && !p.properties().snapshots[name] &&
		!slices.ContainsFunc(p.Paths(), func(file string) bool {
			return stem(file) == name || file == "packages.yml" || file == "dependencies.yml"
		})
}

func (p *Project) isVersioned(name string) bool { return p.properties().versioned[name] }

func (p *Project) findModels() {
	p.models = map[string]*dbtModel{}
	for _, f := range p.filesOf("model-paths", ".sql", ".py") {
		folders := strings.Split(f.below, "/")
		m := &dbtModel{name: stem(f.path), path: f.path, tags: sync.OnceValues(func() ([]tag, error) { return p.scanFile(f.path) })}
		m.fqn = slices.Concat([]string{p.settings.Get("name").Str()}, folders[:len(folders)-1], []string{m.name})
		if other := p.models[m.name]; other != nil && other.path != m.path {
			m.tags = func() ([]tag, error) { return nil, fmt.Errorf("both %s and %s define it", other.path, m.path) }
		}
		p.models[m.name] = m
	}
}

func (p *Project) scanFile(file string) ([]tag, error) {
	if path.Ext(file) == ".py" {
		return nil, errors.New("it is a Python model")
	}
	text, problem := yamldoc.ReadBytes(p.absolute(file))
	if problem != nil {
		return nil, errors.New(problem.Text)
	}
	return scan(string(text))
}

// snapshotBlocks returns the names of the snapshots that are written in SQL.
func (p *Project) snapshotBlocks() map[string]bool {
	names := map[string]bool{}
	for _, f := range p.filesOf("snapshot-paths", ".sql") {
		// A snapshot that cannot be read is reported as a model that is missing.
		tags, _ := p.scanFile(f.path)
		for _, t := range tags {
			if t.keyword() == "snapshot" && len(t.tokens) > 1 {
				names[t.tokens[1]] = true
			}
		}
	}
	return names
}

// configuringMacros returns the project's macros that set a config, themselves or through another.
func (p *Project) configuringMacros() map[string]bool {
	configuring, users := map[string]bool{}, map[string][]string{}
	var pending []string
	for _, f := range p.filesOf("macro-paths", ".sql") {
		// dbt runs nothing of a project with a macro that does not parse.
		tags, _ := p.scanFile(f.path)
		macro := ""
		for _, t := range tags {
			if !t.inBlock {
				if macro = ""; t.keyword() == "macro" && len(t.tokens) > 1 {
					macro = t.tokens[1]
				}
				continue
			}
			if len(configCalls(t)) > 0 {
				pending = append(pending, macro)
			}
			for _, token := range t.tokens {
				users[token] = append(users[token], macro)
			}
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		if macro := pending[0]; !configuring[macro] {
			configuring[macro] = true
			// adapter.dispatch('x') calls default__x or ADAPTER__x.
			_, dispatched, _ := strings.Cut(macro, "__")
			pending = append(append(pending, users[macro]...), dispatched)
		}
	}
	return configuring
}
