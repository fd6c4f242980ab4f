package databricks

import (
	"context"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/engine/described"
	"github.com/lakepact/lakepact/internal/lists"
	"github.com/lakepact/lakepact/internal/model"
)

// For returns the engine for a project in these catalogs. If they are all hive_metastore, it is an engine.Limited.
func (e *Engine) For(catalogs []string) engine.Engine {
	if len(catalogs) == 0 || slices.ContainsFunc(catalogs, func(name string) bool { return name != model.HiveMetastore }) {
		return e
	}
	return hive{e}
}

type hive struct{ *Engine }

// Lacks implements engine.Limited.
func (hive) Lacks() model.Lacks { return model.Lacks{}.In(model.HiveMetastore) }

func (e *Engine) inspectHive(ctx context.Context, schemas []dbsql.Name) (model.State, error) {
	state, err := described.Catalog{Querier: e, TableColumns: e.hiveColumns, ViewColumns: e.describedColumns}.Inspect(ctx, schemas)
	for _, o := range state {
		for key := range o.Properties {
			if lists.HasAnyPrefix(key, volatilePrefixes) || o.Kind == dbsql.View && lists.HasAnyPrefix(key, viewPrefixes) {
				delete(o.Properties, key)
			}
		}
	}
	return state, err
}

// hiveColumns takes names and comments from DESCRIBE, and whole types, defaults and generation from SHOW CREATE TABLE.
func (e *Engine) hiveColumns(ctx context.Context, table *model.Object, _ string) (_ []model.Column, err error) {
	if table.Columns, err = e.describedColumns(ctx, table.Name); err != nil {
		return nil, err
	}
	err = e.showCreate(ctx, table)
	return table.Columns, err
}

func (e *Engine) describedColumns(ctx context.Context, name dbsql.Name) (columns []model.Column, _ error) {
	result, err := engine.Fetch(ctx, e, &dbsql.Describe{What: "TABLE", Name: name})
	if err != nil {
		return nil, err
	}
	for _, row := range result.Rows {
		column, typ, comment := row[0].Text, row[1].Text, row[2].Text
		if typ == "" && (column == "" || strings.HasPrefix(column, "#")) {
			break // Partitions and clustering keys follow.
		}
		t, err := dbsql.ParseType(typ)
		if err != nil {
			t = dbsql.Of(dbsql.String) // It was cut short. A table's is replaced, and a view's is never compared.
		}
		columns = append(columns, model.Column{Field: dbsql.Field{Name: column, Type: t, Comment: comment}})
	}
	return columns, nil
}
