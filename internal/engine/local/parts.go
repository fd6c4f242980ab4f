package local

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/engine/local/rules"
	"github.com/lakepact/lakepact/internal/engine/translate"
	"github.com/lakepact/lakepact/internal/model"
)

// part is a DuckDB table that holds the rows written to a table while it had one shape, so that an
// ALTER touches no row. Its columns are c1, c2…, then the versions that added and removed the row.
type part struct {
	Name  string `json:"name"`
	Shape shape  `json:"shape"`
	// Written counts the rows ever stored in it. It only guides how a query is spelled.
	Written int64 `json:"written,omitempty"`
}

// largePart is where planning a second scan no longer weighs.
const largePart = 200_000

// versionColumns hold long runs of one value. Saying so spares DuckDB trying each other method on them.
const versionColumns = "added BIGINT USING COMPRESSION rle, removed BIGINT USING COMPRESSION rle"

const neverRemoved = math.MaxInt64

// These name what a relation carries beside a table's columns. No column's name can hold "${".
const (
	partColumn = "${part}"
	rowColumn  = "${row}"
)

var locationColumns = []dbsql.Field{{Name: partColumn, Type: dbsql.Of(dbsql.Int)}, {Name: rowColumn, Type: dbsql.Of(dbsql.BigInt)}}

// rowsAt returns the rows of the snapshot, which is that of the version.
func (s snapshot) rowsAt(version int64) translate.Source { return s.rows(visibleAt(version), false) }

func visibleAt(version int64) string { return fmt.Sprintf("added <= %d AND removed > %[1]d", version) }

// rows returns the stored rows that meet a condition on their versions, and their places if located.
func (s snapshot) rows(condition string, located bool) translate.Source {
	columns := model.Fields(s.Object.Columns)
	if located {
		columns = append(columns, locationColumns...)
	}
	if len(s.Parts) == 0 {
		return noRows(columns)
	}
	selects, now := make([]string, len(s.Parts)), s.shape()
	for i, p := range s.Parts {
		values := readChildren(p.Shape, now, 0, func(at int) string { return fmt.Sprint("stored.c", at+1) })
		if located {
			values = append(values, fmt.Sprint(i), "rowid")
		}
		selects[i] = fmt.Sprintf("SELECT %s FROM %s AS stored WHERE %s", commas(values), p.Name, condition)
	}
	return translate.Source{SQL: strings.Join(selects, " UNION ALL "), Columns: columns, Large: slices.ContainsFunc(s.Parts, func(p part) bool { return p.Written >= largePart })}
}

func noRows(columns []dbsql.Field) translate.Source {
	values := make([]string, len(columns))
	for i, column := range columns {
		values[i] = null(column.Type)
	}
	return translate.Source{SQL: "SELECT " + commas(values) + " WHERE false", Columns: columns}
}

// addedRows returns what the version being written has added so far.
func (e *entry) addedRows() translate.Source {
	last := snapshot{Object: e.Object, Fields: e.Fields, Parts: e.Parts[len(e.Parts)-1:]}
	return last.rows(fmt.Sprint("added = ", e.Version), false)
}

// store adds the rows of a query, whose columns are the table's, to the version being written.
func (t *transaction) store(e *entry, query string) (count int64, err error) {
	if now := e.shape(); len(e.Parts) == 0 || !e.Parts[len(e.Parts)-1].Shape.storedLike(now) {
		columns := make([]string, len(now.Type.Fields))
		for i, field := range now.Type.Fields {
			columns[i] = fmt.Sprintf("c%d %s", i+1, duck.Type(field.Type))
		}
		p := part{Name: fmt.Sprintf("rows_%s_%d", strings.ReplaceAll(e.ID, "-", ""), e.Version), Shape: now}
		if err := t.exec("CREATE TABLE " + p.Name + " (" + commas(columns) + ", " + versionColumns + ")"); err != nil {
			return 0, err
		}
		e.Parts = append(e.Parts, p)
	}
	err = t.scan(fmt.Sprintf("INSERT INTO %s SELECT *, %d, %d FROM (%s)", e.Parts[len(e.Parts)-1].Name, e.Version, neverRemoved, query), &count)
	e.Parts[len(e.Parts)-1].Written += count
	return count, err
}

// removeRows ends the life of the rows whose places a relation lists, and counts them.
func (t *transaction) removeRows(e *entry, places string) (total int64, _ error) {
	if err := rules.CheckRemovable(e.Object); err != nil {
		return 0, err
	}
	for i, p := range e.Parts {
		var count int64
		err := t.scan(fmt.Sprintf("UPDATE %s SET removed = %d WHERE rowid IN (SELECT %s FROM %s WHERE %s = %d)",
			p.Name, e.Version, duck.Ident(rowColumn), places, duck.Ident(partColumn), i), &count)
		if err != nil {
			return 0, err
		}
		total += count
	}
	e.noteRemoval()
	return total, nil
}

// removeAllRows leaves the parts to the earlier versions.
func (e *entry) removeAllRows() {
	for _, p := range e.Parts {
		e.Retention.Retired = append(e.Retention.Retired, retiredPart{p.Name, e.Version})
		e.noteRemoval()
	}
	e.Parts = nil
}

func (e *entry) noteRemoval() {
	if !slices.Contains(e.Retention.Removals, e.Version) {
		e.Retention.Removals = append(e.Retention.Removals, e.Version)
	}
}
