// Package model is the one model that every format lowers to and every engine reads live state into.
package model

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
)

// Object is a schema, table, view, function or volume: desired by a file, or read from a catalog.
// SQL is kept as text, as it was written; dbsql.SameExpr and dbsql.SameQuery compare it by meaning.
// Its JSON form is stored in plans and in the local database, so a change to it needs a migration.
type Object struct {
	Kind       dbsql.ObjectKind  `json:"kind"`
	Name       dbsql.Name        `json:"name"`
	Comment    string            `json:"comment,omitempty"`
	Owner      string            `json:"owner,omitempty"`
	Tags       map[string]string `json:"tags,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
	Grants     Grants            `json:"grants,omitempty"`
	// GrantsHidden marks a live object whose Grants may lack some, as the caller may not list them.
	GrantsHidden bool `json:"-"`

	// Columns is set for a table, and for a live view.
	Columns     []Column     `json:"columns,omitempty"`
	Constraints []Constraint `json:"constraints,omitempty"`
	PartitionBy []string     `json:"partition_by,omitempty"`
	ClusterBy   []dbsql.Path `json:"cluster_by,omitempty"`
	ClusterAuto bool         `json:"cluster_auto,omitempty"`
	RowFilter   *Binding     `json:"row_filter,omitempty"`

	// Body is a view's query, or the expression that a function returns.
	Body    string        `json:"body,omitempty"`
	Params  []dbsql.Field `json:"params,omitempty"`
	Returns dbsql.Type    `json:"returns,omitzero"`

	// Foreign names what a live object really is where lakepact does not manage its sort,
	// such as "materialized view" or "external volume". It is listed and left alone.
	Foreign string `json:"foreign,omitempty"`

	// Pos and Intent are set only on a desired object.
	Pos    diag.Pos `json:"-"`
	Intent Intent   `json:"intent,omitzero"`
}

// Key identifies the object in a State.
func (o *Object) Key() Key { return KeyOf(o.Kind, o.Name) }

// Column finds a top-level column without regard to case, or returns nil.
func (o *Object) Column(name string) *Column { return FindColumn(o.Columns, name) }

// RowType returns the columns as one struct, so that Type.At follows a path from the top.
func (o *Object) RowType() dbsql.Type { return dbsql.StructOf(Fields(o.Columns)...) }

// Protected reports whether the table has a row filter or a column mask.
func (o *Object) Protected() bool {
	return o.RowFilter != nil || slices.ContainsFunc(o.Columns, func(c Column) bool { return c.Mask != nil })
}

// Grants maps a principal to its direct privileges: sorted, in upper case, with spaces ("USE SCHEMA").
// In a desired object a principal with no privileges must hold none, and one left out is left alone.
type Grants map[string][]string

// Add gives a principal more privileges, keeping the list sorted and free of repeats.
func (g *Grants) Add(principal string, privileges ...string) {
	if *g == nil {
		*g = Grants{}
	}
	all := slices.Concat((*g)[principal], privileges)
	slices.Sort(all)
	(*g)[principal] = slices.Compact(all)
}

// Constraint is a key or a CHECK. A live CHECK stands here, and not among the properties.
// A desired key may have no Name; any name then satisfies it.
type Constraint struct {
	Kind          dbsql.ConstraintKind `json:"kind"`
	Name          string               `json:"name,omitempty"`
	Columns       []string             `json:"columns,omitempty"`
	Parent        dbsql.Name           `json:"parent,omitzero"`
	ParentColumns []string             `json:"parent_columns,omitempty"`
	Check         string               `json:"check,omitempty"`
	Pos           diag.Pos             `json:"-"`
}

// Binding is a column mask or a row filter: a function, and the other columns it is given.
type Binding struct {
	Function dbsql.Name `json:"function"`
	Columns  []string   `json:"columns,omitempty"`
}

// String gives the function, and any columns in brackets.
func (b Binding) String() string {
	if len(b.Columns) == 0 {
		return b.Function.String()
	}
	return b.Function.String() + " (" + strings.Join(b.Columns, ", ") + ")"
}

// Column is a top-level column of a table or a dataset.
type Column struct {
	dbsql.Field
	Tags      map[string]string `json:"tags,omitempty"`
	Default   string            `json:"default,omitempty"`
	Generated string            `json:"generated,omitempty"`
	Identity  *dbsql.Identity   `json:"identity,omitempty"`
	Mask      *Binding          `json:"mask,omitempty"`

	// The rest is set only on a declared column.
	Latitude Latitude `json:"latitude,omitempty"`
	Pos      diag.Pos `json:"-"`
	// Declared is the type as the file spells it, for messages.
	Declared string `json:"-"`
	// Loose marks a column of a file whose declared type names a family only, as "number" does.
	// Any type of Type's family satisfies it and is kept; other values are cast to Type.
	Loose bool `json:"-"`
	// Sensitive marks a column whose values no report may show.
	Sensitive bool `json:"-"`
}

// FindColumn finds a column without regard to case, or returns nil.
func FindColumn(columns []Column, name string) *Column {
	for i := range columns {
		if strings.EqualFold(columns[i].Name, name) {
			return &columns[i]
		}
	}
	return nil
}

// Fields returns the columns' names, types, nullability and comments.
func Fields(columns []Column) []dbsql.Field {
	fields := make([]dbsql.Field, len(columns))
	for i, column := range columns {
		fields[i] = column.Field
	}
	return fields
}

// Coarse reports whether the column is declared to hold numbers of fewer than three decimals.
func (c *Column) Coarse() bool {
	return c.Type.IsInteger() || c.Type.Kind == dbsql.Decimal && c.Type.Scale < 3 && !c.Loose
}

// Accepts reports whether a stored type satisfies the declared one.
func (c *Column) Accepts(actual dbsql.Type) bool {
	if c.Loose {
		return Family(c.Type) == Family(actual)
	}
	return c.Settled(actual).Same(actual)
}

// Family names the group of types that hold the same sort of value.
func Family(t dbsql.Type) string {
	switch {
	case t.IsNumeric():
		return "number"
	case t.IsText():
		return "string"
	case t.IsTimestamp():
		return "timestamp"
	case t.IsInterval():
		return "interval"
	default:
		return strings.ToLower(string(t.Kind))
	}
}
