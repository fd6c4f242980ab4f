package write

import (
	"slices"

	"github.com/lakepact/lakepact/internal/dbsql"
)

const (
	// deletes marks a row of the batch that ends its key.
	deletes = "lakepact_deletes"
	// succeeds marks the second copy of a changed row. It matches nothing, and so is inserted, while the first closes the old version.
	succeeds = "lakepact_succeeds"
)

// current counts NULL as true, as in the rows that a table held before it kept history.
func current() dbsql.Expr { return dbsql.Fn("coalesce", old(isCurrent), dbsql.Bool(true)) }

func (l *Load) historical() dbsql.Statement {
	technical := []string{rowHash, validFrom, deletes}
	items := each(append(l.data(), technical...), fresh)
	changes := dbsql.And(l.differs(), l.inTime())
	successors := &dbsql.Join{Kind: "SEMI", L: l.versions(), R: l.table(), On: dbsql.And(l.sameKey(), current(), dbsql.Not(fresh(deletes)), changes)}
	rows := unionAll(
		dbsql.SelectFrom(l.revived(), nil, append(slices.Clip(items), dbsql.As(dbsql.Bool(false), succeeds))...),
		dbsql.SelectFrom(successors, nil, append(items, dbsql.Bool(true))...),
	)
	deleted := dbsql.Text("DELETE")
	merge := &dbsql.Merge{
		Table: l.table(), Source: l.sparing(rows, append(technical, succeeds)...),
		On: dbsql.And(l.sameKey(), current(), dbsql.Not(dbsql.Op(fresh(succeeds), "<=>", dbsql.Bool(true)))),
		Clauses: []dbsql.MergeClause{
			{When: dbsql.Matched, And: dbsql.And(l.notSpared(), l.closes(), l.inTime()), Set: closed(fresh(validFrom), dbsql.If(fresh(deletes), deleted, l.changeList()))},
			{When: dbsql.Matched, And: dbsql.IsNull(old(isCurrent)), Set: []dbsql.Assignment{set(isCurrent, dbsql.Bool(true))}},
			{When: dbsql.NotMatched, And: dbsql.And(l.notSpared(), dbsql.Not(fresh(deletes))), Set: copied(append(l.data(), rowHash, validFrom), set(isCurrent, dbsql.Bool(true)))},
		},
	}
	if l.Complete {
		merge.Clauses = append(merge.Clauses, dbsql.MergeClause{When: dbsql.NotMatchedBySource, And: current(), Set: closed(l.now(), deleted)})
	}
	return merge
}

// versions is the batch with each row's hash and start, and whether it is a delete.
func (l *Load) versions() dbsql.Relation {
	start, ends := l.now(), dbsql.Bool(false)
	if l.EffectiveFrom != "" {
		start = dbsql.Fn("coalesce", dbsql.CastTo(plain(l.EffectiveFrom), dbsql.Of(dbsql.Timestamp)), start)
	}
	if l.Deletes != nil {
		ends = dbsql.Fn("coalesce", l.Deletes, ends)
	}
	return named(source, l.withHash(dbsql.As(start, validFrom), dbsql.As(ends, deletes)))
}

// revived is versions, in which a key that comes back with its old start begins now. A whole snapshot closed
// it by the clock, so the two versions would overlap.
func (l *Load) revived() dbsql.Relation {
	if !l.Complete || l.EffectiveFrom == "" {
		return l.versions()
	}
	ended := named(target, &dbsql.Query{Body: &dbsql.Select{
		Items: append(each(l.Keys, old), dbsql.As(dbsql.Fn("max", old(validTo)), validTo)), From: l.table(),
		GroupBy: each(l.Keys, old), Having: dbsql.Op(dbsql.Fn("count_if", current()), "=", dbsql.Integer(0)),
	}})
	start := dbsql.If(dbsql.Op(fresh(validFrom), "<", old(validTo)), dbsql.Fn("greatest", l.now(), old(validTo)), fresh(validFrom))
	items := append(each(append(l.data(), rowHash, deletes), fresh), dbsql.As(start, validFrom))
	return named(source, dbsql.SelectFrom(&dbsql.Join{Kind: "LEFT", L: l.versions(), R: ended, On: l.sameKey()}, nil, items...))
}

// closed never ends a version before its own start, as a late successor would.
func closed(at, changed dbsql.Expr) []dbsql.Assignment {
	return []dbsql.Assignment{set(validTo, dbsql.Fn("greatest", old(validFrom), at)), set(isCurrent, dbsql.Bool(false)), set(changedColumns, changed)}
}

func (l *Load) closes() dbsql.Expr { return dbsql.Or(fresh(deletes), l.differs()) }

// differs asks the values too: a hash also changes when the hashed columns do, and that is no history.
func (l *Load) differs() dbsql.Expr {
	if len(l.hashed()) == 0 {
		return dbsql.Bool(false)
	}
	return dbsql.And(dbsql.Not(l.sameHash()), dbsql.Not(dbsql.And(each(l.hashed(), l.sameValue)...)))
}

// sameValue compares as text what Spark cannot compare itself.
func (l *Load) sameValue(column string) dbsql.Expr {
	if t := l.typeOf(column); t.Contains(dbsql.Map) || t.Contains(dbsql.Variant) {
		return dbsql.Op(text(old(column)), "<=>", text(fresh(column)))
	}
	return same(column)
}

// changeList names the columns that differ, hashed or not.
func (l *Load) changeList() dbsql.Expr {
	names := each(without(l.data(), l.Keys), func(column string) dbsql.Expr {
		return dbsql.If(dbsql.Not(l.sameValue(column)), dbsql.Text(column), nil)
	})
	return dbsql.Fn("concat_ws", append([]dbsql.Expr{dbsql.Text(",")}, names...)...)
}

// late is true where the current version has a sequence value, and the batch's is NULL or no greater.
func (l *Load) late() dbsql.Expr {
	newer := dbsql.Fn("coalesce", dbsql.Op(fresh(l.Sequence), ">", old(l.Sequence)), dbsql.Bool(false))
	return dbsql.And(dbsql.IsNotNull(old(l.Sequence)), dbsql.Not(newer))
}

// inTime is nil where late rows count like any other.
func (l *Load) inTime() dbsql.Expr {
	if l.Sequence == "" || l.Late != "ignore" && l.Late != "reject" {
		return nil
	}
	return dbsql.Not(l.late())
}
