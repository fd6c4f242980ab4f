package source

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
)

// mayHaveUnsaidHeader is true where a first line with the names of read.schema would land as a row.
func (w wanted) mayHaveUnsaidHeader() bool {
	_, said := w.Options["header"]
	typed := slices.ContainsFunc(w.Schema, func(field dbsql.Field) bool { return !field.Type.IsText() })
	dropped := typed && strings.EqualFold(w.Options["mode"], "DROPMALFORMED")
	return w.Format == "csv" && len(w.Schema) > 0 && !said && !dropped
}

func (r *reader) refuseUnsaidHeader(first []string, schema []dbsql.Field) error {
	if len(first) == 0 || slices.ContainsFunc(first, func(cell string) bool { return dbsql.FieldIndex(schema, strings.TrimSpace(cell)) < 0 }) {
		return nil
	}
	return r.errorf("header-mismatch", "the first line has the names of read.schema, and Spark would read it as a row").
		Fixf("set the option header: true; or, if it is a row, header: false")
}

// checkFirstRow looks for a header that would be read as a row. A title that a spreadsheet has padded leaves one too.
func (s *scan) checkFirstRow(ctx context.Context, from string, header []dbsql.Field) error {
	last := len(header) - 1
	padded := s.is("header") && len(s.Schema) == 0 && s.wanted.Options["skiprows"] == "" && header[last].Name == fmt.Sprintf("_c%d", last)
	if !padded && !s.mayHaveUnsaidHeader() {
		return nil
	}
	var file string
	first, items, into := make([]string, len(header)), fileColumn, []any{&file}
	for i := range header {
		items, into = items+fmt.Sprintf(", coalesce(t.c%d, '')", i), append(into, &first[i])
	}
	switch err := s.db.QueryRowContext(ctx, "SELECT "+items+" FROM "+from+" LIMIT 1").Scan(into...); {
	case errors.Is(err, sql.ErrNoRows):
	case err != nil:
		return err
	case !padded:
		return s.refuseUnsaidHeader(first, s.Schema)
	case !slices.Contains(first, ""):
		s.Notes.Warnf(s.pos, "header-unnamed", "the header of %s ends in an empty cell and the next line does not, so it may be a title", s.nameOf(file)).
			Fixf("if it is, set the option skipRows; if not, name the column")
	}
	return nil
}

// warnOfSpaces is silent where the contract has chosen, either way.
func (s *scan) warnOfSpaces(delimiter string, width int) {
	if _, chosen := s.wanted.Options["ignoreleadingwhitespace"]; chosen || width < 2 {
		return
	}
	if i := slices.IndexFunc(s.paths, func(path string) bool { return duck.StartsSpaced(path, delimiter) }); i >= 0 {
		s.Notes.Warnf(s.pos, "csv-spaces", "a space follows each separator in %s, and is read as part of any text, as in Spark", s.files[i].Path).
			Fixf("set the option ignoreLeadingWhiteSpace: true; or, to keep the spaces, false")
	}
}
