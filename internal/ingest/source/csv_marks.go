package source

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/lists"
)

// doubtsOfMarks returns WHENs for the cells x that Spark may read a thousand times too large or too small.
// Spreadsheets that write 1,250 for 1.25, and 1.250 for 1250, separate by something else than commas.
func (s *scan) doubtsOfMarks(field dbsql.Field, x string) (doubts []string) {
	separator, isDecimal := cmp.Or(s.wanted.Options["sep"], ","), field.Type.Kind == dbsql.Decimal
	doubt := func(when, what string) {
		doubts = append(doubts, "WHEN "+when+" THEN "+duck.Quote("column "+field.Name+" has numbers written as "+what))
	}
	if isDecimal && separator != "," {
		doubt(fmt.Sprintf("bool_or(%s) AND NOT bool_or(contains(%s, '.'))", hasForm(x, `[+-]?\d{1,3},\d{3}`), x), "1,234, and the comma is read as grouping thousands")
	}
	if (isDecimal || field.Type.IsFloat() || lists.ContainsFold(s.Fractions, field.Name)) && separator == ";" {
		doubt(duck.PointsMayGroup(x), "1.234, and the point is read as a decimal point")
	}
	return doubts
}

func (s *scan) warnOfMarks(ctx context.Context, from string, doubts []string) error {
	if len(doubts) == 0 {
		return nil
	}
	var doubt sql.NullString
	if err := s.db.QueryRowContext(ctx, "SELECT CASE "+strings.Join(doubts, " ")+" END FROM "+from).Scan(&doubt); err != nil || !doubt.Valid {
		return err
	}
	s.Notes.Warnf(s.pos, "csv-points", "%s, as in Spark", doubt.String).Fixf("if that is not meant, read it as STRING, and convert it in transform.derive")
	return nil
}
