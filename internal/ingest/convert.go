package ingest

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/lists"
)

// widens is ContractForge's table, and Delta's.
func widens(from, to dbsql.Type) bool {
	return from.WidensTo(to) || from.IsInteger() && to.Kind == dbsql.Double || from.Kind == dbsql.Date && to.Kind == dbsql.Timestamp
}

// withoutVoid gives a type to what is only ever NULL, which Delta cannot store.
func withoutVoid(t dbsql.Type) dbsql.Type {
	if t.Kind == dbsql.Void {
		return dbsql.Of(dbsql.String)
	}
	return t.WithChildren(lists.Map(t.Children(), func(child dbsql.Field) dbsql.Field {
		return dbsql.Field{Name: child.Name, Type: withoutVoid(child.Type)}
	}))
}

// converter gives one column's values another type.
type converter struct {
	column string
	// declared says that the type is, so that text is read and numbers are narrowed. A value that does not fit fails the statement.
	declared bool
}

// toStored returns a column's values as the table's type, and false where that could change one.
func (r *run) toStored(column dbsql.Field, stored dbsql.Type) (dbsql.Expr, bool) {
	return converter{column.Name, r.Declared != nil}.convert(dbsql.Col(column.Name), column.Type, stored.Unbounded())
}

// convert returns x as another type, with fields matched by name, and false where that could change a value.
func (c converter) convert(x dbsql.Expr, from, to dbsql.Type) (dbsql.Expr, bool) {
	switch {
	case from.Same(to):
		return x, true
	case from.Kind == dbsql.Void, from.WidensTo(to), from.Kind == dbsql.Date && to.Kind == dbsql.Timestamp, from.IsText() && to.IsText() && c.declared:
		return dbsql.CastTo(x, to), true
	case from.IsNested():
		return c.nested(x, from, to)
	case from.IsInteger() && to.Kind == dbsql.Double, c.declared && from.IsNumeric() && to.IsNumeric():
		return c.unless(numberChanges(x, from, to), x, to), true
	case c.declared && from.IsText() && !to.IsNested() && to.Kind != dbsql.Variant:
		return c.unless(textChanges(x, to), x, to), true
	default:
		return x, false
	}
}

func (c converter) nested(x dbsql.Expr, from, to dbsql.Type) (dbsql.Expr, bool) {
	if from.Kind != to.Kind {
		return x, false
	}
	// A name for each depth, so that an inner lambda hides no outer one.
	item := fmt.Sprint("lakepact_item_", len(from.String()))
	switch from.Kind {
	case dbsql.Array:
		element, ok := c.convert(dbsql.Col(item), *from.Elem, *to.Elem)
		return dbsql.Fn("transform", x, &dbsql.Lambda{Params: []string{item}, Body: element}), ok
	case dbsql.Map:
		value, ok := c.convert(dbsql.Col(item), *from.Elem, *to.Elem)
		values := dbsql.Fn("transform_values", x, &dbsql.Lambda{Params: []string{item + "_key", item}, Body: value})
		return dbsql.CastTo(values, to), ok && (from.Key.Same(*to.Key) || from.Key.Kind == dbsql.Void || from.Key.WidensTo(*to.Key))
	default:
		return c.fields(x, from, to)
	}
}

func (c converter) fields(x dbsql.Expr, from, to dbsql.Type) (dbsql.Expr, bool) {
	fits := !slices.ContainsFunc(from.Fields, func(f dbsql.Field) bool { return dbsql.FieldIndex(to.Fields, f.Name) < 0 })
	var args []dbsql.Expr
	for _, field := range to.Fields {
		value, ok := dbsql.CastTo(dbsql.Null(), field.Type), c.declared
		if i := dbsql.FieldIndex(from.Fields, field.Name); i >= 0 {
			value, ok = c.convert(&dbsql.Member{X: x, Name: field.Name}, from.Fields[i].Type, field.Type)
		}
		args, fits = append(args, dbsql.Text(field.Name), value), fits && ok
	}
	return dbsql.If(dbsql.IsNotNull(x), dbsql.Fn("named_struct", args...), nil), fits
}
