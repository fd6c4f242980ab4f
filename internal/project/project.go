// Package project finds a user's files, reads each with the reader of its format, and ties them together.
package project

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/internal/dbt"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/format/ingestion"
	"github.com/lakepact/lakepact/internal/format/spec"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/redact"
)

// StateFolder holds the local engine's database and lakepact's own records, at a project's root.
const StateFolder = ".lakepact"

// Options says which files to load, and for which target.
type Options struct {
	// Paths are files and folders. None means the working directory.
	Paths []string
	// Config names the project file. Without it, one is looked for from the first path upward.
	Config string
	Target string
	// Env is the FLUID overlay. It wins over the target's.
	Env    string
	Select []string
	// Server names the server of each ODCS contract. It wins over the target's. With KeepVariables, its variables need not be set.
	Server        string
	KeepVariables bool
	// EnvironmentFile is an environment of ingestion contracts, from outside their project.
	EnvironmentFile string
	// Offline reads only the files that Paths name, leaves {{ env.X }} as it is written, and never asks the Databricks CLI.
	Offline bool
	// CheckOnly is for a command that changes nothing, and so is not stopped by what cannot be deployed.
	CheckOnly bool
	// Only reads none of the project's other specs, and Except leaves out a file or a folder, by its absolute path.
	Only   bool
	Except string
	// Assumed gives values to FLUID's variables that are not set.
	Assumed map[string]string

	// The rest is for an Asset Bundle. Vars sets its variables, and Profile wins over the target's.
	Vars    map[string]string
	Profile string
	// OtherEngine says that the command will not work on Databricks, whatever the target names.
	OtherEngine bool
	// BundleFilesOnly reads the bundle as Offline does, for a command that needs all else.
	BundleFilesOnly bool
}

// Project is the chosen contracts, and the target they are meant for.
type Project struct {
	// File is the project file, or nil.
	File *spec.Project
	// Context holds the chosen target. It is the zero Context where there is no File.
	Context *spec.Context
	// Root is the absolute folder that holds StateFolder.
	Root string
	// Roots are the absolute folders to which builds are confined.
	Roots []string
	// Contracts are the chosen ones, in the order of their files.
	Contracts []*model.Contract
	// All holds every contract that was read, chosen or not. Unread names the files that errors keep out of it.
	All    []*model.Contract
	Unread []string
	// Plans holds the planning status of each chosen ingestion contract, also of one that has errors.
	Plans []ingestion.Plan
	// Files counts the chosen files, with those that have errors.
	Files int
	// Partial says that the project has files, or parts of them, that were not chosen.
	Partial bool
	// HasODCS says that one of its files is in ODCS or shaped by one, whether it was chosen or not.
	HasODCS bool

	opts        Options
	dbtProjects dbt.Cache
	// found holds what reading each chosen contract found, also in its siblings and overlays.
	found map[string]diag.List
	// archives holds the FLUID bundles among the paths, by absolute path. archiveEnv is the environment they were made for.
	archives   map[string]*packed
	archiveEnv string
}

// StateDir returns the project's StateFolder.
func (p *Project) StateDir() string { return filepath.Join(p.Root, StateFolder) }

// Env returns the FLUID overlay in use.
func (p *Project) Env() string { return cmp.Or(p.opts.Env, p.Context.Target.Env, p.archiveEnv) }

// LookupEnv reads a variable of the target or, failing that, of the environment, whose sign-in secrets it never gives.
func (p *Project) LookupEnv(name string) (string, bool) {
	if value, ok := p.Context.Target.Vars[name]; ok {
		return value, true
	}
	if value, ok := p.opts.Assumed[name]; ok {
		return value, true
	}
	return redact.LookupEnv(name)
}

// Load reads the project and reports all its problems. It returns nil where not even a target can be chosen.
func Load(opts Options) (*Project, diag.List) {
	p, diags := Locate(opts)
	if p == nil {
		return nil, diags
	}
	files := p.discover(&diags)
	p.readAll(files)
	files = p.withoutBundled(files)
	var all []*model.Contract
	for _, f := range files {
		if f.contract != nil {
			all = append(all, f.contract)
		} else if f.isContract {
			p.Unread = append(p.Unread, f.path)
		}
		p.HasODCS = p.HasODCS || f.isODCS || f.contract != nil && f.contract.ShapedBy != ""
		p.take(f, &diags)
	}
	p.All = all
	if p.Files == 0 && !diags.HasErrors() {
		diags.Errorf(diag.Pos{File: p.paths()[0]}, "no-contracts", "found no contract or table spec").
			Fixf("name a contract, or a folder that holds some; a project file lists its folders under specs")
	}
	diags = append(diags, warnOfLookalikes(p.Contracts)...)
	diags = append(diags, reconcile(all, p.Contracts)...)
	diags = append(diags, p.tieLoads(all)...)
	diags = append(diags, spec.CheckTogether(p.Contracts, p.Context)...)
	if !opts.Offline {
		p.resolveConsumes(all)
	}
	if len(opts.Select) > 0 && !diags.HasErrors() {
		p.Partial = true
		p.Contracts = narrow(p.Contracts, opts.Select, &diags)
	}
	return p, diags.Sorted()
}

// take adds a file that was read to the project, if it was chosen.
func (p *Project) take(f *file, diags *diag.List) {
	switch {
	case !f.chosen:
		p.Partial = p.Partial || f.isContract
		return
	case f.isContract:
		p.Files++
		p.found[f.path] = f.diags
	}
	if f.isContract && f.ingestion != nil {
		p.Plans = append(p.Plans, f.ingestion.Plan)
	}
	*diags = append(*diags, f.diags...)
	if f.contract != nil {
		p.Contracts = append(p.Contracts, f.contract)
	}
}

// ByFile sorts the diagnostics of Load by the file of their contract. Each chosen contract has an entry, read or not.
func (p *Project) ByFile(diags diag.List) (byFile map[string]diag.List, others diag.List) {
	byFile, taken := map[string]diag.List{}, map[*diag.Diagnostic]bool{}
	for file, own := range p.found {
		byFile[file] = slices.Clone(own)
		for _, d := range own {
			taken[d] = true
		}
	}
	for _, d := range diags {
		switch _, isContract := byFile[d.File]; {
		case taken[d]:
		case isContract:
			byFile[d.File] = append(byFile[d.File], d)
		default:
			others = append(others, d)
		}
	}
	return byFile, others
}

// Desired returns the objects of the chosen contracts, each once.
func (p *Project) Desired() []*model.Object {
	var objects []*model.Object
	seen := map[model.Key]bool{}
	for _, contract := range p.Contracts {
		for _, object := range contract.Objects {
			if !seen[object.Key()] {
				seen[object.Key()] = true
				objects = append(objects, object)
			}
		}
	}
	return objects
}

// BuildRefusals returns what keeps every build from running. An ODCS contract has no build, wherever its tables are.
func (p *Project) BuildRefusals() (refusals diag.List) {
	for _, contract := range p.Contracts {
		if contract.Standard == "" {
			refusals = append(refusals, contract.Refusals...)
		}
	}
	return refusals.Sorted()
}

// Products returns the ids of the data products that were chosen whole.
func (p *Project) Products() []string {
	if len(p.opts.Select) > 0 {
		return nil
	}
	var ids []string
	for _, contract := range p.Contracts {
		if isProduct(contract) {
			ids = append(ids, contract.ID)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// A data product declares the version of its format. A table spec has none.
func isProduct(contract *model.Contract) bool { return contract.FormatVersion != "" }
