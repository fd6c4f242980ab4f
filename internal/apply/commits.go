package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/lists"
	"github.com/lakepact/lakepact/internal/plan"
)

// commit is one entry of a table's Delta history.
type commit struct {
	version       int64
	at, operation string
}

// These list the starts of the operations known to change nothing that a reader sees, and to change
// definitions only. Any other is taken for a write.
var (
	upkeep      = []string{"OPTIMIZE", "VACUUM", "REORG", "FSCK", "COMPUTE STATS", "ROW TRACKING", "UPGRADE PROTOCOL"}
	redefinings = []string{
		"SET TBLPROPERTIES", "UNSET TBLPROPERTIES", "ADD COLUMNS", "CHANGE COLUMN", "RENAME COLUMN", "DROP COLUMNS",
		"ADD CONSTRAINT", "DROP CONSTRAINT", "CLUSTER BY", "UPDATE COLUMN METADATA",
	}
)

// Parts of the names of the two operations that discard all of a table's rows.
const (
	replaceOperation = "REPLACE TABLE"
	restoreOperation = "RESTORE"
)

func (c commit) changes() bool { return !lists.HasAnyPrefix(c.operation, upkeep) }

func (c commit) writes() bool {
	return c.changes() && !lists.HasAnyPrefix(c.operation, redefinings) && c.operation != "CREATE TABLE"
}

func (c commit) String() string { return fmt.Sprintf("%s, version %d", c.operation, c.version) }

// operationOf returns part of the name under which Delta records a step that writes its own table, or "".
func operationOf(step plan.Step) string {
	var table dbsql.Name
	var operation string
	switch statement, _ := dbsql.Parse(step.SQL); s := statement.(type) {
	case *dbsql.Insert:
		table, operation = s.Table, "WRITE"
	case *dbsql.Update:
		table, operation = s.Table.Name, "UPDATE"
	case *dbsql.Delete:
		table, operation = s.Table.Name, "DELETE"
	case *dbsql.Merge:
		table, operation = s.Table.Name, "MERGE"
	case *dbsql.Restore:
		table, operation = s.Table, restoreOperation
	case *dbsql.CreateTable:
		if s.Replace {
			table, operation = s.Name, replaceOperation
		}
	}
	if table.In(step.Object) != step.Object {
		return ""
	}
	return operation
}

// commits returns the newest commits of a table, newest first. There is at least one.
func (a *Applier) commits(ctx context.Context, table dbsql.Name, limit int) ([]commit, error) {
	result, err := engine.Fetch(ctx, a.Engine, &dbsql.Describe{What: "HISTORY", Name: table, Limit: limit})
	if err != nil {
		return nil, err
	}
	commits := make([]commit, len(result.Rows))
	for i := range commits {
		commits[i].at, commits[i].operation = result.Cell(i, "timestamp").Text, result.Cell(i, "operation").Text
		if commits[i].version, err = result.Cell(i, "version").Int64(); err != nil {
			return nil, fmt.Errorf("the history of %s: %w", table, err)
		}
	}
	if len(commits) == 0 {
		return nil, fmt.Errorf("the history of %s is empty", table)
	}
	return commits, nil
}

var errForgotten = errors.New("no longer covers")

// commitsFrom returns a version's commit and all later ones, newest first. It fails where the history lacks any.
func (a *Applier) commitsFrom(ctx context.Context, table dbsql.Name, version int64) ([]commit, error) {
	// A long history is slow to read, and the version is nearly always among the newest.
	const margin = 10
	for limit := margin; ; {
		commits, err := a.commits(ctx, table, limit)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(commits, func(c commit) bool { return c.version == version }); i >= 0 {
			return commits[:i+1], nil
		}
		needed := int(commits[0].version-version) + 1
		if needed <= limit || len(commits) < limit {
			return nil, fmt.Errorf("the history of %s %w version %d", table, errForgotten, version)
		}
		limit = needed + margin
	}
}

// commitsSince is commitsFrom without the version's own commit.
func (a *Applier) commitsSince(ctx context.Context, table dbsql.Name, version int64) ([]commit, error) {
	commits, err := a.commitsFrom(ctx, table, version)
	if err != nil {
		return nil, err
	}
	return commits[:len(commits)-1], nil
}

func (e *execution) copiedAt(table dbsql.Name) int64 {
	stored, _ := e.copied.Load(table)
	version, _ := stored.(int64)
	return version
}

// checkCopyIsCurrent stops a swap that would lose a change made since the rows were copied.
func (e *execution) checkCopyIsCurrent(ctx context.Context, table dbsql.Name) error {
	since, err := e.commitsSince(ctx, table, e.copiedAt(table))
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(since, commit.changes); i >= 0 {
		return fmt.Errorf("%s was written to after its copy was begun (%s), so it was not replaced and nothing is lost; pause its writers and apply again", table, since[i])
	}
	return nil
}

// discardsRows reports whether a step leaves nothing of what its table held.
func discardsRows(step plan.Step) bool {
	return step.Role == plan.Swap || step.Role != plan.Hook && operationOf(step) == restoreOperation
}

// ownCommit finds the commit of a step that discards rows, among those since it began, or returns -1.
func ownCommit(step plan.Step, since []commit) int {
	operation := operationOf(step)
	return slices.IndexFunc(since, func(c commit) bool { return strings.Contains(c.operation, operation) })
}

// checkNothingLost finds a write that landed between the last check and a step that discards rows.
func checkNothingLost(step plan.Step, since []commit) error {
	if !discardsRows(step) {
		return nil
	}
	own := ownCommit(step, since)
	if own < 0 {
		return fmt.Errorf("the history of %s does not show this step; check its newest versions for lost writes", step.Object)
	}
	if i := slices.IndexFunc(since[own+1:], commit.writes); i >= 0 {
		return fmt.Errorf("a write to %s (%s) landed just before its rows were replaced, and is no longer in the table; get it back with %s",
			step.Object, since[own+1+i], dbsql.Print(&dbsql.Restore{Table: step.Object, Version: since[own].version - 1}))
	}
	return nil
}
