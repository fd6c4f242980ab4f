package apply

import (
	"context"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/lists"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/plan"
)

// weighSeeds takes the gate off each seed that would lose nothing now, and puts it on the others.
func (a *Applier) weighSeeds(ctx context.Context, p *Proposal) error {
	group, ctx := a.group(ctx)
	for i, step := range p.Steps {
		if !step.Reseeds {
			continue
		}
		group.Go(func() error {
			harmless, err := false, error(nil)
			if table := p.objectOf(step); a.NoData == "" {
				harmless, err = a.seedLosesNothing(ctx, p, table, table.Live.Name)
			}
			if p.Steps[i].Risk, p.Steps[i].Why = plan.Destructive, plan.ReseedsWhy; harmless && err == nil {
				p.Steps[i].Risk, p.Steps[i].Why = plan.Rewrite, "the table is empty or holds just these rows, which is checked again before the step"
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func isUngatedSeed(step plan.Step) bool { return step.Reseeds && step.Risk != plan.Destructive }

func (p *Proposal) objectOf(step plan.Step) plan.Object {
	return p.Objects[slices.IndexFunc(p.Objects, func(o plan.Object) bool { return o.Key() == step.Key() })]
}

// seedLosesNothing reads a table under the name that it has at the time. A stopped run leaves it empty, or with
// the seed's rows and without their digest.
func (a *Applier) seedLosesNothing(ctx context.Context, p *Proposal, table plan.Object, name dbsql.Name) (bool, error) {
	live, want := table.Live, table.Desired
	if live.RowFilter != nil || want.RowFilter != nil || p.mindsPolicies(name) && a.policyRefusal(ctx, name) != "" {
		return a.neverWritten(ctx, name)
	}
	rows, err := engine.CountRows(ctx, a.Engine, dbsql.From(name))
	if err != nil || rows == 0 {
		return err == nil, err
	}
	if rows != int64(len(want.Intent.Seed.Rows)) || live.Protected() || want.Protected() || !live.RowType().Same(want.RowType()) {
		return false, nil
	}
	others, err := engine.CountRows(ctx, a.Engine, dbsql.FromQuery(rowsBeyond(want.Intent.Seed, name, live.Columns), "others"))
	return err == nil && others == 0, err
}

// neverWritten asks the table's history, from which no filter can hide a write.
func (a *Applier) neverWritten(ctx context.Context, table dbsql.Name) (bool, error) {
	const most = 1000
	commits, err := a.commits(ctx, table, most)
	return err == nil && commits[len(commits)-1].version == 0 && !slices.ContainsFunc(commits, commit.writes), err
}

// rowsBeyond selects the rows of a table that a seed does not have. A column that the seed leaves out must be NULL.
func rowsBeyond(seed *model.Seed, table dbsql.Name, columns []model.Column) *dbsql.Query {
	var held, seeded []dbsql.Expr
	for _, column := range columns {
		value := dbsql.Null()
		if lists.ContainsFold(seed.Columns, column.Name) {
			value = dbsql.Col(column.Name)
		}
		held, seeded = append(held, dbsql.Col(column.Name)), append(seeded, dbsql.CastTo(value, column.Type.Unbounded()))
	}
	rows := &dbsql.Values{Rows: lists.Map(seed.Rows, func(row []string) []dbsql.Expr { return lists.Map(row, dbsql.ExprOrRaw) })}
	values := &dbsql.Derived{Query: &dbsql.Query{Body: rows}, As: dbsql.TableAlias{Name: "seed", Columns: seed.Columns}}
	return &dbsql.Query{Body: &dbsql.SetOp{
		Op: "EXCEPT", All: true, L: dbsql.SelectFrom(dbsql.From(table), nil, held...).Body, R: dbsql.SelectFrom(values, nil, seeded...).Body,
	}}
}

// expectSeedLosesNothing asks again just before the step, as writers and hooks have gone on since the gate.
func (e *execution) expectSeedLosesNothing(ctx context.Context, step plan.Step) error {
	switch harmless, err := e.seedLosesNothing(ctx, e.proposal, e.proposal.objectOf(step), step.Object); {
	case err != nil:
		return fmt.Errorf("checking that the seed loses no row of %s: %w", step.Object, err)
	case !harmless:
		return fmt.Errorf("%s was written to after it was planned, so the seed was not loaded and nothing is lost; plan again", step.Object)
	}
	return nil
}

// checkSeedWroteAlone finds a write that landed between that check and the seed.
func checkSeedWroteAlone(step plan.Step, since []commit) error {
	writes := slices.DeleteFunc(slices.Clone(since), func(c commit) bool { return !c.writes() })
	if len(writes) < 2 {
		return nil
	}
	return fmt.Errorf("%s was written to while its seed was loaded; if rows are missing, get them back with %s",
		step.Object, dbsql.Print(&dbsql.Restore{Table: step.Object, Version: writes[0].version - 1}))
}
