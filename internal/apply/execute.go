package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/govern"
	"github.com/lakepact/lakepact/internal/history"
	"github.com/lakepact/lakepact/internal/jobs"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/plan"
)

// execution runs the steps of one attempt: those on one object in order, and the objects side by side.
type execution struct {
	*Applier
	proposal *Proposal
	run      *history.Run
	// offset turns a step's ID in the plan into its ID in the run.
	offset int
	steps  []plan.Step
	// wanted holds the files that the steps upload.
	wanted *jobs.Wanted
	// undoing is set where the steps take a run back.
	undoing *reversal
	// found holds the definitions as they were when the attempt began.
	found model.State
	// copied holds, for each table, its version when its rows were copied for a rewrite.
	copied sync.Map
}

// attempt numbers the steps on from the run's earlier ones, so that one undo takes all of them back.
func (e *execution) attempt(ctx context.Context, begin history.Begin) (*Result, error) {
	p := e.proposal
	events := []history.Event{{Begin: &begin}}
	for _, object := range p.Objects {
		if object.Action.Changes() {
			object.Desired, object.Live = nil, nil
			events = append(events, history.Event{Object: &object})
		}
	}
	for _, step := range e.steps {
		step.ID, step.After = step.ID+e.offset, slices.Clone(step.After)
		for i := range step.After {
			step.After[i] += e.offset
		}
		events = append(events, history.Event{Step: &step})
	}
	result := &Result{RunID: e.run.ID, Resumed: len(e.run.Attempts) > 0, Status: history.Succeeded, Steps: e.steps, Undoes: begin.Undoes}
	if err := e.Journal.Begin(ctx, e.run, events); err != nil {
		return nil, err
	}
	result.Outcomes = e.runAll(ctx)
	var skipped []history.Outcome
	var stopped error
	for i, outcome := range result.Outcomes {
		if holdsUp(e.steps[i], outcome) {
			result.Status, stopped = history.Failed, context.Cause(ctx)
		}
		if outcome.Status == history.Skipped {
			skipped = append(skipped, history.Outcome{Step: outcome.Step + e.offset, Status: history.Skipped})
		}
	}
	closed := e.closeUnprotected(ctx, p, result, e.found)
	unrecorded := e.recordLeft(ctx, p.desired())
	tidy, cancel := history.Tidy(ctx)
	defer cancel()
	return result, errors.Join(stopped, closed, unrecorded, e.Journal.End(tidy, e.run, result.Status, skipped))
}

// runAll returns an outcome for each step.
func (e *execution) runAll(ctx context.Context) []history.Outcome {
	outcomes := make([]history.Outcome, len(e.steps))
	waitingFor, needing := make([]int, len(e.steps)), make([][]int, len(e.steps))
	var ready []int
	for i, step := range e.steps {
		outcomes[i] = history.Outcome{Step: step.ID, Status: history.Skipped}
		for _, id := range step.After {
			needing[id-1] = append(needing[id-1], i)
		}
		if waitingFor[i] = len(step.After); waitingFor[i] == 0 {
			ready = append(ready, i)
		}
	}
	finished := make(chan history.Outcome)
	for running := 0; ; running-- {
		for ; len(ready) > 0 && running < max(e.Parallel, 1) && ctx.Err() == nil; running++ {
			step := e.steps[ready[0]]
			ready = ready[1:]
			e.observe(step, history.Outcome{Step: step.ID, Status: history.Running})
			go func() { finished <- e.runStep(ctx, step) }()
		}
		if running == 0 {
			return outcomes
		}
		outcome := <-finished
		i := outcome.Step - 1
		outcomes[i] = outcome
		e.observe(e.steps[i], outcome)
		for _, next := range needing[i] {
			if holdsUp(e.steps[i], outcome) {
				break
			}
			// The earliest step goes first, so that an object is finished before another is begun.
			if waitingFor[next]--; waitingFor[next] == 0 {
				at, _ := slices.BinarySearch(ready, next)
				ready = slices.Insert(ready, at, next)
			}
		}
	}
}

// holdsUp reports whether an outcome fails the run, and stops the steps that come after.
func holdsUp(step plan.Step, outcome history.Outcome) bool {
	return outcome.Status != history.Succeeded && (step.Role != plan.Cleanup || outcome.Status == history.Skipped)
}

func (e *execution) observe(step plan.Step, outcome history.Outcome) {
	if e.Observe != nil {
		e.Observe(step, outcome)
	}
}

