package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact"
	"github.com/lakepact/lakepact/internal/report"
	"github.com/lakepact/lakepact/internal/session"
)

type undoFlags struct {
	output
	allowed []string
	dryRun  bool
}

func (a *app) undoCommand() *cobra.Command {
	var f undoFlags
	cmd := &cobra.Command{
		Use:   "undo [RUN] [PATH]",
		Short: "Take an apply back, rows included: the newest one, or the run with that id",
		Args:  cobra.MaximumNArgs(2),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.undo(cmd.Context(), args, &f) },
	}
	flags := cmd.Flags()
	f.output.register(flags, outcomeFile, formatJSON)
	registerPermission(flags, &f.allowed)
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the way back, and change nothing")
	return cmd
}

func (a *app) undo(ctx context.Context, args []string, f *undoFlags) error {
	run := ""
	if len(args) == 2 || len(args) == 1 && !isPath(args[0]) {
		run, args = args[0], args[1:]
	}
	s, err := a.Locate(args)
	if err != nil {
		return err
	}
	a.progress.Setf("planning the way back")
	applier, err := s.Applier(ctx, session.PlanOptions{})
	if err != nil {
		return err
	}
	propose := applier.ProposeUndo
	if f.dryRun {
		propose = applier.PreviewUndo
	}
	proposal, err := propose(ctx, run)
	if err != nil {
		return err
	}
	if err := proposal.Seal(lakepact.Version()); err != nil {
		return err
	}
	a.progress.Clear()
	p := report.NewPrinter(a.narration(f.output))
	p.Plan(proposal, a.Verbose)
	if f.dryRun {
		return a.writeOutcome(f.output, proposal)
	}
	result, err := a.CarryOut(ctx, s, proposal, f.allowed, p)
	if result == nil {
		return err
	}
	return errors.Join(err, p.Err(), a.writeOutcome(f.output, report.Outcome{Result: result}))
}
