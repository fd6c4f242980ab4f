package apply

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/history"
	"github.com/lakepact/lakepact/internal/jobs"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/plan"
)

// Result is what became of a run's steps.
type Result struct {
	RunID string `json:"run_id"`
	// Resumed says that the run had stopped before, and this attempt went on with it.
	Resumed  bool              `json:"resumed"`
	Status   history.Status    `json:"status"`
	Steps    []plan.Step       `json:"steps"`
	Outcomes []history.Outcome `json:"outcomes"`
	// Undoes names the run that this one takes back.
	Undoes string `json:"-"`
}

// Unfinished returns the objects with a step that did not succeed.
func (r *Result) Unfinished() map[model.Key]bool {
	unfinished := map[model.Key]bool{}
	for i, step := range r.Steps {
		if r.Outcomes[i].Status != history.Succeeded {
			unfinished[step.Key()] = true
			// A job that is not up to date must not be run to fill its tables.
			for _, table := range cmp.Or(step.Call, &plan.Call{}).Tables {
				unfinished[model.KeyOf(dbsql.Table, table)] = true
			}
		}
	}
	return unfinished
}

// Recheck readies a saved plan for its gate: it must be for this target, and its rows are counted again.
func (a *Applier) Recheck(ctx context.Context, p *Proposal) error {
	if p.Target != a.Target {
		return diag.Errorf(diag.Pos{}, CodeWrongTarget, "the plan is for %s, not for %s", p.Target, a.Target).Fixf("plan again for this target")
	}
	if p.Undoes != "" {
		_, err := a.expectStillUndoable(ctx, p)
		return err
	}
	if _, err := a.admit(ctx, p.desired(), &p.Options); err != nil {
		return err
	}
	live, err := a.inspect(ctx, p.desired(), p.Options)
	if err != nil || len(p.Refused()) > 0 {
		return err
	}
	last, err := a.lastRun(ctx)
	if err != nil {
		return err
	}
	deployed, err := a.readWorkspace(ctx, p, live)
	if err != nil {
		return err
	}
	moved, stopped := append(p.moved(live), p.Workspace.moved(deployed)...), unfinished(last) && last.Last().Digest == p.Digest
	if stopped && !p.keepTheRest(live, deployed) || !stopped && len(moved) > 0 {
		return stale(moved)
	}
	return errors.Join(a.refuseUnderPolicies(ctx, p), a.count(ctx, p))
}

// keepTheRest turns a plan that stopped part of the way into what is left of it. It trusts the catalog, not
// the record: the rest is planned afresh, and is refused unless it holds only steps that were reviewed.
func (p *Proposal) keepTheRest(live model.State, deployed *jobs.Live) bool {
	rest, diags := makePlan(p.desired(), live, p.Options)
	if p.Workspace != nil {
		diags = append(diags, jobs.Plan(rest, p.Workspace.Wanted, deployed, p.Options)...)
		p.Workspace.Found = deployed.Fingerprints(p.Workspace.Wanted)
	}
	if diags.HasErrors() || !p.covers(rest) {
		return false
	}
	p.Plan, p.Rehearsal = *rest, Rehearsal{}
	return true
}

// lastRun returns the newest run, or nil.
func (a *Applier) lastRun(ctx context.Context) (*history.Run, error) {
	runs, err := a.Journal.Recent(ctx, 1)
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	return runs[0], nil
}

// unfinished reports whether a run failed, was killed or is still going.
func unfinished(run *history.Run) bool { return run != nil && run.Status != history.Succeeded }

// Run runs a plan that has passed its Gate. A failed step stops those that need it, and no others.
// The result is nil where nothing was started.
func (a *Applier) Run(ctx context.Context, p *Proposal) (result *Result, err error) {
	if err := a.createHistorySchema(ctx, p); err != nil {
		return nil, err
	}
	// Even a resume takes the lock under a new id: the run that looks dead may be going elsewhere.
	run := history.NewRun()
	err = a.withLock(ctx, run.ID, func(ctx context.Context) error {
		last, err := a.settleLastRun(ctx)
		if err != nil {
			return err
		}
		begin := history.Begin{At: time.Now(), Digest: p.Digest, Wanted: digest(p.desired()), Schemas: p.schemasAfter(last), Undoes: p.Undoes}
		if unfinished(last) && last.Last().Wanted == begin.Wanted && last.Undoes() == begin.Undoes {
			run = last
		}
		e := &execution{Applier: a, proposal: p, run: run, offset: len(run.Steps), steps: p.Steps}
		if p.Workspace != nil {
			e.wanted = p.Workspace.Wanted
		}
		if p.Undoes != "" {
			if e.undoing, err = a.expectStillUndoable(ctx, p); err != nil {
				return err
			}
			e.found = e.undoing.live
		} else if e.found, err = a.expectUnmoved(ctx, p); err != nil {
			return err
		}
		begin.Protected = p.protectedSchemas(e.found)
		result, err = e.attempt(ctx, begin)
		return err
	})
	return result, err
}

// createHistorySchema makes the schema as the plan has it, before taking the lock would make it bare.
// The step has IF NOT EXISTS, so it passes when its turn comes.
func (a *Applier) createHistorySchema(ctx context.Context, p *Proposal) error {
	if !slices.ContainsFunc(p.Objects, p.createsHistorySchema) {
		return nil
	}
	first := slices.IndexFunc(p.Steps, func(step plan.Step) bool { return step.Object == p.Options.Estate.HistorySchema })
	_, err := engine.FetchSQL(ctx, a.Engine, p.Steps[first].SQL)
	return err
}

func (a *Applier) withLock(ctx context.Context, holder string, work func(context.Context) error) error {
	lock, err := a.Journal.Lock(ctx, holder)
	if err != nil {
		return err
	}
	held, stop := lock.Keep(ctx)
	err = work(held)
	stop()
	tidy, cancel := history.Tidy(ctx)
	defer cancel()
	return errors.Join(err, lock.Release(tidy))
}

func (a *Applier) expectUnmoved(ctx context.Context, p *Proposal) (model.State, error) {
	live, err := a.inspect(ctx, p.desired(), p.Options)
	if err != nil {
		return nil, err
	}
	deployed, err := a.readWorkspace(ctx, p, live)
	if err != nil {
		return nil, err
	}
	if moved := append(p.moved(live), p.Workspace.moved(deployed)...); len(moved) > 0 {
		return nil, stale(moved)
	}
	return live, nil
}
