package write

import (
	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/lists"
)

const spared = "lakepact_spared"

// sparing adds to rows one for each key of Spared that the batch lacks. It matches the table's
// row, so that no clause takes that for absent. rows selects the data columns, and then more.
func (l *Load) sparing(rows *dbsql.Query, more ...string) dbsql.Relation {
	if l.Spared == nil {
		return named(source, rows)
	}
	columns := append(l.data(), more...)
	keys := named(target, &dbsql.Query{Body: &dbsql.Select{Distinct: true, Items: each(l.Keys, l.asStored), From: l.Spared}})
	absent := &dbsql.Join{Kind: "ANTI", L: keys, R: named(source, l.typed()), On: l.sameKey()}
	keyOrNull := func(column string) dbsql.Expr {
		if lists.ContainsFold(l.Keys, column) {
			return old(column)
		}
		return dbsql.Null()
	}
	return named(source, unionAll(
		dbsql.SelectFrom(named(source, rows), nil, append(each(columns, plain), dbsql.As(dbsql.Bool(false), spared))...),
		dbsql.SelectFrom(absent, nil, append(each(columns, keyOrNull), dbsql.Bool(true))...),
	))
}

// notSpared is true for the batch's own rows among those of sparing, and nil where there are no others.
func (l *Load) notSpared() dbsql.Expr {
	if l.Spared == nil {
		return nil
	}
	return dbsql.Not(fresh(spared))
}
