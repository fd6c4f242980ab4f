package write

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/model"
)

// hazard is a query for the keys that would make a write go wrong. problem is told how many there are, and of one.
type hazard struct {
	keys    *dbsql.Query
	problem func(keys string) *diag.Diagnostic
}

// Check refuses a batch or a table for which the write would go wrong, in at most one statement.
// hide says which columns' values no message may show. Without Stored, the table is taken to be still absent.
func (l *Load) Check(ctx context.Context, q engine.Querier, hide func(column string) bool) error {
	if err := l.Validate(); err != nil || !l.Mode.Keyed() {
		return err
	}
	hazards := l.hazards()
	if len(hazards) == 0 {
		return nil
	}
	counts := make([]*dbsql.Query, len(hazards))
	for i, h := range hazards {
		counts[i] = dbsql.SelectFrom(named(source, h.keys), nil, dbsql.As(dbsql.Integer(int64(i)), "hazard"), dbsql.As(dbsql.CountAll(), "keys"), dbsql.As(dbsql.Fn("min", l.keyText(hide)), "example"))
	}
	query := unionAll(counts[0], counts[1:]...)
	query.OrderBy = []dbsql.SortKey{{X: plain("hazard")}}
	found, err := engine.Fetch(ctx, q, query)
	if err != nil {
		return err
	}
	for i, row := range found.Rows {
		switch count, example := row[1].Text, row[2].Text; count {
		case "0":
		case "1":
			return hazards[i].problem("the key " + example)
		default:
			return hazards[i].problem(fmt.Sprintf("%s keys, such as %s", count, example))
		}
	}
	return nil
}

// keyText spells a key as (id = 4, email = hidden).
func (l *Load) keyText(hide func(string) bool) dbsql.Expr {
	parts := each(l.Keys, func(key string) dbsql.Expr {
		if hide(key) {
			return dbsql.Text(key + " = hidden")
		}
		return dbsql.Fn("concat", dbsql.Text(key+" = "), dbsql.Fn("coalesce", text(plain(key)), dbsql.Text("NULL")))
	})
	return dbsql.Fn("concat", dbsql.Text("("), dbsql.Fn("concat_ws", append([]dbsql.Expr{dbsql.Text(", ")}, parts...)...), dbsql.Text(")"))
}

func (l *Load) hazards() (all []hazard) {
	if !l.Known.UniqueKeys {
		all = append(all, l.repeatsInBatch())
	}
	if len(l.Stored) == 0 {
		return all
	}
	if l.Mode == model.HashDiff && !l.KeepVersions {
		all = append(all, l.repeatsInTable(l.table(), l.mayRepeat(), "keep one row for each key, or keep every version with extensions.databricks.hash_diff: insert"))
	}
	if l.Mode == model.Historical {
		// A history is long, and only the batch's keys can go wrong.
		touched := &dbsql.Join{Kind: "SEMI", L: l.table(), R: named(source, l.typed()), On: l.sameKey()}
		all = append(all, l.repeatsInTable(touched, current(), "set is_current to false on all but one row of each key, or correct merge_keys"))
	}
	if l.Mode == model.Historical && l.Late == "reject" && l.Sequence != "" {
		all = append(all, l.lateRows())
	}
	if l.Mode == model.Historical && l.Complete && !l.Known.HasRows {
		all = append(all, l.emptyBatch(current()))
	}
	if l.Mode == model.Snapshot && !l.Known.HasRows {
		all = append(all, l.emptyBatch(active()))
	}
	return all
}

// mayRepeat spares grouping the whole table where a count, which is cheap for one integer, shows that no key repeats.
func (l *Load) mayRepeat() dbsql.Expr {
	if len(l.Keys) > 1 || !l.typeOf(l.Keys[0]).IsInteger() {
		return nil
	}
	const rows, keys = "lakepact_rows", "lakepact_keys"
	counts := dbsql.SelectFrom(dbsql.From(l.Table), nil, dbsql.As(dbsql.CountAll(), rows), dbsql.As(dbsql.CountDistinct(plain(l.Keys[0])), keys))
	return &dbsql.Subquery{Query: dbsql.SelectFrom(named("lakepact_counts", counts), nil, dbsql.Op(plain(rows), ">", plain(keys)))}
}

func (l *Load) repeated(from dbsql.Relation, where dbsql.Expr) *dbsql.Query {
	keys := each(l.Keys, plain)
	return &dbsql.Query{Body: &dbsql.Select{Items: keys, From: from, Where: where, GroupBy: slices.Clone(keys), Having: dbsql.Op(dbsql.CountAll(), ">", dbsql.Integer(1))}}
}

func (l *Load) repeatsInBatch() hazard {
	return hazard{l.repeated(named(source, l.typed()), nil), func(keys string) *diag.Diagnostic {
		return diag.Errorf(l.Pos, "keys-repeated", "the batch has several rows for %s", keys).
			Fixf("say which row wins with transform.deduplicate, or add to the key %s", strings.Join(l.Keys, ", "))
	}}
}

func (l *Load) repeatsInTable(rows dbsql.Relation, where dbsql.Expr, fix string) hazard {
	return hazard{l.repeated(rows, where), func(keys string) *diag.Diagnostic {
		return diag.Errorf(l.Pos, "table-repeats-keys", "%s has several current rows for %s", l.Table, keys).Fixf("%s", fix)
	}}
}

func (l *Load) lateRows() hazard {
	late := &dbsql.Join{Kind: "SEMI", L: l.versions(), R: l.table(), On: dbsql.And(l.sameKey(), current(), l.closes(), l.late())}
	return hazard{dbsql.SelectFrom(late, nil, each(l.Keys, fresh)...), func(keys string) *diag.Diagnostic {
		return diag.Errorf(l.Pos, "late-rows", "the batch has a change whose %s is not above the current version's for %s", l.Sequence, keys).
			Fixf("correct the source, or set scd2_late_arriving_policy to ignore or apply")
	}}
}

func (l *Load) emptyBatch(live dbsql.Expr) hazard {
	rows := &dbsql.Subquery{Query: dbsql.SelectFrom(l.Batch, nil, dbsql.CountAll())}
	return hazard{dbsql.SelectFrom(l.table(), dbsql.And(live, dbsql.Op(rows, "=", dbsql.Integer(0))), each(l.Keys, old)...), func(keys string) *diag.Diagnostic {
		return diag.Errorf(l.Pos, "snapshot-empty", "the snapshot has no rows, so all of %s would be marked as deleted: %s", l.Table, keys).
			Fixf("check the source; if it really is empty, mark the rows with an UPDATE")
	}}
}
