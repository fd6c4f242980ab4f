package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/apply"
	"github.com/lakepact/lakepact/internal/report"
	"github.com/lakepact/lakepact/internal/session"
)

func (a *app) adoptCommand() *cobra.Command {
	var dryRun, showDiff bool
	cmd := &cobra.Command{
		Use:   "adopt [NAME... | PATH...]",
		Short: "Edit specs to say what is live, and record the project's ownership of what matches",
		RunE: func(cmd *cobra.Command, args []string) error {
			var paths []string
			for _, arg := range args {
				if isPath(arg) {
					paths = append(paths, arg)
				} else {
					a.Select = append(a.Select, arg)
				}
			}
			return a.adopt(cmd.Context(), paths, dryRun, showDiff)
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "name the files that would change, and change nothing")
	cmd.Flags().BoolVar(&showDiff, "diff", false, "show the lines that change")
	return cmd
}

func (a *app) adopt(ctx context.Context, paths []string, dryRun, showDiff bool) error {
	s, proposal, err := a.compare(ctx, paths)
	if err != nil {
		return err
	}
	edits, problems, err := s.Adopt(proposal)
	if err != nil {
		return err
	}
	for _, edit := range edits {
		if !dryRun {
			if err := edit.Write(); err != nil {
				return err
			}
		}
		a.out.Edit(edit, showDiff)
	}
	if dryRun {
		a.out.Linef("%s would change.", report.Count(len(edits), "file"))
		return errors.Join(problems.Err(), a.adoptFiles(ctx, s, true))
	}
	a.out.Linef("%s Edited %s.", a.out.Mark(report.Good), report.Count(len(edits), "file"))
	if len(edits) > 0 {
		if err := a.CloseSessions(); err != nil {
			return err
		}
		if s, proposal, err = a.compare(ctx, paths); err != nil {
			return err
		}
	}
	a.out.Plan(proposal, a.Verbose)
	return errors.Join(problems.Err(), a.recordOwnership(ctx, s, proposal), a.adoptFiles(ctx, s, false))
}

func (a *app) compare(ctx context.Context, paths []string) (*session.Session, *apply.Proposal, error) {
	s, err := a.Load(paths)
	if err != nil {
		return nil, nil, err
	}
	proposal, err := a.Propose(ctx, s, session.PlanOptions{CompareOnly: true})
	return s, proposal, err
}

// adoptFiles asks first, as a file that is taken for loaded never will be.
func (a *app) adoptFiles(ctx context.Context, s *session.Session, dryRun bool) error {
	found, err := s.AdoptFiles(ctx, true)
	for _, adoption := range found {
		a.out.Linef("%s holds rows, and has no list of loaded files. Its source has %s.", report.Clean(adoption.Table.String()), report.Count(adoption.Files, "file"))
	}
	if err != nil || dryRun || len(found) == 0 {
		return err
	}
	if err := a.confirm(ctx, "Record these files as loaded, so that no load reads them?"); err != nil {
		return err
	}
	found, err = s.AdoptFiles(ctx, false)
	for _, adoption := range found {
		a.out.Linef("%s Recorded %s as loaded into %s.", a.out.Mark(report.Good), report.Count(adoption.Files, "file"), report.Clean(adoption.Table.String()))
	}
	return err
}

// recordOwnership changes the catalog, so it asks, and a no is no failure.
func (a *app) recordOwnership(ctx context.Context, s *session.Session, proposal *apply.Proposal) error {
	records, err := s.ProposeRecords(ctx, proposal)
	if err != nil || records.Empty() {
		return err
	}
	a.out.Blank()
	a.out.Plan(records, a.Verbose)
	if _, err = a.CarryOut(ctx, s, records, nil, a.out); errors.Is(err, errDeclined) {
		a.Notef("ownership was not recorded; pass --yes, or let each object's next change record it")
		return nil
	}
	return err
}
