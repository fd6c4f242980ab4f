package duck

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/lists"
)

// layout is what DuckDB's sniffer says of one file.
type layout struct {
	Delimiter, Escape string
	SkipRows          int
	HasHeader         bool
	// Columns has the type "" for one with no value.
	Columns []guess
}

// readCSV has DuckDB sniff each file, checks its answer, and then reads with detection off.
// Left alone, the sniffer explains a ragged file by skipping rows or by finding a single column.
func (s Source) readCSV(ctx context.Context, db Querier, into *Relation) (string, error) {
	layouts := make([]layout, len(s.Files))
	for i, file := range s.Files {
		var err error
		if layouts[i], err = s.layoutOf(ctx, db, file, &into.Notes); err != nil {
			return "", Source{Files: []string{file}}.blame(ctx, err)
		}
		if layouts[i].SkipRows > 0 {
			into.Skipped[file] = layouts[i].SkipRows
		}
		if len(s.Files) > 1 {
			into.Parts = append(into.Parts, layouts[i].part(file))
		}
	}
	types := s.commonTypes(layouts)
	var reads []string
	for start, end := 0, 0; start < len(layouts); start = end {
		options := s.pinned(layouts[start], types)
		for end < len(layouts) && call("", nil, s.pinned(layouts[end], types)) == call("", nil, options) {
			end++
		}
		reads = append(reads, s.tidied(call("read_csv", s.Files[start:end], options), layouts[start], types))
	}
	if len(reads) == 1 {
		return reads[0], nil
	}
	return "(FROM " + strings.Join(reads, " UNION ALL BY NAME FROM ") + ")", nil
}

// tidied leaves out the empty rows and the empty unnamed columns of a file that people may have saved.
func (s Source) tidied(relation string, l layout, types map[string]string) string {
	if s.Origin != ByHand {
		return relation
	}
	var filled, unused []string
	for i, column := range l.Columns {
		filled = append(filled, Ident(column.Name)+" IS NOT NULL")
		if i > 0 && l.HasHeader && unnamedColumn().MatchString(column.Name) && types[column.Name] == "" {
			unused = append(unused, Ident(column.Name))
		}
	}
	items := "*"
	if len(unused) > 0 {
		items += " EXCLUDE (" + strings.Join(unused, ", ") + ")"
	}
	return fmt.Sprintf("(SELECT %s FROM %s WHERE CASE %s WHEN %s THEN true ELSE %s END)", items, relation, l.refusingJoined(types), filled[0], anyOf(filled[1:]...))
}

const isoDate = "%Y-%m-%d"

// csvDefaults stop the sniffer from taking ' for a quote, # for a comment, or 01/02/2024 for a date.
var csvDefaults = map[string]any{"quote": `"`, "comment": "", "dateformat": isoDate}

func (s Source) pinned(l layout, types map[string]string) map[string]any {
	columns := make([]Column, len(l.Columns))
	for i, column := range l.Columns {
		columns[i] = Column{Name: column.Name, DuckType: cmp.Or(types[strings.ToLower(column.Name)], "VARCHAR")}
	}
	options := map[string]any{"quote": `"`, "escape": `"`, "comment": "", "hive_partitioning": false}
	if l.Escape == `\` {
		options["escape"] = l.Escape
	}
	maps.Copy(options, s.Options)
	maps.Copy(options, map[string]any{
		"auto_detect": false, "delim": l.Delimiter, "skip": l.SkipRows, "header": l.HasHeader, "columns": columnsOption(columns),
		"names": nil, "types": nil, "union_by_name": nil, "all_varchar": nil, "normalize_names": nil, "auto_type_candidates": nil,
	})
	return options
}

// lines is a relation with each line of the file as line.
func (s Source) lines(file string) string {
	return Call("read_csv", []string{file}, map[string]any{
		"auto_detect": false, "header": false, "delim": "\x1f\x01\x1e\x02", "quote": "", "escape": "", "strict_mode": false,
		"columns": verbatim("{'line': 'VARCHAR'}"), "encoding": s.Options["encoding"], "compression": s.Options["compression"],
		"max_line_size": cmp.Or(s.Options["max_line_size"], s.Options["maximum_line_size"]),
	})
}

func (s Source) keepsText(column string) bool {
	return s.AllText || lists.ContainsFold(s.AsWritten, column)
}

// commonTypes gives each column, by its name in lower case, the type that fits it in every file.
func (s Source) commonTypes(layouts []layout) map[string]string {
	types := map[string]string{}
	for _, l := range layouts {
		for _, column := range l.Columns {
			name := strings.ToLower(column.Name)
			switch {
			case s.keepsText(name):
				types[name] = "VARCHAR"
			case column.Type == "":
			case types[name] == "" || types[name] == column.Type:
				types[name] = column.Type
			case lists.ContainsFold(s.Spelled, name):
				types[name] = "VARCHAR"
			case wider[types[name]] == column.Type:
				types[name] = column.Type
			case wider[column.Type] == types[name]:
			default:
				types[name] = "VARCHAR"
			}
		}
	}
	return types
}

func (s Source) sniff(ctx context.Context, db Querier, file string, more map[string]any) (l layout, err error) {
	readOnly := map[string]any{"hive_partitioning": nil, "filename": nil, "union_by_name": nil, "auto_detect": nil}
	var answer []byte
	query := "SELECT CAST(to_json(s) AS VARCHAR) FROM " + call("sniff_csv", []string{file}, csvDefaults, more, s.Options, readOnly) + " s"
	if err := db.QueryRowContext(ctx, query).Scan(&answer); err != nil {
		return l, err
	}
	if err := json.Unmarshal(answer, &l); err != nil || !s.guessedBackslash(l) {
		return l, err
	}
	// A file that reads as standard CSV is that, though a cell of it may end in a backslash.
	if standard, err := s.with("escape", `"`).with("delim", l.Delimiter).sniff(ctx, db, file, more); err == nil && standard.SkipRows <= l.SkipRows {
		return standard, nil
	}
	return l, nil
}

