package apply

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/history"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/plan"
)

// UndoDepth is how many runs back undo looks.
const UndoDepth = 100

// ProposeUndo plans the way back from a run or, given no id, from the newest that is not undone yet.
// It refuses where that would lose rows written, or definitions changed, since.
func (a *Applier) ProposeUndo(ctx context.Context, id string) (*Proposal, error) {
	if err := a.Journal.FreeDeadLock(ctx); err != nil {
		return nil, err
	}
	return a.proposeUndo(ctx, id, a.withLock)
}

// PreviewUndo is ProposeUndo for a dry run. It leaves the lock and the history as they are, also after a crash.
func (a *Applier) PreviewUndo(ctx context.Context, id string) (*Proposal, error) {
	dry := *a
	dry.Journal = a.Journal.Preview()
	return dry.proposeUndo(ctx, id, func(ctx context.Context, _ string, work func(context.Context) error) error { return work(ctx) })
}

func (a *Applier) proposeUndo(ctx context.Context, id string, withLock func(context.Context, string, func(context.Context) error) error) (*Proposal, error) {
	last, err := a.lastRun(ctx)
	if unfinished(last) {
		err = withLock(ctx, history.NewRun().ID, func(ctx context.Context) error {
			last, err = a.settleLastRun(ctx)
			return err
		})
		if err == nil && id == "" && last != nil && !unfinished(last) {
			// Whoever repeats an undo that stopped at its very end does not mean the run before.
			id = last.Undoes()
		}
	}
	if err != nil {
		return nil, err
	}
	r, err := a.reverse(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := a.guard(ctx, r); err != nil {
		return nil, err
	}
	return &Proposal{Target: a.Target, Undoes: r.run.ID, Plan: r.plan}, nil
}

func (a *Applier) reverse(ctx context.Context, id string) (*reversal, error) {
	runs, err := a.Journal.Recent(ctx, UndoDepth)
	if err != nil {
		return nil, err
	}
	at, err := chooseRun(runs, id)
	if err != nil {
		return nil, err
	}
	r := &reversal{run: runs[at], later: runs[:at], objects: map[model.Key]int{}, losses: map[int]loss{}}
	r.refuseIfBuiltOn(runs)
	r.reverse()
	if r.plan.Empty() && !r.diags.HasErrors() {
		// Going on to the run before, unasked, would take back more than was meant.
		nothing := r.diags.Errorf(diag.Pos{}, "nothing-to-undo", "all that run %s did stays in place: undo keeps schemas, volumes, functions and table features, uploads no earlier files, and brings no job or monitor back", r.run.ID)
		if before, err := chooseRun(runs[at+1:], ""); err == nil && inForce(runs, runs[at+1+before]) {
			nothing.Fixf("to take back the run before it: lakepact undo %s", runs[at+1+before].ID)
		}
	}
	return r, r.diags.Err()
}

func (a *Applier) expectStillUndoable(ctx context.Context, p *Proposal) (*reversal, error) {
	r, err := a.reverse(ctx, p.Undoes)
	if err != nil {
		return nil, err
	}
	if err := a.guard(ctx, r); err != nil {
		return nil, err
	}
	if digest(r.plan.Steps) != digest(p.Steps) {
		return nil, stale([]string{"the target's history, masks or row filters"})
	}
	return r, nil
}

// guard holds the way back against the catalog as it is now: it refuses it, or gates more of its steps.
func (a *Applier) guard(ctx context.Context, r *reversal) error {
	for _, check := range []func(context.Context, *reversal) error{a.guardLaterWrites, a.guardLaterChanges, a.guardCalls, a.gateRules} {
		if err := check(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

// inForce reports whether a run changed something that has not been taken back.
func inForce(runs []*history.Run, run *history.Run) bool {
	undone := slices.ContainsFunc(runs, func(r *history.Run) bool { return r.Undoes() == run.ID && r.Status == history.Succeeded })
	return run.Undoes() == "" && !undone && slices.ContainsFunc(run.Steps, func(s plan.Step) bool { return run.MayBeDone(s.ID) })
}

func chooseRun(runs []*history.Run, id string) (int, error) {
	var ids []string
	for i, run := range runs {
		switch {
		case (id == "" || id == run.ID) && inForce(runs, run):
			return i, nil
		case id == run.ID:
			return 0, diag.Errorf(diag.Pos{}, "nothing-to-undo", "run %s changed nothing, is undone already, or is itself an undo", id).
				Fixf("to bring back what an undo removed, apply again")
		case inForce(runs, run):
			ids = append(ids, run.ID)
		}
	}
	if id == "" {
		return 0, diag.Errorf(diag.Pos{}, "nothing-to-undo", "this target has no run to undo").
			Fixf("without a history_schema, runs are recorded only in the checkout that made them")
	}
	return 0, diag.Errorf(diag.Pos{}, "unknown-run", "there is no run %s among this target's last %d", id, UndoDepth).Suggest(id, ids)
}
