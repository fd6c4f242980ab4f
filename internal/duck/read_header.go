package duck

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/lazy"
	"github.com/lakepact/lakepact/internal/lists"
)

// longestTitle is how many lines above a header may be passed over.
const longestTitle = 8

// findHeader looks for a line that names most of the declared columns, below a title that the sniffer took for a row.
func (s Source) findHeader(ctx context.Context, db Querier, file string) (layout, bool) {
	if len(s.Expected) < 2 || s.has("skip") || s.has("names") || s.has("columns") {
		return layout{}, false
	}
	for skip := 1; skip <= longestTitle; skip++ {
		if l, err := s.sniff(ctx, db, file, map[string]any{"skip": skip, "header": true}); err == nil && 2*s.expectedIn(l) > len(s.Expected) {
			return l, true
		}
	}
	return layout{}, false
}

// startsWithOnlyColumn reports whether line 1 is the name of the one declared column. Above Smith; John the sniffer takes it for a title.
func (s Source) startsWithOnlyColumn(ctx context.Context, db Querier, file string) bool {
	if len(s.Expected) != 1 || s.has("delim") || s.has("skip") {
		return false
	}
	var line string
	err := db.QueryRowContext(ctx, "FROM "+s.lines(file)+" LIMIT 1").Scan(&line)
	return err == nil && !strings.Contains(line, ",") && strings.EqualFold(strings.Trim(line, ` "`), s.Expected[0])
}

// oneColumnLayout is for such a file. Only a comma outside quotes would start a second cell.
func (s Source) oneColumnLayout(ctx context.Context, db Querier, file string, notes *diag.List) (layout, error) {
	l, err := s.with("delim", ",").with("skip", 0).layoutOf(ctx, db, file, notes)
	if err != nil {
		err = cmp.Or(s.readEveryRow(ctx, db, file, layout{Delimiter: ",", Escape: l.Escape, HasHeader: true, Columns: []guess{{Name: s.Expected[0]}}}), err)
	}
	return l, err
}

var unnamedColumn = lazy.Regexp(`^column\d+$`)

// checkHeader refuses a name that no SQL can hold, and a title that a spreadsheet padded with separators, which the sniffer takes for the header.
func (s Source) checkHeader(file string, l layout) error {
	unnamed := 0
	for i, column := range l.Columns {
		if strings.ContainsRune(column.Name, 0) {
			return diag.Errorf(diag.Pos{File: file, Line: l.SkipRows + 1}, codeUnreadable, "the column name %q holds a NUL character", column.Name).Fixf("remove it")
		}
		if i > 0 && unnamedColumn().MatchString(column.Name) {
			unnamed++
		}
	}
	if !l.HasHeader || unnamed == 0 || unnamed < len(l.Columns)-1 || s.has("skip") || s.expectedIn(l) > 0 {
		return nil
	}
	return diag.Errorf(diag.Pos{File: file, Line: l.SkipRows + 1}, codeUnreadable, "this line looks like a title, not a header: it names only one of %d columns", len(l.Columns)).
		Fixf("remove the lines above the header, or set the reader option skip to their number")
}

// checkSkipped accepts the lines above the sniffer's header only where they are few, and are no rows.
func (s Source) checkSkipped(ctx context.Context, db Querier, file string, l layout) error {
	// A title may have one line of several cells, above a header that the contract confirms.
	wide := 0
	if l.HasHeader && s.expectedIn(l) > 0 {
		wide = 1
	}
	query := fmt.Sprintf(`SELECT count(*) <= %d AND count(*) FILTER (len(cells) > 1) <= %d
		AND count(*) FILTER (TRY_CAST(cells[1] AS DOUBLE) IS NOT NULL OR list_has_any(cells, list_transform(%s, lambda n: lower(n)))) = 0
		FROM (SELECT list_filter(list_transform(string_split(lower(line), %s), lambda c: trim(c, ' "')), lambda c: c <> '') AS cells FROM %s LIMIT %d)
		WHERE len(cells) > 0`, longestTitle, wide, List(l.names()), Quote(l.Delimiter), s.lines(file), l.SkipRows)
	var isTitle bool
	if err := db.QueryRowContext(ctx, query).Scan(&isTitle); err != nil || isTitle {
		return err
	}
	return diag.Errorf(diag.Pos{File: file, Line: l.SkipRows + 1}, codeUnreadable, "this line has %d cells, and the lines above it look like rows of another layout, not like a title", len(l.Columns)).
		Fixf("give every row as many cells as the header, and each export a file of its own; if the header is this line, set the reader option skip: %d", l.SkipRows)
}

// refuseRepeats refuses a header that names a column twice. DuckDB would call the second email_1, which no rule or mask covers.
func (s Source) refuseRepeats(ctx context.Context, db Querier, file string, l layout) error {
	names := l.names()
	renamed := func(name string) bool {
		parts := numbered().FindStringSubmatch(name)
		return parts != nil && lists.ContainsFold(names, parts[1])
	}
	if !l.HasHeader || s.has("columns") || !slices.ContainsFunc(names, renamed) {
		return nil
	}
	cells, into := make([]sql.NullString, len(names)), make([]any, len(names))
	for i := range cells {
		into[i] = &cells[i]
	}
	header := call("read_csv", []string{file}, s.pinned(l, nil), map[string]any{"header": false, "hive_partitioning": false, "filename": nil})
	if err := db.QueryRowContext(ctx, "FROM "+header+" LIMIT 1").Scan(into...); err != nil {
		return err
	}
	for i, cell := range cells {
		first := slices.IndexFunc(cells, func(other sql.NullString) bool {
			return strings.EqualFold(strings.TrimSpace(other.String), strings.TrimSpace(cell.String))
		})
		if first < i && renamed(names[i]) {
			// The name is not shown: in a file without a header it is a value.
			return diag.Errorf(diag.Pos{File: file, Line: l.SkipRows + 1}, codeUnreadable, "the header gives columns %d and %d the same name", first+1, i+1).
				Fixf("give each column a name of its own, in the file or with the reader option names")
		}
	}
	return nil
}
