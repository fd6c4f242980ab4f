package source

import (
	"context"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
)

// typeEmptyColumns gives a column, or a part of one, that is a string only because it holds no value the type that it has in the table.
func (r *reader) typeEmptyColumns(ctx context.Context) error {
	if r.Rows == nil || len(r.Landed) == 0 {
		return nil
	}
	columns, err := r.columnsOf(ctx, r.Rows)
	if err != nil {
		return err
	}
	var counts []dbsql.Expr
	var doubtful []int
	items, retyped := make([]dbsql.Expr, len(columns)), make([]dbsql.Expr, len(columns))
	for i, column := range columns {
		items[i] = dbsql.Col(column.Name)
		var filled dbsql.Expr
		if retyped[i], filled = emptiedField(items[i], column, r.Landed); filled != nil {
			counts, doubtful = append(counts, dbsql.As(dbsql.CountIf(filled), fmt.Sprint("lakepact_", i))), append(doubtful, i)
		}
	}
	if len(counts) == 0 {
		return nil
	}
	values, err := engine.FetchRow(ctx, r.Engine, dbsql.SelectFrom(r.Rows, nil, counts...))
	if err != nil {
		return err
	}
	for n, i := range doubtful {
		if values[n].Text == "0" {
			items[i] = dbsql.As(retyped[i], columns[i].Name)
		}
	}
	r.Rows = &dbsql.Derived{Query: dbsql.SelectFrom(r.Rows, nil, items...)}
	return nil
}

func emptiedField(x dbsql.Expr, field dbsql.Field, landed []dbsql.Field) (value, filled dbsql.Expr) {
	if at := dbsql.FieldIndex(landed, field.Name); at >= 0 {
		return emptied(x, field.Type, landed[at].Type)
	}
	return x, nil
}

// emptied returns x with NULL for each string that has landed as another type, and the condition that one of those has a value.
// That is nil where there is no such string.
func emptied(x dbsql.Expr, have, landed dbsql.Type) (value, filled dbsql.Expr) {
	switch {
	case have.IsText() && !landed.IsText():
		return dbsql.CastTo(dbsql.Null(), landed.Unbounded()), dbsql.IsNotNull(x)
	case have.Kind == dbsql.Array && landed.Kind == dbsql.Array:
		item := []string{fmt.Sprint("lakepact_item_", len(have.String()))}
		if value, filled = emptied(dbsql.Col(item...), *have.Elem, *landed.Elem); filled != nil {
			return dbsql.Fn("transform", x, &dbsql.Lambda{Params: item, Body: value}), dbsql.Fn("exists", x, &dbsql.Lambda{Params: item, Body: filled})
		}
	case have.Kind == dbsql.Struct && landed.Kind == dbsql.Struct:
		var args []dbsql.Expr
		for _, field := range have.Fields {
			member, has := emptiedField(&dbsql.Member{X: x, Name: field.Name}, field, landed.Fields)
			args, filled = append(args, dbsql.Text(field.Name), member), dbsql.Or(filled, has)
		}
		if filled != nil {
			return dbsql.If(dbsql.IsNotNull(x), dbsql.Fn("named_struct", args...), nil), filled
		}
	}
	return x, nil
}

// keepText makes a string of each part of an inferred type that has landed as one.
func keepText(inferred, landed dbsql.Type) dbsql.Type {
	switch {
	case landed.IsText():
		return dbsql.Of(dbsql.String)
	case inferred.Kind == dbsql.Array && landed.Kind == dbsql.Array:
		return dbsql.ArrayOf(keepText(*inferred.Elem, *landed.Elem))
	case inferred.Kind == dbsql.Struct:
		fields := slices.Clone(inferred.Fields)
		for i, field := range fields {
			if at := dbsql.FieldIndex(landed.Fields, field.Name); at >= 0 {
				fields[i].Type = keepText(field.Type, landed.Fields[at].Type)
			}
		}
		return dbsql.StructOf(fields...)
	default:
		return inferred
	}
}
