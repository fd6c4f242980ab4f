package apply

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/plan"
)

func (a *Applier) group(ctx context.Context) (*errgroup.Group, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(a.Parallel, 1))
	return group, ctx
}

// count fills in the figures of the plan's checks, as the rows are now.
func (a *Applier) count(ctx context.Context, p *Proposal) error {
	p.NotCounted = map[dbsql.Name]string{}
	var mu sync.Mutex
	if err := a.weighSeeds(ctx, p); err != nil {
		return err
	}
	group, ctx := a.group(ctx)
	for _, check := range p.Checks {
		group.Go(func() error {
			why, err := a.runCheck(ctx, check)
			if err == nil && why == "" {
				why = a.discountHidden(ctx, p, check)
			}
			mu.Lock()
			defer mu.Unlock()
			if why != "" {
				p.NotCounted[check.Object] = why
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	p.gateLosses()
	return nil
}

// discountHidden withdraws each 0 that may mean only that the caller cannot see the rows, and says why.
func (a *Applier) discountHidden(ctx context.Context, p *Proposal, check plan.Check) (why string) {
	isZero := func(c plan.Count) bool { return *c.Rows == 0 }
	policy := ""
	if slices.ContainsFunc(check.Counts, func(c plan.Count) bool { return isZero(c) && !c.Obscured }) {
		policy = a.policyDoubt(ctx, p, check.Object)
	}
	for i, count := range check.Counts {
		if isZero(count) && (count.Obscured || policy != "") {
			check.Counts[i].Rows, why = nil, cmp.Or(policy, "the caller sees none, but the table's mask or row filter may hide some")
		}
	}
	return why
}

// gateLosses makes a swap destructive where it discards values, or where nobody has counted whether it does.
func (p *Proposal) gateLosses() {
	losses := map[dbsql.Name][]string{}
	for _, check := range p.Checks {
		for _, count := range check.Counts {
			if count.Lost && (count.Rows == nil || *count.Rows > 0) {
				losses[check.Object] = append(losses[check.Object], count.What)
			}
		}
	}
	for i, step := range p.Steps {
		if lost := losses[step.Object]; step.Role == plan.Swap && len(lost) > 0 {
			gate(&p.Steps[i], "can lose data in rows "+strings.Join(lost, ", and rows "))
		}
	}
}

// recount stops a table's steps where its before hook has left rows in their way, or a loss that nobody allowed.
func (e *execution) recount(ctx context.Context, step plan.Step) error {
	if step.Recount == nil || e.NoData != "" {
		return nil
	}
	check := *step.Recount
	check.Counts = slices.Clone(check.Counts)
	allowed := slices.ContainsFunc(e.steps, func(s plan.Step) bool {
		return s.Object == step.Object && s.Role == plan.Swap && s.Risk == plan.Destructive
	})
	for i, count := range check.Counts {
		check.Counts[i].Blocking = count.Blocking || count.Lost && !allowed
	}
	if !slices.ContainsFunc(check.Counts, func(c plan.Count) bool { return c.Blocking }) {
		return nil
	}
	why, err := e.runCheck(ctx, check)
	if err != nil {
		return err
	}
	if why != "" {
		return fmt.Errorf("after the hook, the rows of %s could not be counted (%s); --no-data goes on without that", step.Object, why)
	}
	if found := rowsInTheWay(check); len(found) > 0 {
		return fmt.Errorf("after the hook, %s; correct those rows or the hook, and apply again", strings.Join(found, ", and "))
	}
	return nil
}

// runCheck says why it could not count, where that is no fault of the plan.
func (a *Applier) runCheck(ctx context.Context, check plan.Check) (string, error) {
	for i := range check.Counts {
		check.Counts[i].Rows = nil
	}
	if a.NoData != "" {
		return a.NoData, nil
	}
	result, err := engine.FetchSQL(ctx, a.Engine, check.SQL)
	// An expression may use what the plan has yet to create, or fail on rows that a hook will mend.
	blocks := slices.ContainsFunc(check.Counts, func(c plan.Count) bool { return c.Blocking })
	if class := engine.ClassOf(err); class != "" && !blocks || slices.Contains([]string{"UNRESOLVED_ROUTINE", "TABLE_OR_VIEW_NOT_FOUND", engine.Unsupported}, class) {
		return err.Error(), nil
	}
	if err != nil {
		return "", fmt.Errorf("counting the rows of %s that the plan would break: %w", check.Object, err)
	}
	if len(result.Rows) != 1 || len(result.Rows[0]) != len(check.Counts) {
		return "", fmt.Errorf("the check of %s did not give its %d counts", check.Object, len(check.Counts))
	}
	for i, value := range result.Rows[0] {
		rows, err := value.Int64()
		if err != nil {
			return "", fmt.Errorf("the check of %s: %w", check.Object, err)
		}
		check.Counts[i].Rows = &rows
	}
	return "", nil
}

// measure reads the size of each table whose rows the plan writes again or loses.
func (a *Applier) measure(ctx context.Context, p *Proposal) error {
	costly := map[dbsql.Name]bool{}
	for _, step := range p.Steps {
		costly[step.Object] = costly[step.Object] || step.Risk == plan.Rewrite || step.Risk == plan.Destructive
	}
	group, ctx := a.group(ctx)
	for i, object := range p.Objects {
		if !costly[object.Name] || object.Live == nil || object.Live.Kind != dbsql.Table {
			continue
		}
		group.Go(func() error {
			detail, err := engine.Fetch(ctx, a.Engine, &dbsql.Describe{What: "DETAIL", Name: object.Live.Name})
			if err != nil {
				return fmt.Errorf("reading the size of %s: %w", object.Live.Name, err)
			}
			for row := range detail.Rows {
				if bytes, err := detail.Cell(row, "sizeInBytes").Int64(); err == nil {
					p.Objects[i].Bytes = &bytes
				}
			}
			return nil
		})
	}
	return group.Wait()
}
