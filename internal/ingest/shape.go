package ingest

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ingest/write"
	"github.com/lakepact/lakepact/internal/model"
)

// neverMissing are ContractForge's own columns, which a source need not have.
var neverMissing = strings.Fields(`ingestion_ts_utc __run_id row_hash valid_from valid_to is_current is_active deleted_at
	changed_columns ingestion_date source_system ingestion_sequence`)

// fit holds the prepared columns against the table's, by the schema policy. It sets the columns that the
// stage and the table will have, and returns the expressions that give the one the types of the other.
func (r *run) fit(prepared []dbsql.Field) (items []dbsql.Expr, err error) {
	if err := r.checkStrangers(prepared); err != nil {
		return nil, err
	}
	var problems diag.List
	if r.live != nil {
		for _, column := range r.live.Columns {
			r.stored = append(r.stored, model.Column{Field: column.Field})
		}
	}
	technical := write.Technical(r.Write.Mode)
	for _, column := range prepared {
		value, t := dbsql.Col(column.Name), withoutVoid(column.Type)
		switch stored := model.FindColumn(r.stored, column.Name); {
		case dbsql.FieldIndex(technical, column.Name) >= 0:
			r.warnf("column-replaced", "the source's column %s is replaced by the one that the mode keeps", column.Name)
			value, _ = converter{column: column.Name}.convert(value, column.Type, t)
		case stored == nil:
			value, _ = converter{column: column.Name}.convert(value, column.Type, t)
			r.add(dbsql.Field{Name: column.Name, Type: t}, r.shown(prepared, column.Name), r.ShapePolicy == model.ShapeStrict, &problems)
		default:
			value, t = r.retype(column, stored, &problems), stored.Type.Unbounded()
		}
		r.columns, items = append(r.columns, dbsql.Field{Name: column.Name, Type: t}), append(items, dbsql.As(value, column.Name))
	}
	for _, column := range technical {
		if model.FindColumn(r.stored, column.Name) == nil {
			r.add(column, column.Name, false, &problems)
		}
	}
	r.checkAbsent(prepared, &problems)
	r.checkHistory(prepared, &problems)
	r.checkExclusions(prepared)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return items, r.writeLoad(nil).Validate()
}

func (r *run) add(column dbsql.Field, shown string, strict bool, problems *diag.List) {
	switch {
	case r.live == nil:
	case r.Declared != nil:
		problems.Errorf(r.build.Pos, "column-undeclared", "the load writes the column %s, which %s does not have", shown, r.table).
			Fixf("declare it as %s at %s and apply that, or leave it out with select_columns", column.Type, r.Declared.Pos)
	case strict:
		problems.Errorf(r.build.Pos, "schema-policy", "the rows have a new column %s, and the schema policy of %s is strict", shown, r.table).
			Fixf("leave it out with select_columns, or set schema_policy to additive_only")
	}
	r.stored = append(r.stored, model.Column{Field: column})
}

// retype returns a column's values as the table's type, which it widens if it must and may.
func (r *run) retype(column dbsql.Field, stored *model.Column, problems *diag.List) dbsql.Expr {
	if value, ok := r.toStored(column, stored.Type); ok {
		return value
	}
	wider := widens(stored.Type, column.Type) && r.Declared == nil
	if wider && r.Widen && r.ShapePolicy != model.ShapeStrict {
		stored.Type = column.Type
		return dbsql.Col(column.Name)
	}
	problem := problems.Errorf(r.build.Pos, "schema-policy", "the column %s is %s in the rows, and %s in %s", column.Name, column.Type, stored.Type, r.table).
		Fixf("cast it with transform.cast")
	if wider && r.ShapePolicy != model.ShapeStrict {
		problem.Fixf("cast it with transform.cast, or set extensions.databricks.allow_type_widening")
	}
	return dbsql.Col(column.Name)
}

func (r *run) checkAbsent(prepared []dbsql.Field, problems *diag.List) {
	if r.live == nil || r.ShapePolicy != model.ShapeAdditive && r.ShapePolicy != model.ShapeStrict {
		return
	}
	for _, column := range r.live.Columns {
		// ContractForge leaves VOID columns in its history tables.
		filled := column.Generated != "" || column.Identity != nil || column.Default != "" || column.Type.Kind == dbsql.Void
		if !filled && dbsql.FieldIndex(prepared, column.Name) < 0 && !slices.Contains(neverMissing, strings.ToLower(column.Name)) {
			problems.Errorf(r.build.Pos, "schema-policy", "the rows lack the column %s of %s, whose schema policy is %s", column.Name, r.table, r.ShapePolicy).
				Fixf("add it with transform.derive, or set schema_policy to permissive")
		}
	}
}

// checkHistory refuses a merge that would write the batch's values over every version of a key.
func (r *run) checkHistory(prepared []dbsql.Field, problems *diag.List) {
	if !r.Write.Mode.Keyed() || r.Write.Mode == model.Historical || r.Write.KeepVersions {
		return
	}
	for _, column := range write.Technical(model.Historical) {
		if model.FindColumn(r.stored, column.Name) == nil || dbsql.FieldIndex(prepared, column.Name) >= 0 {
			return
		}
	}
	problems.Errorf(r.build.Pos, "table-keeps-history", "%s keeps history, and this mode would write over the closed versions too", r.table).
		Fixf("write \"mode: historical\", or name another table")
}

// checkExclusions finds a misspelt exclusion, which would leave its column in the hash.
func (r *run) checkExclusions(prepared []dbsql.Field) {
	for _, name := range r.Write.Unhashed {
		own := slices.Contains(neverMissing, name) || strings.HasPrefix(name, "source_loaded_at")
		if !own && dbsql.FieldIndex(prepared, name) < 0 && r.last {
			r.warnf("column-missing", "hash_exclude_columns names %s, which the rows do not have", name).Suggest(name, dbsql.FieldNames(prepared))
		}
	}
}
