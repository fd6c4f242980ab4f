package console

import (
	"context"
	"errors"
	"slices"

	"github.com/lakepact/lakepact/internal/apply"
	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/history"
	"github.com/lakepact/lakepact/internal/plan"
	"github.com/lakepact/lakepact/internal/project"
	"github.com/lakepact/lakepact/internal/report"
	"github.com/lakepact/lakepact/internal/session"
	"github.com/lakepact/lakepact/internal/version"
)

// Propose returns a plan that is not yet sealed, and writes the planner's warnings.
func (c *Console) Propose(ctx context.Context, s *session.Session, options session.PlanOptions) (*apply.Proposal, error) {
	c.Progress.Setf("planning")
	proposal, diags, err := s.Propose(ctx, options)
	c.Advise(diags, "--verbose lists them")
	return proposal, err
}

// Seal seals a plan, unless it was when it was written or read.
func Seal(proposal *apply.Proposal) error {
	if proposal.Digest != "" {
		return nil
	}
	return proposal.Seal(version.Number())
}

// CarryOut gates a plan that has been shown, asks, and runs it. The result is nil where it did not start.
// The objects that match a pattern in mayLoseData pass the gate.
func (c *Console) CarryOut(ctx context.Context, s *session.Session, proposal *apply.Proposal, mayLoseData []string, p *report.Printer) (*apply.Result, error) {
	if err := Seal(proposal); err != nil {
		return nil, err
	}
	if proposal.Empty() {
		if err := s.FreeDeadLock(ctx); err != nil {
			return nil, err
		}
		return &apply.Result{Status: history.Succeeded, Steps: []plan.Step{}, Outcomes: []history.Outcome{}}, nil
	}
	allowed := func(name dbsql.Name) bool {
		return slices.Contains(mayLoseData, "true") || project.Matches(mayLoseData, name)
	}
	if err := proposal.Gate(allowed); err != nil {
		return nil, err
	}
	if c.Progress.Clear(); c.Confirm != nil {
		if err := c.Confirm(ctx, "Apply "+report.Count(len(proposal.Steps), "step")+" to "+report.Clean(proposal.Target.String())+"?"); err != nil {
			return nil, err
		}
	}
	applier, err := s.Applier(ctx, session.PlanOptions{})
	if err != nil {
		return nil, err
	}
	applier.Observe = p.Applying(proposal.Steps, c.Progress, c.Verbose).Observe
	p.Blank()
	c.Progress.Setf("taking the lock")
	result, err := applier.Run(ctx, proposal)
	c.Progress.Clear()
	if result == nil {
		return nil, err
	}
	p.Applied(result)
	return result, errors.Join(err, FailedIf(result.Status != history.Succeeded))
}
