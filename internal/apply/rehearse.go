package apply

import (
	"context"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/plan"
)

// Rehearsal is how a plan fared on an in-memory copy of the live definitions.
type Rehearsal struct {
	// Ran says that the plan was rehearsed and, but for the steps below, left no difference.
	Ran bool `json:"ran"`
	// NotRehearsed says, for a step, why it could not be tried.
	NotRehearsed map[int]string `json:"not_rehearsed,omitempty"`
}

func (a *Applier) rehearse(ctx context.Context, p *Proposal, live model.State) error {
	if a.Scratch == nil {
		return nil
	}
	scratch, err := a.Scratch(ctx, live)
	if err != nil {
		return fmt.Errorf("setting up the rehearsal: %w", err)
	}
	defer scratch.Close()
	p.Rehearsal = Rehearsal{Ran: true, NotRehearsed: map[int]string{}}
	readers := p.workingReaders(ctx, scratch, live)
	// A step is blocked if it, or one that it needs, could not be tried. Most hooks change only rows,
	// so one that cannot be tried blocks nothing, but it may have been meant to clear the way.
	blocked, untried, hookMissed := map[int]bool{}, map[model.Key]bool{}, map[model.Key]bool{}
	for _, step := range p.Steps {
		if step.Call != nil {
			p.Rehearsal.NotRehearsed[step.ID] = "it calls the workspace"
			continue
		}
		if i := slices.IndexFunc(step.After, func(id int) bool { return blocked[id] }); i >= 0 {
			p.Rehearsal.NotRehearsed[step.ID] = fmt.Sprintf("it needs step %d", step.After[i])
			blocked[step.ID], untried[step.Key()] = true, true
			continue
		}
		if step.Defines != nil && live[step.Key()] != nil {
			p.Rehearsal.NotRehearsed[step.ID] = "the function exists, and will not pass when it is read back"
			blocked[step.ID], untried[step.Key()] = true, true
			continue
		}
		_, err := engine.FetchSQL(ctx, scratch, step.SQL)
		switch {
		case err == nil:
			continue
		case ctx.Err() != nil:
			return ctx.Err()
		case step.Role == plan.Hook:
			hookMissed[step.Key()] = true
		case hookMissed[step.Key()] || a.beyondScratch(step, err, live):
			blocked[step.ID], untried[step.Key()] = true, true
		default:
			return p.rehearsalFailure(step, "would fail: "+err.Error())
		}
		p.Rehearsal.NotRehearsed[step.ID] = err.Error()
	}
	if err := p.expectReadersToWork(ctx, scratch, readers, live); err != nil {
		return err
	}
	return p.expectNoDifference(ctx, &Applier{Engine: scratch}, untried)
}

// beyondScratch reports whether an error may mean only that the copy knows less than the target.
func (a *Applier) beyondScratch(step plan.Step, err error, live model.State) bool {
	switch engine.ClassOf(err) {
	case engine.Unsupported, "PARSE_SYNTAX_ERROR", "UNRESOLVED_ROUTINE", "UNRESOLVABLE_TABLE_VALUED_FUNCTION":
		return !a.ScratchIsTarget
	case engine.BeyondRehearsal:
		return true
	case "":
		return false
	}
	statement, err := dbsql.Parse(step.SQL)
	return err == nil && slices.ContainsFunc(dbsql.References(statement), func(name dbsql.Name) bool {
		// The copy has neither the system's tables, nor the columns of a foreign object, nor all that an older view reads.
		read := live.Get(dbsql.Table, name.In(step.Object))
		return name.IsSystem() || read != nil && (read.Foreign != "" || readsBeyond(read, live))
	})
}

// readsBeyond reports whether a live view needs, at any depth, a table that was not read from the catalog.
func readsBeyond(view *model.Object, live model.State) bool {
	if view.Kind != dbsql.View {
		return false
	}
	query, err := dbsql.ParseQuery(view.Body)
	return err != nil || slices.ContainsFunc(dbsql.References(query), func(name dbsql.Name) bool {
		read := live.Get(dbsql.Table, name.In(view.Name))
		return live.Get(dbsql.Schema, name.In(view.Name).SchemaName()) == nil || read != nil && read != view && (read.Foreign != "" || readsBeyond(read, live))
	})
}

func (p *Proposal) expectNoDifference(ctx context.Context, scratch *Applier, untried map[model.Key]bool) error {
	desired := p.desired()
	after, err := scratch.inspect(ctx, desired, p.Options)
	if err != nil {
		return err
	}
	again, diags := plan.Make(desired, after, p.Options)
	if err := diags.Err(); err != nil && len(untried) == 0 {
		return fmt.Errorf("in rehearsal, nothing could be planned after this plan has run: %w", err)
	} else if err != nil {
		p.Rehearsal.Ran = false
	}
	for _, step := range again.Steps {
		if !untried[step.Key()] && step.Role != plan.Scratch {
			return p.rehearsalFailure(step, "would be planned again after this plan has run")
		}
	}
	return nil
}

func (p *Proposal) rehearsalFailure(step plan.Step, what string) error {
	var pos diag.Pos
	for _, object := range p.desired() {
		if object.Key() == step.Key() {
			pos = object.Pos
		}
	}
	return diag.Errorf(pos, "rehearsal-failed", "in rehearsal, the step %q on %s %s", step.Title, step.Object, what).
		Fixf("correct the file; nothing was changed (--no-rehearsal plans without rehearsing)")
}