func (e *execution) runStep(ctx context.Context, step plan.Step) history.Outcome {
	outcome := history.Outcome{Step: step.ID, Status: history.Running, Started: time.Now()}
	recorded, err := e.perform(ctx, step, &outcome)
	outcome.Status, outcome.Ended = recorded, time.Now()
	if err != nil {
		outcome.Error = err.Error()
	}
	tidy, cancel := history.Tidy(ctx)
	defer cancel()
	if err = errors.Join(err, e.record(tidy, outcome)); err != nil {
		outcome.Status, outcome.Error = history.Failed, err.Error()
	}
	return outcome
}

func (e *execution) record(ctx context.Context, outcome history.Outcome) error {
	outcome.Step += e.offset
	return e.Journal.Record(ctx, e.run, history.Event{Outcome: &outcome})
}

// perform returns what the record must say of the statement itself: that it took effect (Succeeded, even where
// a later check fails), that it did not (Failed), or that nobody knows (Running).
func (e *execution) perform(ctx context.Context, step plan.Step, outcome *history.Outcome) (history.Status, error) {
	if err := e.prepare(ctx, step, outcome); err != nil {
		return history.Failed, err
	}
	if step.Call != nil {
		return e.call(ctx, step)
	}
	if _, err := engine.FetchSQL(ctx, e.Engine, step.SQL); err != nil {
		if engine.ClassOf(err) == "" {
			return history.Running, err
		}
		return history.Failed, err
	}
	if err := e.conclude(ctx, step, outcome); err != nil {
		return history.Succeeded, err
	}
	if err := e.recount(ctx, step); err != nil {
		return history.Succeeded, err
	}
	if step.Defines != nil {
		return history.Succeeded, govern.ReadBack(ctx, e.Engine, step.Defines, step.Defines.Owner)
	}
	return history.Succeeded, e.postcheck(ctx, step.Verify)
}

// prepare stores that the step starts, with the table's version, so that a crash can lose neither.
// The checks for others' writes come last, to leave the least time for one to slip in.
func (e *execution) prepare(ctx context.Context, step plan.Step, outcome *history.Outcome) error {
	if needsVersion(step) {
		newest, err := e.commits(ctx, step.Object, 1)
		if err != nil {
			return fmt.Errorf("taking a restore point: %w", err)
		}
		outcome.Before, outcome.BeforeAt = &newest[0].version, newest[0].at
	}
	if err := e.record(ctx, *outcome); err != nil {
		return err
	}
	switch {
	case e.undoing != nil:
		return e.expectNoLoss(ctx, step)
	case isUngatedSeed(step):
		return e.expectSeedLosesNothing(ctx, step)
	case step.Role == plan.Copy:
		e.copied.Store(step.Object, *outcome.Before)
	case step.Role == plan.Swap:
		return e.checkCopyIsCurrent(ctx, step.Object)
	}
	return nil
}

// conclude reads what a step has committed, even after Ctrl-C, and looks for writes that slipped in.
func (e *execution) conclude(ctx context.Context, step plan.Step, outcome *history.Outcome) error {
	ctx, cancel := history.Tidy(ctx)
	defer cancel()
	switch {
	case step.Role == plan.Copy:
		return e.checkCopyIsCurrent(ctx, step.Object)
	case outcome.Before == nil || !mayWrite(step):
		return nil
	case step.Role == "" && len(actionsIn[*dbsql.AddColumns](step.SQL)) > 0:
		// It always commits and never writes a row, so the history could tell undo nothing.
		return nil
	}
	since := *outcome.Before
	if step.Role == plan.Swap {
		since = e.copiedAt(step.Object)
	}
	commits, err := e.commitsSince(ctx, step.Object, since)
	if err != nil {
		return fmt.Errorf("the step ran, but the versions of %s after %d could not be checked for lost writes: %w", step.Object, since, err)
	}
	outcome.After = outcome.Before
	if len(commits) > 0 {
		outcome.After = &commits[0].version
	}
	if isUngatedSeed(step) {
		return checkSeedWroteAlone(step, commits)
	}
	return checkNothingLost(step, commits)
}

// needsVersion also holds for a step that adds a column, as undo must know which writes came after it.
func needsVersion(step plan.Step) bool {
	return step.Kind == dbsql.Table && (mayWrite(step) || step.Role == plan.Copy || len(columnsDroppedBy(step.Undo...)) > 0)
}

func mayWrite(step plan.Step) bool {
	return step.RestorePoint || step.Role == plan.Hook || step.Role == plan.Swap || step.Role == "" && operationOf(step) != ""
}

func (e *execution) postcheck(ctx context.Context, check *plan.Postcheck) error {
	if check == nil {
		return nil
	}
	result, err := engine.FetchSQL(ctx, e.Engine, check.SQL)
	if err != nil {
		return fmt.Errorf("checking the step: %w", err)
	}
	if len(result.Rows) != 1 || result.Rows[0][0].Text != "true" {
		return errors.New(check.Failure)
	}
	return nil
}
