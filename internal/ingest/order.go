package ingest

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/model"
)

// typed returns a column that holds text as its declared type, by which rows are then compared. It is nil for any other.
func (r *run) typed(column dbsql.Field) dbsql.Expr {
	if r.Declared == nil || r.live == nil || !column.Type.Contains(dbsql.String) {
		return nil
	}
	if stored := r.live.Column(column.Name); stored != nil && !stored.Type.IsText() {
		if value, ok := r.toStored(column, stored.Type); ok {
			return value
		}
	}
	return nil
}

// warnOfTextOrder names the text by which the load decides which rows are newer. The rows that lose are never staged,
// so their values cannot tell whether the order was right.
func (r *run) warnOfTextOrder() {
	warn := func(code, what string, path ...string) {
		if r.last && r.ordersAsText(path) {
			r.warnf(code, "%s %s is ordered as text, in which 10 comes before 9, so newer rows may be passed over", what, dbsql.Path(path)).
				Fixf("give it its type with transform.cast, and load it into a new table if this one has it as text; if the order of text is right, cast it to STRING")
		}
	}
	for _, column := range r.Watermark {
		warn("watermark-text", "the watermark's column", column)
	}
	if r.Write.Late == "ignore" || r.Write.Late == "reject" {
		warn("order-text", "scd2_sequence_by's column", r.Write.Sequence)
	}
	if step := r.Prepare.Deduplicate; step != nil {
		for _, key := range step.OrderBy {
			if column, ok := key.X.(*dbsql.Column); ok {
				warn("order-text", "transform.deduplicate's column", column.Path...)
			}
		}
	}
}

// ordersAsText is true of text that the contract does not itself cast to text.
func (r *run) ordersAsText(path dbsql.Path) bool {
	t := dbsql.StructOf(r.columns...)
	for _, name := range path {
		at := dbsql.FieldIndex(t.Fields, name)
		if at < 0 {
			return false
		}
		t = t.Fields[at].Type
	}
	return t.IsText() && !slices.ContainsFunc(r.Prepare.Cast, func(c model.Retype) bool { return strings.EqualFold(c.Column.Name, path[0]) })
}
