package source

import (
	"context"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
)

func (s *scan) parquet(ctx context.Context) (table, error) {
	relation, err := duck.Read(ctx, s.db, duck.Source{Files: s.paths, Format: "parquet", Options: map[string]any{"filename": fileColumn}})
	if err != nil {
		return table{}, err
	}
	stored := duck.Part{Columns: slices.DeleteFunc(relation.Columns, func(c duck.Column) bool { return c.Name == fileColumn })}
	s.Uniform = len(s.paths) == 1
	schema := s.dataSchema()
	if len(schema) == 0 {
		if schema, err = s.parquetSchema(ctx, stored.Columns); err != nil {
			return table{}, err
		}
	}
	rows := table{from: relation.SQL + " t", verbatim: len(s.paths) == 1 && len(s.partitionKeys()) == 0 && slices.EqualFunc(schema, stored.Columns, storedAs)}
	for _, field := range schema {
		from := stored.Column(field.Name)
		if from == nil {
			s.Notes.Warnf(s.pos, "column-missing", "the files lack %s, so every row has NULL there", field.Name)
			rows.columns = append(rows.columns, nullColumn(field))
			continue
		}
		converted, err := duck.Convert("t."+duck.Ident(from.Name), from.DuckType, field.Type)
		if err != nil {
			return rows, err
		}
		rows.columns = append(rows.columns, column{Field: field, value: converted.Value, misfit: converted.Lost})
	}
	return rows, nil
}

// storedAs reports whether a file's column needs no conversion to be the field.
func storedAs(field dbsql.Field, c duck.Column) bool {
	converted, err := duck.Convert(duck.Ident(c.Name), c.DuckType, field.Type)
	return err == nil && converted.Strict == converted.Value && field.Name == c.Name &&
		field.Type.Same(c.Type) && !field.Type.IsNested() && strings.EqualFold(duck.Type(field.Type), c.DuckType)
}

// parquetSchema differs from DuckDB's in two types: Spark's own old timestamps are instants, and JSON is text.
func (s *scan) parquetSchema(ctx context.Context, columns []duck.Column) (schema []dbsql.Field, _ error) {
	var instants string
	query := "SELECT coalesce(string_agg(DISTINCT name, chr(0)), '') FROM parquet_schema(" + duck.List(duck.ExactPaths(s.paths...)) + ") WHERE type = 'INT96'"
	if err := s.db.QueryRowContext(ctx, query).Scan(&instants); err != nil {
		return nil, err
	}
	for _, c := range columns {
		switch {
		case c.Type.IsTimestamp() && slices.Contains(strings.Split(instants, "\x00"), c.Name):
			c.Type = dbsql.Of(dbsql.Timestamp)
		case c.DuckType == "JSON":
			c.Type = dbsql.Of(dbsql.String)
		}
		schema = append(schema, dbsql.Field{Name: c.Name, Type: c.Type})
	}
	return s.hinted(schema), nil
}
