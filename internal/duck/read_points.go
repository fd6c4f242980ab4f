package duck

import (
	"context"
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/lists"
)

// PointsMayGroup is an aggregate that is true where the texts x have a point, and each such point may group thousands.
func PointsMayGroup(x string) string {
	return fmt.Sprintf(`bool_and(regexp_full_match(%s, ' *-?[1-9]\d{0,2}\.\d{3} *')) FILTER (contains(%[1]s, '.'))`, x)
}

// sniffedRows is how many rows DuckDB's sniffer looks at.
const sniffedRows = 20480

// warnOfPoints is for a column in which every point may group thousands. Spreadsheets that write 45.000 for 45000
// separate by semicolons or tabs; in other files only the declared type raises the doubt.
func (s Source) warnOfPoints(ctx context.Context, db Querier, file string, l layout, notes *diag.List) error {
	var doubtful []string
	for i, column := range l.Columns {
		if column.Type == "DOUBLE" && (l.Delimiter == ";" || l.Delimiter == "\t" || lists.ContainsFold(s.Coarse, column.Name)) {
			doubtful = append(doubtful, fmt.Sprintf("CASE WHEN %s THEN %d END", PointsMayGroup(Ident(column.Name)), i+1))
		}
	}
	if s.Origin != ByHand || s.has("decimal_separator") || s.has("thousands") || len(doubtful) == 0 {
		return nil
	}
	var place int
	query := fmt.Sprintf("SELECT coalesce(%s, 0) FROM (FROM %s LIMIT %d)", strings.Join(doubtful, ", "), call("read_csv", []string{file}, s.pinned(l, nil)), sniffedRows)
	if err := db.QueryRowContext(ctx, query).Scan(&place); err != nil || place == 0 {
		return err
	}
	notes.Warnf(diag.Pos{File: file}, "csv-points", "column %d has numbers written as 1.234, and the point is read as a decimal point", place).
		Fixf(`set the reader option decimal_separator: "."; or, if the point groups thousands, decimal_separator: "," and thousands: "."`)
	return nil
}
