package ingest

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/model"
)

// sourceName returns what the source calls a column of the table, and whether preparation leaves its values alone.
func (l *load) sourceName(column string) (name string, unchanged bool) {
	p := l.Prepare
	is := func(other string) bool { return strings.EqualFold(other, column) }
	name = column
	for _, renaming := range p.Rename {
		if is(renaming.To) {
			name = renaming.From.Name
		}
	}
	changed := len(p.ParseJSON)+len(p.Zip)+len(p.Arrays)+len(p.Project) > 0 || p.Flatten != nil ||
		name == column && slices.ContainsFunc(p.Rename, func(r model.Renaming) bool { return is(r.From.Name) && !is(r.To) }) ||
		slices.ContainsFunc(p.Cast, func(c model.Retype) bool { return is(c.Column.Name) }) ||
		slices.ContainsFunc(p.Standardize, func(s model.Standardize) bool { return is(s.Column.Name) }) ||
		slices.ContainsFunc(p.Derive, func(d model.Derived) bool { return is(d.Name) }) ||
		slices.ContainsFunc(p.CompositeKeys, func(k model.CompositeKey) bool { return is(k.Name) })
	return name, !changed
}

// landed lists the table's columns that have the type which the source gave them.
func (l *load) landed() (columns []dbsql.Field) {
	if l.live == nil {
		return nil
	}
	for _, column := range l.live.Columns {
		if name, unchanged := l.sourceName(column.Name); unchanged {
			columns = append(columns, dbsql.Field{Name: name, Type: column.Type})
		}
	}
	return columns
}

// fractions names the source's columns that are cast to a decimal or a float, by the contract or for the table.
func (l *load) fractions() (names []string) {
	casts := l.landed()
	for _, cast := range l.Prepare.Cast {
		name, _ := l.sourceName(cast.Column.Name)
		casts = append(casts, dbsql.Field{Name: name, Type: cast.To})
	}
	for _, column := range casts {
		if column.Type.Kind == dbsql.Decimal || column.Type.IsFloat() {
			names = append(names, column.Name)
		}
	}
	return names
}
