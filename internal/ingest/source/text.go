package source

import (
	"context"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
)

func (s *scan) text(context.Context) (table, error) {
	field := dbsql.Field{Name: "value", Type: dbsql.Of(dbsql.String)}
	if schema := s.dataSchema(); len(schema) == 1 && schema[0].Type.IsText() {
		field = schema[0]
	} else if len(schema) > 0 {
		return table{}, s.errorf("source-invalid", "a text file has one column, of the type STRING").Fixf("correct read.schema")
	}
	for _, path := range s.paths {
		if err := duck.CheckEnd(path); err != nil && !isCompressed(path) {
			return table{}, err
		}
	}
	if s.is("wholetext") {
		from := "(SELECT content, filename AS " + fileColumn + " FROM read_text(" + duck.List(duck.ExactPaths(s.paths...)) + ")) t"
		return table{from: from, columns: []column{{Field: field, value: "t.content"}}}, nil
	}
	return table{from: s.lines(nil, true) + " t", columns: []column{{Field: field, value: "coalesce(t.line, '')"}}}, nil
}

// lines is a relation of the files' lines, in which an empty one is NULL. DuckDB miscounts the lines of a file
// that mixes their endings, so an exact reading refuses one.
func (s *scan) lines(encoding any, exact bool) string {
	return duck.Call("read_csv", s.paths, map[string]any{
		"auto_detect": false, "header": false, "delim": "\x1f\x01\x1e\x02", "quote": "", "escape": "", "strict_mode": exact,
		"columns": map[string]any{"line": "VARCHAR"}, "filename": fileColumn, "encoding": encoding,
	})
}
