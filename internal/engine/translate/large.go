package translate

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/dbsql"
)

// Faster spellings of the aggregates that checks put to a whole table. SQL that is exported has no large
// table, and so stays right for the older DuckDB of other tools.

// mostRescans bounds the statement, as each rescan repeats the table's SQL.
const mostRescans = 4

// countDistinctByBits takes each item that is count(DISTINCT an integer column) of a large table out of the scan. It is
// counted as bits in words of 64 instead, so that keys which lie close together need a 64th of the hash table.
func (b *block) countDistinctByBits(from relation) {
	if !b.large || b.Where != nil || len(b.GroupBy) > 0 || b.GroupByAll {
		return
	}
	rescans := 0
	for i, it := range b.items {
		at := slices.IndexFunc(from.columns, func(c column) bool { return c.Type.IsInteger() && it.SQL == "count(DISTINCT "+c.SQL+")" })
		if at >= 0 && rescans < mostRescans {
			rescans++
			words := fmt.Sprintf("SELECT bit_or(CAST(1 AS UBIGINT) << CAST(%[1]s & 63 AS UBIGINT)) AS word FROM %[2]s GROUP BY CAST(%[1]s AS BIGINT) >> 6", from.columns[at].SQL, from.sql)
			b.items[i].SQL = "(SELECT " + as("coalesce(sum(bit_count(word)), 0)", tBigInt) + " FROM (" + words + "))"
		}
	}
}

// mostListed is where a search of the list stops being as fast as DuckDB's own IN.
const mostListed = 16

// amongTexts is IN as a function, which DuckDB evaluates once for each entry of a Parquet column's dictionary.
// It is for aggregates only, as in a WHERE it would keep the scan from skipping rows.
func (s *scope) amongTexts(x *dbsql.In, values []val) (_ val, ok bool) {
	notText := func(item dbsql.Expr) bool {
		literal, ok := item.(*dbsql.Literal)
		return !ok || literal.Kind != dbsql.String
	}
	subject := values[0]
	if !s.large || !s.aggregating || subject.Type.Kind != dbsql.String || !atom().MatchString(subject.SQL) || len(x.List) > mostListed || slices.ContainsFunc(x.List, notText) {
		return val{}, false
	}
	return typed(tBool, unlessNull(subject.SQL, func(name string) string {
		return "list_position([" + commas(sqlOf(values[1:])) + "], " + name + ") IS NOT NULL"
	})), true
}
