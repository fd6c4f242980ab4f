package source

import (
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/model"
)

// wanted is how a source's files are to be read, wherever they are.
type wanted struct {
	model.Reading
	hints       []dbsql.Field
	incremental bool
	// landed is Options.Landed, where the types are inferred from these files alone.
	landed []dbsql.Field
}

var optionAliases = map[string]string{
	"delimiter": "sep", "charset": "encoding",
	"infer_column_types": "inferschema", "infercolumntypes": "inferschema", "cloudfiles.infercolumntypes": "inferschema",
}

// canonical gives each option one name, in lower case, as Spark takes any case.
func (w wanted) canonical() wanted {
	options := make(map[string]string, len(w.Options))
	for name, value := range w.Options {
		name = strings.ToLower(name)
		if alias, ok := optionAliases[name]; ok {
			name = alias
		}
		options[name] = value
	}
	w.Options = options
	return w
}

func (w wanted) is(option string) bool { return strings.EqualFold(w.Options[option], "true") }

// jsonAsText is Auto Loader's default, which infers no type.
func (w wanted) jsonAsText() bool { return w.incremental && w.Format == "json" && !w.is("inferschema") }

// infers is true where the values of a batch decide its types.
func (w wanted) infers() bool {
	return len(w.Schema) == 0 && (w.Format == "json" || w.Format == "csv" && w.is("inferschema"))
}

// overridesInference is true where hinted may change a type that the reader finds.
func (w wanted) overridesInference() bool {
	hasText := dbsql.StructOf(w.landed...).Unbounded().Contains(dbsql.String)
	return len(w.hints) > 0 || w.jsonAsText() || hasText && (w.is("inferschema") || w.infers())
}

// hinted returns the columns that the files have, with the types of the hints, and then the hints that they lack.
func (w wanted) hinted(columns []dbsql.Field) []dbsql.Field {
	columns = keepText(dbsql.StructOf(columns...), dbsql.StructOf(w.landed...)).Fields
	for i := range columns {
		if w.jsonAsText() {
			columns[i].Type = dbsql.Of(dbsql.String)
		}
	}
	for _, hint := range w.hints {
		if i := dbsql.FieldIndex(columns, hint.Name); i >= 0 {
			columns[i].Type = hint.Type
		} else {
			columns = append(columns, hint)
		}
	}
	return columns
}

// bindHeader returns the cell that each column of a schema is read from, or -1 for none. Spark goes by position, which
// swaps the values of a file whose columns are in another order. So names decide, unless the schema only renames.
func (r *reader) bindHeader(header, schema []dbsql.Field) (cells []int, byName bool, _ error) {
	var absent, moved []string
	for i, column := range schema {
		cell := dbsql.FieldIndex(header, column.Name)
		if cells = append(cells, cell); cell < 0 {
			absent = append(absent, column.Name)
		} else if cell != i {
			moved = append(moved, column.Name)
		}
	}
	switch {
	case len(absent) == 0:
		return cells, true, nil
	case len(header)+len(absent) == len(schema):
		r.Notes.Warnf(r.pos, "column-missing", "the header lacks %s, so every row has NULL there", strings.Join(absent, ", "))
		return cells, true, nil
	case len(moved) > 0 || len(header) != len(schema):
		return nil, false, r.errorf("header-mismatch", "the header lacks %s, and its %d columns do not line up with the %d of read.schema", strings.Join(absent, ", "), len(header), len(schema)).
			Fixf("name the columns in read.schema as the header does, and rename them with column_mapping")
	}
	r.Notes.Warnf(r.pos, "header-renamed", "the header lacks %s, so the columns of read.schema are read by position", strings.Join(absent, ", ")).
		Fixf("name the columns as the header does, and rename them with column_mapping; if the first line is a row, set header: false, as it is lost otherwise")
	for i := range cells {
		cells[i] = i
	}
	return cells, false, nil
}
