package migrationtest

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lakepact/lakepact/internal/apply"
	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/engine/local"
	"github.com/lakepact/lakepact/internal/export/specfile"
	"github.com/lakepact/lakepact/internal/lists"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/plan"
)

// Open returns an engine, and arranges to close it.
type Open func(*testing.T) engine.Engine

// Run runs every case that the engine has the features for, in parallel.
func Run(t *testing.T, open Open) {
	eachCase(t, open, func(t *testing.T, m migration) {
		t.Parallel()
		c := setUp(t, open(t), m)
		c.Applier.Scratch, c.Applier.ScratchIsTarget = Rehearsal, !c.Options.Lacks.Governance
		if p := c.propose(); p != nil {
			c.Run(p)
			c.expectChanged()
			c.expectQuiet()
			c.expectUndone(p)
		}
	})
}

// Rehearsal is an Applier's Scratch.
func Rehearsal(ctx context.Context, live model.State) (engine.Engine, error) {
	return local.Rehearsal(ctx, live)
}

func eachCase(t *testing.T, open Open, test func(*testing.T, migration)) {
	sort := "unity"
	if _, limited := open(t).(engine.Limited); limited {
		sort = "spark"
	}
	for _, m := range loadCases(t, sort) {
		t.Run(m.name, func(t *testing.T) { test(t, m) })
	}
}

// trial is one case on its bench, with what was read before the change.
type trial struct {
	*Bench
	migration
	facts []string
	live  model.State
}

func setUp(t *testing.T, e engine.Engine, m migration) *trial {
	c := &trial{Bench: NewBench(t, e), migration: m}
	c.Settings = m.lines["project"]
	for _, file := range m.lines["file"] {
		name, text, _ := strings.Cut(file, "\n")
		c.Files[name] = text
	}
	if specs := m.specs("before"); len(specs) > 0 {
		for _, step := range c.plan(specs, c.inspect()).Steps {
			c.Exec(step.SQL)
		}
	}
	for _, values := range m.lines["rows"] {
		c.Exec("INSERT INTO $s.t VALUES " + values)
	}
	for _, sql := range m.lines["run"] {
		c.Exec(sql)
	}
	c.Options.Clone, c.Options.CheckOrder = m.one("option") == "clone", m.one("option") == "check-order"
	c.facts, c.live = c.Facts(c.text()), c.inspect()
	return c
}

// plan asks the planner alone, which spares Spark a reading of the catalog.
func (c *trial) plan(specs []string, live model.State) *plan.Plan {
	c.t.Helper()
	p, opts, err := c.load(specs)
	c.Check(err)
	made, diags := plan.Make(p.Desired(), live, opts)
	c.Check(diags.Err())
	return made
}

// propose returns nil where the case is refused, as it should be.
func (c *trial) propose() *apply.Proposal {
	p, err := c.Propose(c.specs("after")...)
	if err == nil {
		err = p.Gate(Everything)
	}
	if want := c.one("refused"); want != "" {
		if err == nil || !strings.Contains(err.Error(), c.Expand(want)) {
			c.t.Errorf("got %v, want a refusal with %q", err, want)
		}
		c.expectFacts("the refusal", c.facts)
		return nil
	}
	c.Check(err)
	highest, order := "none", []plan.Risk{plan.Meta, plan.Feature, plan.Rewrite, plan.Destructive}
	for _, risk := range order {
		if slices.ContainsFunc(p.Steps, func(s plan.Step) bool { return s.Risk == risk }) {
			highest = string(risk)
		}
	}
	if gated := p.Gate(Nothing) != nil; highest != c.one("risk") || gated != (highest == "destructive") {
		c.t.Errorf("the risk is %s (gated: %t), want %s:\n%s", highest, gated, c.one("risk"), listSteps(p.Steps))
	}
	if c.Applier.ScratchIsTarget && !p.Empty() && (!p.Rehearsal.Ran || len(p.Rehearsal.NotRehearsed) > 0) {
		c.t.Errorf("not all was rehearsed: %+v", p.Rehearsal)
	}
	var said []string
	for _, step := range p.Steps {
		said = append(append(said, step.Title, step.Why), step.Warnings...)
	}
	for _, object := range p.Objects {
		said = append(said, object.Notes...)
	}
	for _, want := range c.lines["says"] {
		if all := strings.Join(said, "\n"); !strings.Contains(all, c.Expand(want)) {
			c.t.Errorf("the plan does not say %q:\n%s", want, all)
		}
	}
	return p
}

func (c *trial) expectChanged() {
	c.t.Helper()
	for _, sql := range c.lines["then"] {
		c.Exec(sql)
	}
	for _, line := range c.lines["fails"] {
		class, sql, _ := strings.Cut(line, " ")
		if _, err := engine.FetchSQL(c.t.Context(), c.engine, c.Expand(sql)); engine.ClassOf(err) != class {
			c.t.Errorf("%s: got %v, want %s", sql, err, class)
		}
	}
	if len(c.lines[">"]) == 0 {
		c.t.Error("the case expects no fact")
	}
	facts := c.Facts(c.text())
	missing := slices.DeleteFunc(slices.Clone(c.lines[">"]), func(fact string) bool { return slices.Contains(facts, fact) })
	unwanted := slices.DeleteFunc(slices.Clone(facts), func(fact string) bool {
		return !lists.HasAnyPrefix(fact, c.lines["!"]) && !strings.Contains(fact, "lakepact.pending")
	})
	if len(missing)+len(unwanted) > 0 {
		c.t.Errorf("missing: %q\nunwanted: %q\nthe facts are:\n%s", missing, unwanted, strings.Join(facts, "\n"))
	}
}