func (s Source) layoutOf(ctx context.Context, db Querier, file string, notes *diag.List) (layout, error) {
	l, err := s.sniff(ctx, db, file, nil)
	if (err != nil || len(l.Columns) == 1 || s.expectedIn(l) == 0) && s.startsWithOnlyColumn(ctx, db, file) {
		return s.oneColumnLayout(ctx, db, file, notes)
	}
	if err != nil || s.expectedIn(l) == 0 {
		if below, found := s.findHeader(ctx, db, file); found {
			l, err = below, nil
		}
	}
	if err == nil && l.SkipRows > 0 && !s.has("skip") {
		err = s.checkSkipped(ctx, db, file, l)
	}
	if err != nil || len(l.Columns) == 1 {
		if ragged := s.findRagged(ctx, db, file); ragged != nil || err != nil {
			return l, firstError(ragged, err)
		}
	}
	if len(l.Columns) == 1 && !s.has("delim") && l.Delimiter != "," && strings.Contains(l.Columns[0].Name, ",") {
		// The sniffer found no other way to explain the rows than as single cells.
		return l, unparsable(file)
	}
	s.warnOfSpaces(file, l, notes)
	if l.SkipRows > 0 && !s.has("skip") {
		notes.Notef(diag.Pos{File: file, Line: 1}, "csv-title-skipped", "the header is taken from line %d, and what stands above it is passed over", l.SkipRows+1)
	}
	if !l.HasHeader && !s.has("header") && !s.has("names") && !s.has("columns") {
		if l, err = s.sniff(ctx, db, file, map[string]any{"header": true}); err != nil || s.expectedIn(l) == 0 {
			return l, diag.Errorf(diag.Pos{File: file, Line: l.SkipRows + 1}, codeUnreadable, "the first row looks like data, not like a header").
				Fixf("add a header; or set the reader options header: true, or header: false with names: [...]")
		}
	}
	return l, s.checkCells(ctx, db, file, l, notes)
}

// checkCells looks at a file whose layout is settled.
func (s Source) checkCells(ctx context.Context, db Querier, file string, l layout, notes *diag.List) error {
	if err := s.checkHeader(file, l); err != nil {
		return err
	}
	if err := s.refuseRepeats(ctx, db, file, l); err != nil {
		return err
	}
	if err := s.refuseIdleBackslashes(ctx, db, file, l); err != nil {
		return err
	}
	if err := s.warnOfPoints(ctx, db, file, l, notes); err != nil {
		return err
	}
	return s.fitCSV(ctx, db, file, l)
}

func firstError(errs ...error) error {
	return errs[slices.IndexFunc(errs, func(err error) bool { return err != nil })]
}

// fitCSV checks the types that the sniffer took from the first rows, unless an option sets them.
func (s Source) fitCSV(ctx context.Context, db Querier, file string, l layout) error {
	chosen, byName := s.Options["types"].(map[string]any)
	if s.has("columns") || s.has("types") && !byName {
		return nil
	}
	var guesses []*guess
	for i, column := range l.Columns {
		if !s.keepsText(column.Name) && chosen[column.Name] == nil {
			guesses = append(guesses, &l.Columns[i])
		}
	}
	return s.fit(ctx, db, call("read_csv", []string{file}, s.pinned(l, nil)), "VARCHAR", guesses)
}

func (s Source) expectedIn(l layout) (found int) {
	for _, column := range l.Columns {
		if lists.ContainsFold(s.Expected, column.Name) {
			found++
		}
	}
	return found
}

// findRagged reads the file by its first line, and returns the error that names the row at fault.
// It returns nil where nothing is wrong.
func (s Source) findRagged(ctx context.Context, db Querier, file string) error {
	lenient := map[string]any{"ignore_errors": true, "header": true, "all_varchar": true}
	l, err := s.sniff(ctx, db, file, lenient)
	if err != nil {
		return ctx.Err()
	}
	if len(l.Columns) == 1 {
		// A first line of one cell may be a title, above rows of several.
		lenient["skip"] = 1
		below, err := s.sniff(ctx, db, file, lenient)
		if err != nil || len(below.Columns) == 1 {
			return ctx.Err()
		}
		l.Delimiter = below.Delimiter
	}
	return s.readEveryRow(ctx, db, file, l)
}

func (s Source) readEveryRow(ctx context.Context, db Querier, file string, l layout) error {
	var rows int64
	relation := call("read_csv", []string{file}, s.pinned(l, nil))
	return db.QueryRowContext(ctx, "SELECT count(hash(*COLUMNS(*))) FROM "+relation).Scan(&rows)
}
