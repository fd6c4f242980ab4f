package local

import "testing"

// A large table is counted in another way. With a WHERE it is not, which gives the answer to compare with.
func TestDistinctCountsOfALargeTable(t *testing.T) {
	e := openWith(t, `CREATE TABLE t AS SELECT id - 100000 AS dense, xxhash64(id % 150000) AS sparse, CAST(id % 256 - 128 AS TINYINT) AS tiny,
		CAST(nullif(id % 7, 3) AS INT) AS gaps, CAST(NULL AS INT) AS blank FROM range(200000)`,
		"INSERT INTO t (dense, sparse) VALUES (9223372036854775807, -9223372036854775808), (-9223372036854775808, -9223372036854775808)")
	const counts = "SELECT count(DISTINCT dense), count(DISTINCT sparse), count(DISTINCT tiny), count(DISTINCT gaps) FROM t"
	wantRows(t, e, counts, "200002,150001,256,6")
	wantRows(t, e, counts+" WHERE dense IS NOT NULL", "200002,150001,256,6")
	wantRows(t, e, "SELECT count(DISTINCT blank) AS n, n + 1, count(DISTINCT gaps) FILTER (WHERE gaps > 4) FROM t HAVING n = 0 ORDER BY 1", "0,1,2")
	wantRows(t, e, "SELECT count(DISTINCT gaps) FROM t GROUP BY gaps < 2 ORDER BY 1", "0 2 4")
	run(t, e, "DELETE FROM t WHERE dense > -99990")
	wantRows(t, e, counts, "12,12,11,6")
	run(t, e, "DELETE FROM t")
	wantRows(t, e, counts, "0,0,0,0")
}

func TestInWithinAnAggregateOfALargeTable(t *testing.T) {
	e := openWith(t, "CREATE TABLE t (s STRING, c CHAR(3))", "INSERT INTO t VALUES ('a', 'a'), ('A', 'b'), ('', ''), (NULL, NULL), ('a ', 'c')",
		"INSERT INTO t SELECT NULL, NULL FROM range(200000)")
	wantRows(t, e, `SELECT count_if(s IN ('a', '')), count_if(s NOT IN ('a', '')), count(s IN ('a')), count_if(s NOT IN ('a', NULL)), count_if(c IN ('a', 'b ')) FROM t`, "2,2,4,0,2")
}
