package prepare

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/lists"
	"github.com/lakepact/lakepact/internal/model"
)

// deduplicate keeps each key's first row. Of rows that tie, it keeps the least by the other columns from left to
// right, NULL last, so that every engine and every rerun keeps the same one. Rows that the audit will reject for
// a NULL in their key are nobody's repeats, and all stay.
func (r *rows) deduplicate(step *model.Deduplicate) error {
	if step == nil {
		return nil
	}
	const name = "transform.deduplicate"
	window := &dbsql.Window{OrderBy: slices.Clone(step.OrderBy)}
	decided, own := map[int]bool{}, len(r.columns)
	var keyless []dbsql.Expr
	for _, key := range step.Keys {
		c, err := r.find(name, key)
		if err != nil {
			return err
		}
		window.PartitionBy, decided[r.index(c.Name)] = append(window.PartitionBy, cmp.Or(r.typed(dbsql.Path{c.Name}), sortable(c))), true
		if lists.ContainsFold(r.load.Required, c.Name) {
			keyless = append(keyless, dbsql.IsNull(dbsql.Col(c.Name)))
		}
	}
	for i, key := range step.OrderBy {
		if err := r.check(name, key.X, step.Pos); err != nil {
			return err
		}
		c, isColumn := key.X.(*dbsql.Column)
		if isColumn {
			window.OrderBy[i].X = cmp.Or(r.typed(c.Path), key.X)
		}
		if isColumn && len(c.Path) == 1 {
			at := r.index(c.Path[0])
			if decided[at] = true; at >= 0 && (r.columns[at].Type.Contains(dbsql.Map) || r.columns[at].Type.Contains(dbsql.Variant)) {
				return diag.Errorf(step.Pos, "wrong-column-type", "%s orders by %s, and values of type %s have no order", name, c.Path, r.columns[at].Type)
			}
		}
	}
	for i, c := range r.columns[:own] {
		if !decided[i] && c.Type.Kind != dbsql.Void {
			window.OrderBy = append(window.OrderBy, dbsql.SortKey{X: sortable(c), Nulls: "LAST"})
		}
	}
	rank := r.helper("__rank", &dbsql.Call{Name: dbsql.Name{Object: "row_number"}, Over: window}, dbsql.Of(dbsql.Int))
	r.restrict(dbsql.Or(dbsql.Op(rank, "=", dbsql.Integer(1)), dbsql.Or(keyless...)))
	r.columns = r.columns[:own]
	return nil
}

// typed returns the value at a path as the table will compare it, or nil where that is as it is.
func (r *rows) typed(path dbsql.Path) dbsql.Expr {
	at := r.index(path[0])
	if r.load.Typed == nil || at < 0 || len(path) == 1 && r.columns[at].Type.IsNested() {
		return nil
	}
	x := r.load.Typed(r.columns[at].Field)
	if x == nil {
		return nil
	}
	for _, name := range path[1:] {
		x = &dbsql.Member{X: x, Name: name}
	}
	// DuckDB takes nothing that can fail as the key of a window.
	return r.helper("__typed", x, dbsql.Type{})
}

// helper appends a column under a name that no other has.
func (r *rows) helper(name string, value dbsql.Expr, t dbsql.Type) dbsql.Expr {
	for r.index(name) >= 0 {
		name += "_"
	}
	r.set(name, value, t)
	return dbsql.Col(name)
}

// sortable returns a value that sorts. Maps and variants do not, and JSON tells apart what their text would not.
func sortable(c column) dbsql.Expr {
	if c.Type.IsNested() || c.Type.Kind == dbsql.Variant {
		return dbsql.Fn("to_json", dbsql.Col(c.Name))
	}
	return dbsql.Col(c.Name)
}
