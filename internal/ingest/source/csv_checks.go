package source

import (
	"bufio"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
)

// checkSkipped refuses a title that DuckDB passed over. Spark only passes over blank lines and comments.
func (s *scan) checkSkipped(ctx context.Context, skipped map[string]int) error {
	for _, file := range s.paths {
		if skipped[file] > 0 && s.wanted.Options["skiprows"] == "" && !startsBlank(file, skipped[file], s.wanted.Options["comment"]) {
			return cmp.Or(s.checkSeparator(ctx, file), error(diag.Errorf(diag.Pos{File: file, Line: 1}, "data-unreadable",
				"there is a title above the first row, and Spark would read it as a row").Fixf("remove it, or set the option skipRows: %d", skipped[file])))
		}
	}
	return nil
}

func startsBlank(path string, count int, comment string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	for lines := bufio.NewScanner(file); count > 0 && lines.Scan(); count-- {
		if line := strings.Trim(lines.Text(), " \t\ufeff"); line != "" && (comment == "" || !strings.HasPrefix(line, comment)) {
			return false
		}
	}
	return count == 0
}

// checkParts looks at the files' own columns, and reports whether all have the same, in the same order.
func (s *scan) checkParts(ctx context.Context, parts []duck.Part, width int) (same bool, _ error) {
	defer func() { s.Uniform = same }()
	if len(parts) == 0 && width == 1 {
		return true, s.checkSeparator(ctx, s.paths...)
	}
	same = true
	var narrow []string
	for _, part := range parts {
		same = same && slices.EqualFunc(part.Columns, parts[0].Columns, func(a, b duck.Column) bool { return strings.EqualFold(a.Name, b.Name) })
		if len(part.Columns) == 1 {
			if err := s.checkSeparator(ctx, part.File); err != nil {
				return false, err
			}
		}
		if len(part.Columns) > 0 && len(parts[0].Columns) > 0 && !slices.ContainsFunc(part.Columns, func(c duck.Column) bool { return parts[0].Column(c.Name) != nil }) {
			return false, s.errorf("data-unreadable", "%s and %s have no column in common", parts[0].File, part.File).
				Fixf("check that each starts with its header, or load each layout from a path of its own")
		}
		if len(part.Columns) < width {
			narrow = append(narrow, part.File)
		}
	}
	switch {
	case !same && !s.is("header"):
		return false, s.errorf("data-unreadable", "the files have no header, and not the same number of columns").Fixf("load each layout from a path of its own")
	case len(narrow) > 0:
		s.Notes.Warnf(s.pos, "column-missing", "%d of the files, such as %s, lack columns that others have, and get NULL there", len(narrow), narrow[0])
	}
	return same, nil
}

// checkSeparator refuses a file that only falls into columns at another separator than Spark's default.
func (s *scan) checkSeparator(ctx context.Context, files ...string) error {
	if _, chosen := s.wanted.Options["sep"]; chosen {
		return nil
	}
	for _, file := range files {
		var separator string
		query := "SELECT Delimiter FROM sniff_csv(" + duck.Quote(duck.ExactPaths(file)[0]) + `, quote = '"') WHERE len(Columns) > 1 AND Delimiter <> ','`
		if s.db.QueryRowContext(ctx, query).Scan(&separator) == nil {
			return diag.Errorf(diag.Pos{File: file, Line: 1}, "data-unreadable", "the cells are separated by %q, and Spark splits at commas", separator).
				Fixf("set the option sep: %q", separator)
		}
	}
	return nil
}