// expectQuiet plans again, from the case's specs and from imported ones.
func (c *trial) expectQuiet() {
	c.t.Helper()
	live := c.inspect()
	if again := c.plan(c.specs("after"), live); !again.Empty() {
		c.t.Errorf("the next plan is not empty:\n%s", listSteps(again.Steps))
	}
	p, _, err := c.load(c.specs("after"))
	c.Check(err)
	for _, format := range []string{specfile.YAML, specfile.SQL} {
		files, skipped := specfile.Import(live, p.Context, format)
		c.expectImported(live, files, skipped)
	}
}

func (c *trial) expectImported(live model.State, files []specfile.File, skipped []specfile.Skipped) {
	c.t.Helper()
	importer := *c.Bench
	importer.Files = map[string]string{}
	for _, file := range files {
		importer.Files[file.Path] = string(file.Content)
	}
	for _, skip := range skipped {
		// A data product's tables, and those owned elsewhere, are not for specs to describe.
		if owner := live.Get(skip.Kind, skip.Name).Properties[model.ProjectProperty]; owner == "shop" {
			c.t.Errorf("import skipped %s: %s", skip.Name, skip.Reason)
		}
	}
	if len(files) == 0 {
		return
	}
	p, opts, err := importer.load(nil)
	c.Check(err)
	// As if the specs took over from whoever owns the tables now.
	unowned := model.State{}
	for _, object := range live {
		stranger := *object
		stranger.Properties = maps.Clone(object.Properties)
		delete(stranger.Properties, model.ProjectProperty)
		delete(stranger.Properties, model.ManagedProperty)
		unowned.Put(&stranger)
	}
	made, diags := plan.Make(p.Desired(), unowned, opts)
	c.Check(diags.Err())
	if more := slices.DeleteFunc(made.Steps, func(s plan.Step) bool { return s.Title == "claim ownership" }); len(more) > 0 {
		c.t.Errorf("the plan of an import holds more than claims:\n%s", listSteps(more))
	}
}

func (c *trial) expectUndone(applied *apply.Proposal) {
	c.t.Helper()
	if applied.Empty() {
		return
	}
	back, err := c.Applier.ProposeUndo(c.t.Context(), "")
	want := c.one("undo")
	if want != "" && want != "gated" {
		if !HasCode(err, want) {
			c.t.Errorf("undo gave %v, want %s", err, want)
		}
		return
	}
	c.Check(err)
	if gated := back.Gate(Nothing) != nil; gated != (want == "gated") {
		c.t.Errorf("undo is gated: %t\n%s", gated, listSteps(back.Steps))
	}
	c.Run(back)
	c.expectAsBefore(back)
}

func (c *trial) expectAsBefore(back *apply.Proposal) {
	c.t.Helper()
	if c.expectFacts("undo", c.facts); c.t.Failed() {
		c.t.Logf("the undo was:\n%s", listSteps(back.Steps))
	}
	left := slices.ContainsFunc(back.Objects, func(o plan.Object) bool { return len(o.Notes) > 0 })
	if len(c.lines["left"]) > 0 && !left {
		c.t.Error("undo does not say what it leaves")
	}
	now := c.inspect()
	for key, object := range c.live {
		if !lists.HasAnyPrefix(object.Name.Object+" ", c.lines["left"]) {
			if diff := cmp.Diff(definition(object), definition(now[key])); diff != "" {
				c.t.Errorf("%s after undo (-before +now):\n%s", object.Name, diff)
			}
		}
	}
}

func (c *trial) expectFacts(after string, want []string) {
	c.t.Helper()
	kept := func(facts []string) []string {
		return slices.DeleteFunc(slices.Clone(facts), func(fact string) bool { return lists.HasAnyPrefix(fact, c.lines["left"]) })
	}
	if diff := cmp.Diff(kept(want), kept(c.Facts(c.text())), cmpopts.EquateEmpty()); diff != "" {
		c.t.Errorf("after %s (-before +now):\n%s", after, diff)
	}
}

// definition adds to the facts what only Inspect reads, such as defaults and the comments of fields.
func definition(object *model.Object) string {
	if object == nil {
		return "absent"
	}
	plain := *object
	plain.Properties = nil
	plain.Constraints = slices.SortedFunc(slices.Values(object.Constraints), func(a, b model.Constraint) int { return strings.Compare(a.Name, b.Name) })
	for i, constraint := range plain.Constraints {
		if constraint.Kind == dbsql.Check {
			plain.Constraints[i].Check = dbsql.Print(dbsql.ExprOrRaw(constraint.Check))
		}
	}
	text, _ := json.MarshalIndent(plain, "", " ") // An Object always encodes.
	return string(text)
}

// HasCode reports whether an error holds a diagnostic with the code.
func HasCode(err error, code string) bool {
	if one, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return one.Code == code
	}
	failure, _ := errors.AsType[diag.Failure](err)
	return slices.ContainsFunc(failure.List, func(d *diag.Diagnostic) bool { return d.Code == code })
}
