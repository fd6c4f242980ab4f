package source

import (
	"context"
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
)

// blame is a WHEN that names a column by its place, and the row's file.
func blame(condition string, at int) string {
	return fmt.Sprintf("WHEN %s THEN {'at': %d, 'file': parse_filename(%s)}", condition, at, fileColumn)
}

// firstBlamed returns the item, if any is needed, that holds the first blame of each row.
func firstBlamed(blames []string, name string) []string {
	if len(blames) == 0 {
		return nil
	}
	return []string{"CASE " + strings.Join(blames, " ") + " END AS " + name}
}

// fault counts the rows that blame one column.
type fault struct {
	at, rows int64
	file     string
}

func (s *scan) faults(ctx context.Context, parquet, blamed string) (found []fault, _ error) {
	counts, err := s.db.QueryContext(ctx, fmt.Sprintf("SELECT %s.at, count(*), min(%[1]s.file) FROM %s WHERE %[1]s IS NOT NULL GROUP BY 1 ORDER BY 1",
		blamed, duck.Call("read_parquet", []string{parquet}, nil)))
	if err != nil {
		return nil, err
	}
	defer counts.Close()
	for counts.Next() {
		var f fault
		if err := counts.Scan(&f.at, &f.rows, &f.file); err != nil {
			return nil, err
		}
		found = append(found, f)
	}
	return found, counts.Err()
}

// judgeMisfits does what the option mode says, but never in silence. It returns the condition for the rows to keep.
func (s *scan) judgeMisfits(ctx context.Context, rows table, parquet string) (kept dbsql.Expr, _ error) {
	faults, err := s.faults(ctx, parquet, misfitColumn)
	var total int64
	for _, f := range faults {
		c := rows.columns[f.at]
		what := fmt.Sprintf("column %s holds a value that is no %s, in %d of the rows, starting in %s", c.Name, c.Type, f.rows, f.file)
		const fix = "correct the data or the type in read.schema; for dates, set the option dateFormat or timestampFormat"
		total += f.rows
		s.Metrics["malformed_rows"] = total
		switch mode := strings.ToUpper(s.wanted.Options["mode"]); {
		case mode == "FAILFAST" || s.Format == "parquet" || len(s.Schema)+len(s.hints) == 0:
			return nil, s.errorf("value-malformed", "%s", what).Fixf(fix)
		case mode == "DROPMALFORMED":
			kept = dbsql.IsNull(dbsql.Col(misfitColumn))
			s.Notes.Warnf(s.pos, "value-malformed", "%s: those rows are dropped", what).Fixf(fix)
		default:
			s.Notes.Warnf(s.pos, "value-malformed", "%s: it is read as NULL", what).Fixf(fix + "; the option mode: FAILFAST stops the load instead")
		}
	}
	return kept, err
}

// judgeRoundings lets a decimal round as in Spark, with a warning, unless the table is declared.
func (s *scan) judgeRoundings(ctx context.Context, rows table, parquet string) error {
	faults, err := s.faults(ctx, parquet, roundedColumn)
	for _, f := range faults {
		c := rows.columns[f.at]
		what := fmt.Sprintf("column %s is read as %s, which rounds %d of its values, starting in %s", c.Name, c.Type, f.rows, f.file)
		const fix = "read it with more decimals; if it should be rounded, do that with transform.cast"
		if s.Declared && dbsql.FieldIndex(s.Landed, c.Name) >= 0 {
			return s.errorf("value-rounded", "%s", what).Fixf(fix)
		}
		s.Notes.Warnf(s.pos, "value-rounded", "%s", what).Fixf(fix)
	}
	return err
}
