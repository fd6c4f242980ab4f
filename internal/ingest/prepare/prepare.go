// Package prepare turns a source's rows into a table's, as one query.
//
// Names match without regard to letter case, as they do everywhere on Databricks.
package prepare

import (
	"context"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/model"
)

// Describe returns the columns of a query's result, without reading rows.
type Describe func(ctx context.Context, query *dbsql.Query) ([]dbsql.Field, error)

// Load is what the steps ask of the load that runs them. Any part may be absent.
type Load struct {
	// Narrow returns the condition of the watermark and the window, given the columns at that step.
	Narrow func(columns []dbsql.Field) (dbsql.Expr, error)
	// Cast stands in for CAST in transform.cast. The column's type may be unknown.
	Cast func(column dbsql.Field, to dbsql.Type) dbsql.Expr
	// Typed returns a column's values as the table will compare them, or nil where that is as they are.
	Typed func(column dbsql.Field) dbsql.Expr
	// Required lists the columns in which the audit rejects a NULL.
	Required []string
}

// Query returns the prepared rows and their columns. A fault of the contract is a *diag.Diagnostic.
//
// Each call of describe is a statement, so it is asked once for the source, and again only for the user's
// expressions and casts: once, or twice where some come before Flatten and some after.
func Query(ctx context.Context, source dbsql.Relation, p model.Preparation, load Load, describe Describe) (*dbsql.Query, []dbsql.Field, error) {
	r := &rows{from: source, load: load, describe: func(q *dbsql.Query) ([]dbsql.Field, error) { return describe(ctx, q) }}
	for _, step := range []func() error{
		r.read,
		func() error { return r.keep(p.Select) },
		func() error { return r.rename(p.Rename) },
		func() error { return each(p.ParseJSON, r.parseJSON) },
		func() error { return each(p.Zip, r.zip) },
		func() error { return r.arrays(p) },
		func() error { return r.project(p.Project) },
		func() error { return r.flatten(p.Flatten) },
		func() error { return each(p.Cast, r.cast) },
		func() error { return each(p.Standardize, r.standardize) },
		func() error { return each(p.Derive, r.derive) },
		func() error { return r.filter(p.Filter, p.FilterPos) },
		func() error { return each(p.CompositeKeys, r.compositeKey) },
		r.learnTypes,
		r.narrow,
		func() error { return r.deduplicate(p.Deduplicate) },
		func() error { return r.reencode(p.Reencode) },
	} {
		if err := step(); err != nil {
			return nil, nil, err
		}
	}
	return r.query(), r.fields(), nil
}

func each[T any](items []T, apply func(T) error) error {
	for _, item := range items {
		if err := apply(item); err != nil {
			return err
		}
	}
	return nil
}
