package ingest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/format/spec"
	"github.com/lakepact/lakepact/internal/lists"
	"github.com/lakepact/lakepact/internal/model"
)

// A stranger is a column that only the data names. It may be a masked column under another header, and
// where a file has lost its header, its very name is a value.

// namedByData reports whether files or answers say what the columns are called, and not a query or a table.
func (l *load) namedByData() bool {
	switch l.Source.(type) {
	case *model.FileSource, *model.HTTPSource:
		return true
	}
	return false
}

func (l *load) computes(column string) bool {
	return lists.ContainsFold(neverMissing, column) ||
		slices.ContainsFunc(slices.Concat(l.Prepare.Project, l.Prepare.Derive), func(d model.Derived) bool { return strings.EqualFold(d.Name, column) })
}

func (l *load) isStranger(column string) bool {
	listed := slices.ContainsFunc(l.Prepare.Select, func(c model.ColumnRef) bool { return strings.EqualFold(c.Name, column) })
	described := slices.ContainsFunc(l.descriptions(), func(o *model.Object) bool { return o.Column(column) != nil })
	return !listed && !described && !l.computes(column)
}

// secrets returns the table's columns that are masked or sensitive.
func (l *load) secrets() (names []string) {
	for _, o := range l.descriptions() {
		for _, column := range o.Columns {
			if (column.Sensitive || spec.IsSensitive(column)) && !lists.ContainsFold(names, column.Name) {
				names = append(names, column.Name)
			}
		}
	}
	return names
}

// discreet reports whether messages must not show a stranger's name.
func (l *load) discreet() bool { return l.namedByData() && (l.filtered() || len(l.secrets()) > 0) }

// shown names one of the prepared columns for a message.
func (l *load) shown(prepared []dbsql.Field, column string) string {
	if i := dbsql.FieldIndex(prepared, column); i >= 0 && l.discreet() && l.isStranger(column) {
		return fmt.Sprint("#", i+1)
	}
	return column
}

// withholdChoices takes the lists of the source's columns out of the fixes.
func (l *load) withholdChoices(found diag.List) {
	for _, d := range found {
		if d.ListsChoices() && l.discreet() {
			d.Fixf("compare the name with the source's header, which is not shown, as the table is protected")
		}
	}
}

// checkStrangers refuses rows that are not the table's at all, or that may bring a secret under another name.
func (r *run) checkStrangers(prepared []dbsql.Field) error {
	if r.live == nil {
		return nil
	}
	stranger := slices.IndexFunc(prepared, func(c dbsql.Field) bool { return r.isStranger(c.Name) })
	if stranger < 0 {
		return nil
	}
	if r.namedByData() && !slices.ContainsFunc(prepared, func(c dbsql.Field) bool { return r.live.Column(c.Name) != nil && !r.computes(c.Name) }) {
		return r.errorf("columns-unknown", "the rows have none of the columns of %s, so nothing is written", r.table).
			Fixf("check that the source is the right one and starts with its header; if its columns have new names, map them with column_mapping")
	}
	for _, secret := range r.secrets() {
		if r.live.Column(secret) != nil && dbsql.FieldIndex(prepared, secret) < 0 {
			return r.renamedSecret(secret, r.shown(prepared, prepared[stranger].Name))
		}
	}
	return nil
}

// checkStrangeRows is checkStrangers for a batch whose files or records may differ in their columns.
// It looks for a stranger that has values only in the rows where a secret has none.
func (r *run) checkStrangeRows(ctx context.Context) error {
	strangers := slices.DeleteFunc(slices.Clone(r.columns), func(c dbsql.Field) bool { return !r.isStranger(c.Name) })
	if !r.namedByData() || r.batch.Uniform || len(strangers) == 0 {
		return nil
	}
	for _, secret := range r.secrets() {
		if dbsql.FieldIndex(r.columns, secret) < 0 {
			continue
		}
		has := dbsql.IsNotNull(dbsql.Col(secret))
		// A new table's secret that is never given leaves nothing to tell the other columns by.
		tells := dbsql.Or(dbsql.Bool(r.live != nil), dbsql.Op(dbsql.CountIf(has), ">", dbsql.Integer(0)))
		var tests []dbsql.Expr
		for i, column := range strangers {
			filled := dbsql.IsNotNull(dbsql.Col(column.Name))
			alone := dbsql.And(dbsql.Op(dbsql.CountIf(filled), ">", dbsql.Integer(0)), dbsql.Op(dbsql.CountIf(dbsql.And(filled, has)), "=", dbsql.Integer(0)))
			tests = append(tests, dbsql.As(dbsql.And(tells, alone), fmt.Sprint("lakepact_", i)))
		}
		row, err := engine.FetchRow(ctx, r.engine, dbsql.SelectFrom(dbsql.From(r.stage), nil, tests...))
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(row, func(v engine.Value) bool { return v.Text == "true" }); i >= 0 {
			return r.renamedSecret(secret, r.shown(r.columns, strangers[i].Name))
		}
	}
	return nil
}

func (r *run) renamedSecret(secret, stranger string) error {
	return r.errorf("protected-column-renamed", "rows without the protected column %s have a new column %s, which may hold its values in clear, so nothing is written", secret, stranger).
		Fixf("correct the source's header, or map it with column_mapping; if the column is really new, describe it in annotations.columns")
}
