package duck

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/lazy"
	"github.com/lakepact/lakepact/internal/lists"
)

var jsonDefaults = map[string]any{
	"union_by_name": true, "hive_partitioning": false, "sample_size": -1, "dateformat": isoDate,
	"field_appearance_threshold": 0, "map_inference_threshold": -1,
}

// doubtfulType matches the detected types that may not hold a JSON value as it is written.
var doubtfulType = lazy.Regexp(`DATE|TIMESTAMP|DOUBLE|^TIME$`)

// deepestGuess bounds the types that are checked against each value, as DuckDB's time to bind that doubles with each array.
const deepestGuess = 10

func levels(t dbsql.Type) (most int) {
	for _, child := range t.Children() {
		most = max(most, 1+levels(child.Type))
	}
	return most
}

// readJSON returns "" where the files hold no record.
func (s Source) readJSON(ctx context.Context, db Querier) (string, error) {
	detected := call("read_json", s.Files, jsonDefaults, s.Options, map[string]any{"filename": nil})
	columns, err := Describe(ctx, db, "FROM "+detected)
	if err != nil {
		return "", err
	}
	if s.foundNoObjects(columns) {
		return "", s.refuseValues(ctx, db, detected)
	}
	if err := s.refuseRounded(ctx, db, columns); err != nil {
		return "", err
	}
	pinned := func() string {
		return call("read_json", s.Files, jsonDefaults, s.Options, map[string]any{"columns": columnsOption(columns), "union_by_name": nil})
	}
	var guesses []*guess
	for i, column := range columns {
		switch {
		case lists.ContainsFold(s.AsWritten, column.Name), column.DuckType == "DOUBLE" && lists.ContainsFold(s.Spelled, column.Name):
			columns[i].DuckType = "JSON"
		case s.has("columns"):
		case column.DuckType == "UUID", column.Type.IsTimestamp() && lists.ContainsFold(s.Spelled, column.Name):
			columns[i].DuckType = "VARCHAR"
		case doubtfulType().MatchString(column.DuckType) && levels(column.Type) > deepestGuess:
			columns[i].DuckType = "JSON"
		case doubtfulType().MatchString(column.DuckType):
			columns[i].DuckType, guesses = "JSON", append(guesses, &guess{column.Name, column.DuckType})
		}
	}
	if err := s.refuseRenamed(ctx, db, columns, pinned()); err != nil {
		return "", err
	}
	if err := s.fit(ctx, db, pinned(), "JSON", guesses); err != nil {
		return "", err
	}
	for _, g := range guesses {
		columns[slices.IndexFunc(columns, func(c Column) bool { return c.Name == g.Name })].DuckType = cmp.Or(g.Type, "VARCHAR")
	}
	return pinned(), nil
}

func (s Source) foundNoObjects(columns []Column) bool {
	return len(columns) == 1 && columns[0].Name == "json" && !lists.ContainsFold(s.Expected, "json") && !s.has("records")
}

// records is a relation with the text of each record as json, and its filename.
func (s Source) records() string {
	return call("read_json_objects", s.Files, map[string]any{
		"filename": true, "hive_partitioning": false,
		"format": cmp.Or(s.text("format"), "auto"), "compression": s.Options["compression"], "maximum_object_size": s.Options["maximum_object_size"],
	})
}

// fractionalType matches the detected types under which a fraction may stand. JSON is that of a key with values of several types.
var fractionalType = lazy.Regexp(`DOUBLE|JSON`)

// refuseRounded looks at the text of the records, as any JSON function gives a fraction rounded to a double.
func (s Source) refuseRounded(ctx context.Context, db Querier, detected []Column) error {
	var paths []string
	for _, column := range detected {
		if fractionalType().MatchString(column.DuckType) && !lists.ContainsFold(s.Rounded, column.Name) {
			paths = append(paths, JSONPointer(column.Name))
		}
	}
	if !s.Exact || s.has("columns") || len(paths) == 0 {
		return nil
	}
	values := "array_to_string(json_extract(" + SpellNumbers("json") + ", " + List(paths) + "), ' ')"
	query := fmt.Sprintf(`SELECT min(filename) FROM (SELECT filename, unnest(%s) AS n FROM %s WHERE regexp_matches(json, '[\d.]{16}')) WHERE %s`,
		spelledFractions(values), s.records(), roundedByDouble("n"))
	var file sql.NullString
	if err := db.QueryRowContext(ctx, query).Scan(&file); err != nil || !file.Valid {
		return err
	}
	return diag.Errorf(diag.Pos{File: file.String}, "value-lost", "a number has more digits than JSON's reader keeps").
		Fixf("write a fraction of more than 15 digits as a string; or declare its column as double, to say that rounding is meant")
}

// refuseValues refuses JSON in which DuckDB found no objects, unless it holds nothing.
func (s Source) refuseValues(ctx context.Context, db Querier, relation string) error {
	var values, unnamed int64
	query := "SELECT count(*), count(*) FILTER (list_contains(json_keys(to_json(json)), '')) FROM " + relation
	if err := db.QueryRowContext(ctx, query).Scan(&values, &unnamed); err != nil || values == 0 {
		return err
	}
	if unnamed > 0 {
		return diag.Errorf(diag.Pos{File: s.Files[0]}, codeUnreadable, `a record has the key "", and a column needs a name`).Fixf("name that key, or remove it")
	}
	if bytes.HasPrefix(startOf(s.Files[0]), []byte("\ufeff")) {
		return diag.Errorf(diag.Pos{File: s.Files[0], Line: 1}, codeUnreadable, "a byte-order mark hides the JSON's array from its reader").Fixf("save the file as UTF-8 without one")
	}
	return diag.Errorf(diag.Pos{File: s.Files[0]}, codeUnreadable, "the JSON holds values that are not objects with keys").
		Fixf("write one object for each row: one on each line, or all in one array")
}

var numbered = lazy.Regexp(`^(.+)_\d+$`)

// refuseRenamed refuses the keys a and A. DuckDB calls the second A_1, under which no record has a value.
func (s Source) refuseRenamed(ctx context.Context, db Querier, columns []Column, relation string) error {
	for _, column := range columns {
		name := numbered().FindStringSubmatch(column.Name)
		if name == nil {
			continue
		}
		i := slices.IndexFunc(columns, func(c Column) bool { return c.Name != name[1] && strings.EqualFold(c.Name, name[1]) })
		if i < 0 {
			continue
		}
		var values int64
		if err := db.QueryRowContext(ctx, "SELECT count("+Ident(column.Name)+") FROM "+relation).Scan(&values); err != nil {
			return err
		}
		if values == 0 {
			return diag.Errorf(diag.Pos{File: s.Files[0]}, codeUnreadable, "the keys %q and %q differ only in case", columns[i].Name, name[1]).
				Fixf("spell the key the same way in every record and file")
		}
	}
	return nil
}