// checkRows refuses the cells that Spark would cut in two, and a header that it would take for a row. It is also the first to read every row.
func (s *scan) checkRows(ctx context.Context, from string, columns []duck.Column) error {
	var names, cells []string
	for _, c := range columns {
		names, cells = append(names, c.Name), append(cells, duck.Ident(c.Name))
	}
	if !s.is("header") {
		names = names[:1]
	}
	var broken, joined sql.NullString
	var blank int64
	query := fmt.Sprintf("SELECT min(%s) FILTER (contains(concat(%s), chr(10))), min(%[1]s) FILTER (%[3]s), count(*) FILTER (coalesce(%[2]s) IS NULL) FROM %[4]s",
		fileColumn, strings.Join(cells, ", "), duck.StartsFile(names...), from)
	switch err := s.db.QueryRowContext(ctx, query).Scan(&broken, &joined, &blank); {
	case err != nil:
		return duck.ReadError(err)
	case joined.Valid:
		return duck.JoinedFiles(joined.String)
	case broken.Valid && !s.is("multiline"):
		return diag.Errorf(diag.Pos{File: broken.String}, "data-unreadable", "a quoted cell holds a line break, at which Spark would start a new row").
			Fixf("set the option multiLine: true")
	case blank > 0:
		s.Notes.Warnf(s.pos, "rows-blank", "%d of the rows hold only separators, and are read as rows of NULL, as in Spark", blank).
			Fixf("remove them from the file, or leave them out with filter_expression")
	}
	return nil
}

// settleEscapes looks at the lines for two things that DuckDB drops and Spark keeps: an escape that escapes nothing,
// and spaces before a quote. Files that never need their escape are read without one.
func (s *scan) settleEscapes(ctx context.Context, options map[string]any) error {
	quote, escape := regexp.QuoteMeta(options["quote"].(string)), regexp.QuoteMeta(options["escape"].(string))
	if quote == "" {
		return nil
	}
	expand := strings.NewReplacer("Q", quote, "E", cmp.Or(escape, quote), "S", regexp.QuoteMeta(options["delim"].(string))).Replace
	anyFile := func(pattern string) string {
		return "min(" + fileColumn + ") FILTER (regexp_matches(line, " + duck.Quote(expand(pattern)) + "))"
	}
	const cells = `^(?:(?:Q(?:[^QE]|E.|QQ)*Q|[^QS][^S]*|)S)*`
	idlePattern := cells + `Q(?:[^QE]|E[QE])*E[^QE]`
	if s.is("multiline") {
		idlePattern = `(?:^|[^E])(?:EE)*E(?:[^QE]|$)`
	}
	var idle, used, spaced sql.NullString
	query := "SELECT " + anyFile(idlePattern) + ", " + anyFile(`Q.*E[QE]|EQ`) + ", " + anyFile(cells+` +Q`) + " FROM " + s.lines(options["encoding"], false)
	switch err := s.db.QueryRowContext(ctx, query).Scan(&idle, &used, &spaced); {
	case err != nil:
		return duck.ReadError(err)
	case spaced.Valid && !s.is("ignoreleadingwhitespace") && !s.is("multiline"):
		return diag.Errorf(diag.Pos{File: spaced.String}, "data-unreadable", "a space stands before a quoted cell, so Spark would keep the quotes and split the cell").
			Fixf("set the option ignoreLeadingWhiteSpace: true")
	case !idle.Valid || escape == quote || escape == "":
	case used.Valid:
		return diag.Errorf(diag.Pos{File: idle.String}, "data-unreadable", "%s stands for itself in some quoted cells, and escapes a character in others", options["escape"]).
			Fixf(`if it always stands for itself, set the option escape: '"'`)
	default:
		options["escape"] = ""
	}
	return nil
}

// blameQuotes tells a file that doubles its quotes, as most programs do, from one that is broken.
func (s *scan) blameQuotes(ctx context.Context, err error) error {
	d, located := errors.AsType[*diag.Diagnostic](err)
	if _, chosen := s.wanted.Options["escape"]; chosen || !located {
		return err
	}
	options := s.csvOptions()
	options["escape"] = options["quote"]
	if _, _, _, again := s.csvCells(ctx, options); again != nil {
		return again
	}
	return diag.Errorf(d.Pos, "data-unreadable", `a quoted cell holds "", and Spark expects \" for a quote`).Fixf(`set the option escape: '"'`)
}
