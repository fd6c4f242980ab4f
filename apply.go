package lakepact

import (
	"context"
	"errors"
	"slices"

	"github.com/lakepact/lakepact/internal/console"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/planview"
	"github.com/lakepact/lakepact/internal/report"
	"github.com/lakepact/lakepact/internal/session"
)

// ApplyOptions says what a plan may do.
type ApplyOptions struct {
	// AllowDestructive lets steps lose data in the objects that match, as for Options.Select. "*" matches all.
	AllowDestructive []string
	// DryRun shows the plan with its statements, and changes nothing.
	DryRun bool
	// Build is for a plan whose Mode builds.
	Build BuildOptions
	// Saved is for a plan from ReadPlan.
	Saved SavedOptions
}

// Apply runs a plan as it is, or refuses it: where the target has changed since, or a step may lose data without
// leave. A plan that was read runs on the target, and with the overlay, that it was made for.
func (p *Project) Apply(ctx context.Context, plan *Plan, options ApplyOptions) (*Result, error) {
	defer p.end()
	// A saved plan brings choices of its own, which hold for this call alone.
	defer func(own console.Options) { p.console.Options = own }(p.console.Options)
	s, mode, err := p.ready(ctx, plan, options)
	if err != nil {
		return nil, err
	}
	if err := options.check(mode); err != nil {
		return nil, err
	}
	p.end()
	out, dryRun := p.console.Out, options.DryRun || mode == DryRun
	out.Plan(plan.proposal, p.console.Verbose || dryRun)
	building := options.Build.internal()
	building.FullRefresh = building.FullRefresh || mode.replaces()
	if dryRun {
		return p.dryRun(ctx, s, plan, mode, building)
	}
	applied, err := p.console.CarryOut(ctx, s, plan.proposal, options.AllowDestructive, out)
	if applied == nil {
		return nil, err
	}
	outcome := report.Outcome{Result: applied}
	if err == nil && mode.builds() {
		out.Blank()
		outcome.Builds, err = p.build(ctx, s, building)
	} else if err == nil && slices.ContainsFunc(s.Project.Contracts, func(c *model.Contract) bool { return len(c.Builds) > 0 }) {
		p.console.Notef("apply changes definitions only; lakepact build writes the rows")
	}
	result := resultOf(outcome)
	result.formats = result.formats.withView(func() *planview.View { return planview.OfApply(plan.proposal, outcome) })
	return result, err
}

// ready returns the session in which a plan runs, and its mode.
func (p *Project) ready(ctx context.Context, plan *Plan, options ApplyOptions) (*session.Session, Mode, error) {
	switch {
	case plan.file != "":
		return p.reopen(ctx, plan, options.Saved, options.DryRun)
	case plan.project != p:
		return nil, "", errors.New("the plan was made by another Project; save it, and read it with this one")
	case plan.options.CompareOnly:
		return nil, "", errors.New("a plan that was made with CompareOnly is not applied")
	}
	if len(options.Saved.Bundles) > 0 || options.Saved.AnyBundle {
		p.console.Err.Linef("note: --bundle and --no-verify-plan-binding have no effect without a saved plan")
	}
	if !p.console.IsOpen(plan.session) {
		if err := p.begin(); err != nil {
			return nil, "", err
		}
		plan.session = p.console.NewSession(plan.session.Project)
	}
	return plan.session, plan.options.Mode, nil
}

func (o ApplyOptions) check(mode Mode) error {
	switch {
	case mode.replaces() && len(o.AllowDestructive) == 0 && !o.DryRun:
		return diag.Errorf(diag.Pos{}, console.CodeReplaceBlocked, "--mode %s can replace rows", mode).Fixf("if that is meant, pass --allow-data-loss")
	case !mode.builds() && (len(o.Build.Only) > 0 || o.Build.FullRefresh):
		return diag.Errorf(diag.Pos{}, "apply_build_id_requires_build_mode", "--build-id and --full-refresh need a mode that builds").
			Fixf("pass --mode amend-and-build, or run lakepact build")
	default:
		return nil
	}
}

// dryRun names the runs of jobs that it leaves out. Its result is written as the plan.
func (p *Project) dryRun(ctx context.Context, s *session.Session, plan *Plan, mode Mode, building session.BuildOptions) (*Result, error) {
	if err := console.Seal(plan.proposal); err != nil {
		return nil, err
	}
	if mode.builds() {
		builds, err := s.JobDryRun(ctx, building)
		if len(builds) > 0 {
			p.console.Out.Blank()
		}
		for _, built := range builds {
			p.console.Out.Built(built)
		}
		if err != nil {
			return nil, err
		}
	}
	return &Result{formats: formats{
		Text: report.AsText(func(out *report.Printer) { out.Plan(plan.proposal, true) }),
		JSON: report.AsJSON(plan.proposal),
	}.withView(func() *planview.View { return planview.Of(plan.proposal) })}, nil
}
