package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/lazy"
)

func (s *scan) csv(ctx context.Context) (table, error) {
	for _, path := range s.paths {
		if err := duck.CheckFirstLines(path); err != nil {
			return table{}, err
		}
	}
	options := s.csvOptions()
	if err := s.settleEscapes(ctx, options); err != nil {
		return table{}, err
	}
	rows, header, sameHeaders, err := s.csvCells(ctx, options)
	if err != nil {
		return table{}, s.blameQuotes(ctx, err)
	}
	if len(header) == 0 {
		return rows, nil
	}
	if err := s.checkFirstRow(ctx, rows.from, header); err != nil {
		return rows, err
	}
	s.warnOfSpaces(options["delim"].(string), len(header))
	texts := make([]string, len(header))
	for i := range texts {
		texts[i] = fmt.Sprintf("t.c%d", i)
	}
	schema, cells, err := s.csvSchema(ctx, rows.from, header, texts, sameHeaders)
	if err != nil {
		return rows, err
	}
	var doubts []string
	for i, field := range schema {
		c := nullColumn(field)
		if cells[i] >= 0 {
			if c, err = s.cell(field, texts[cells[i]]); err != nil {
				return rows, err
			}
			doubts = append(doubts, s.doubtsOfMarks(field, texts[cells[i]])...)
		}
		rows.columns = append(rows.columns, c)
	}
	return rows, s.warnOfMarks(ctx, rows.from, doubts)
}

// csvOptions pins DuckDB's reader to Spark's dialect.
func (s *scan) csvOptions() map[string]any {
	given := s.wanted.Options
	options := map[string]any{
		"header": s.is("header"), "delim": strings.ReplaceAll(cmp.Or(given["sep"], ","), `\t`, "\t"), "quote": `"`, "escape": `\`,
		"comment": given["comment"], "allow_quoted_nulls": false, "filename": fileColumn,
	}
	for _, name := range []string{"quote", "escape"} {
		if value, ok := given[name]; ok {
			options[name] = strings.Trim(value, "\x00")
		}
	}
	if options["quote"] == "" {
		options["escape"] = ""
	}
	if lines, err := strconv.Atoi(given["skiprows"]); err == nil {
		options["skip"] = lines
	}
	switch encoding := strings.ToLower(given["encoding"]); {
	case strings.HasPrefix(encoding, "utf-16"):
		options["encoding"] = "utf-16"
	case encoding == "iso-8859-1" || encoding == "latin1":
		options["encoding"] = "latin-1"
	}
	return options
}

var unnamed = lazy.Regexp(`^column\d+$`)

// csvCells returns the files' cells as text, in the columns c0, c1 and so on, and the names that Spark gives those.
func (s *scan) csvCells(ctx context.Context, options map[string]any) (rows table, header []dbsql.Field, sameHeaders bool, _ error) {
	relation, err := duck.Read(ctx, s.db, duck.Source{Files: s.paths, Format: "csv", Options: options, AllText: true})
	if err != nil || len(relation.Columns) == 0 {
		return rows, nil, false, cmp.Or(s.checkSeparator(ctx, s.paths...), err)
	}
	if err := s.checkSkipped(ctx, relation.Skipped); err != nil {
		return rows, nil, false, err
	}
	columns := slices.DeleteFunc(relation.Columns, func(c duck.Column) bool { return c.Name == fileColumn })
	if sameHeaders, err = s.checkParts(ctx, relation.Parts, len(columns)); err != nil {
		return rows, nil, false, err
	}
	items, cells := []string{fileColumn}, make([]string, len(columns))
	for i, c := range columns {
		cells[i] = duck.Ident(c.Name)
		if unnamed().MatchString(c.Name) && (!s.is("header") || strings.TrimLeft(c.Name, "colum0n") == strings.TrimLeft(strconv.Itoa(i), "0")) {
			c.Name = fmt.Sprintf("_c%d", i)
		}
		header = append(header, dbsql.Field{Name: c.Name, Type: dbsql.Of(dbsql.String)})
		items = append(items, fmt.Sprintf("%s AS c%d", s.cellText(cells[i]), i))
	}
	from := relation.SQL
	if len(cells) == 1 {
		from += " WHERE trim(" + cells[0] + ") <> '' OR " + cells[0] + " = ''" // Spark passes over blank lines.
	}
	rows.from = "(SELECT " + strings.Join(items, ", ") + " FROM " + from + ") t"
	return rows, header, sameHeaders, s.checkRows(ctx, from, columns)
}

func (s *scan) cellText(x string) string {
	if s.is("ignoreleadingwhitespace") {
		x = "ltrim(" + x + ", " + duck.Quote(" \t") + ")"
	}
	if s.is("ignoretrailingwhitespace") {
		x = "rtrim(" + x + ", " + duck.Quote(" \t") + ")"
	}
	return "nullif(" + x + ", " + duck.Quote(s.wanted.Options["nullvalue"]) + ")"
}

// csvSchema returns the columns to read, and the cell of each, or -1.
func (s *scan) csvSchema(ctx context.Context, from string, header []dbsql.Field, texts []string, sameHeaders bool) (schema []dbsql.Field, cells []int, err error) {
	switch schema = s.dataSchema(); {
	case len(schema) > 0 && s.is("header"):
		cells, byName, err := s.bindHeader(header, schema)
		if err == nil && !byName && !sameHeaders {
			err = s.errorf("header-mismatch", "the files' headers differ from each other and from read.schema").Fixf("name the columns in read.schema as the headers do")
		}
		return schema, cells, err
	case len(schema) > 0 && len(schema) != len(header):
		return nil, nil, s.errorf("header-mismatch", "the rows have %d cells, and read.schema has %d columns", len(header), len(schema)).Fixf("list every column")
	case len(schema) == 0 && s.is("inferschema"):
		types, err := s.infer(ctx, from, texts)
		if err != nil {
			return nil, nil, err
		}
		for i := range header {
			header[i].Type = types[i]
		}
		fallthrough
	case len(schema) == 0:
		schema = s.hinted(header)
	}
	for i := range schema {
		if cells = append(cells, i); i >= len(header) {
			cells[i] = -1
		}
	}
	return schema, cells, nil
}
