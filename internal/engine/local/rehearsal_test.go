package local

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/model"
)

func rehearse(tb testing.TB, live model.State) *Engine {
	tb.Helper()
	e, err := Rehearsal(tb.Context(), live)
	return closedAtEnd(tb, e, err)
}

func TestRehearsalHasTheDefinitionsAndNoRows(t *testing.T) {
	t.Parallel()
	source := openWith(t, "CREATE TABLE t (id INT NOT NULL, n INT)", "INSERT INTO t VALUES (1, 1)", "ALTER TABLE t ADD CONSTRAINT positive CHECK (n > 0)",
		"CREATE VIEW v AS SELECT id FROM t", "GRANT SELECT ON t TO `a`")
	live := inspect(t, source)
	e := rehearse(t, live)
	if diff := cmp.Diff(live, inspect(t, e)); diff != "" {
		t.Errorf("the definitions differ (-live +rehearsal):\n%s", diff)
	}
	wantRows(t, e, "SELECT count(*) FROM t JOIN v USING (id)", "0")
	run(t, e, "ALTER TABLE t ADD COLUMNS (more INT)", "UPDATE t SET more = 1", "ALTER TABLE t ALTER COLUMN more SET NOT NULL", "REVOKE SELECT ON t FROM `a`")
	if parts, _ := stored(t, e); parts != 0 {
		t.Errorf("%d parts were made before any row was written", parts)
	}
	wantRefusal(t, e, "ALTER TABLE t DROP COLUMN id", "DELTA_UNSUPPORTED_DROP_COLUMN", "column mapping")
	wantRefusal(t, e, "INSERT INTO t VALUES (1, 0, 1)", "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES", "positive")
	run(t, e, "INSERT INTO t VALUES (1, 2, 3)", "CREATE TABLE backup SHALLOW CLONE t", "DROP TABLE t", "UNDROP TABLE t")
	wantRows(t, e, "SELECT * FROM backup", "1,2,3")
	wantRefusal(t, e, "UNDROP TABLE earlier", engine.Unsupported, "rehearsal")
	for _, past := range []string{"RESTORE t TO VERSION AS OF 1", "DESCRIBE HISTORY t", "SELECT * FROM read_files('/a.csv')"} {
		wantRefusal(t, e, past, engine.BeyondRehearsal, "rehearsal")
	}
	if diff := cmp.Diff(inspect(t, source), live); diff != "" {
		t.Errorf("the rehearsal changed what it was given:\n%s", diff)
	}
}

func TestRehearsalLeavesAloneWhatItCannotRun(t *testing.T) {
	t.Parallel()
	name := func(object string) dbsql.Name { return dbsql.Name{Object: object}.In(defaultSchema) }
	id := model.Column{Field: dbsql.Field{Name: "id", Type: dbsql.Of(dbsql.Int)}}
	exotic := model.Column{Field: dbsql.Field{Name: "x", Type: id.Type}, Default: "exotic()", Mask: &model.Binding{Function: name("python")}}
	live := model.State{}
	for _, o := range []*model.Object{
		{Kind: dbsql.Schema, Name: defaultSchema},
		{Kind: dbsql.Table, Name: name("t"), Columns: []model.Column{id, exotic}, Constraints: []model.Constraint{{Kind: dbsql.Check, Name: "c", Check: "x ~~ !"}}},
		{Kind: dbsql.View, Name: name("v"), Columns: []model.Column{id}, Body: "SELECT id FROM elsewhere.s.t PIVOT (…)"},
		{Kind: dbsql.Table, Name: name("stream"), Foreign: "streaming table"},
		{Kind: dbsql.Function, Name: name("python"), Foreign: "Python function"},
	} {
		live.Put(o)
	}
	e := rehearse(t, live)
	run(t, e, "ALTER TABLE t ADD COLUMNS (n INT)", "ALTER TABLE t ADD CONSTRAINT positive CHECK (n > 0)", "ALTER TABLE t SET TBLPROPERTIES ('k' = 'v')",
		"CREATE VIEW w AS SELECT x FROM t JOIN v USING (id)", "GRANT SELECT ON stream TO `a`")
	wantRefusal(t, e, "CREATE VIEW y AS SELECT * FROM stream", engine.Unsupported, "streaming table")
	wantRefusal(t, e, "CREATE VIEW y AS SELECT python(1) AS n", engine.Unsupported, "Python function")
	wantRefusal(t, e, "CREATE VIEW y AS SELECT * FROM system.billing.usage", engine.Unsupported, "system.billing.usage")
}

// BenchmarkThousandTables compares the ways to get at 1,000 definitions of 20 columns.
func BenchmarkThousandTables(b *testing.B) {
	columns := "id BIGINT NOT NULL"
	for i := range 19 {
		columns += fmt.Sprintf(", c%d STRING COMMENT 'Column %[1]d'", i)
	}
	e := openWith(b)
	b.Run("create", func(b *testing.B) {
		for b.Loop() {
			for i := range 1000 {
				run(b, e, fmt.Sprintf("CREATE OR REPLACE TABLE t%d (%s)", i, columns))
			}
		}
	})
	live := inspect(b, e)
	b.Run("inspect", func(b *testing.B) {
		for b.Loop() {
			inspect(b, e)
		}
	})
	b.Run("information_schema", func(b *testing.B) {
		for b.Loop() {
			run(b, e, "SELECT count(*) FROM information_schema.columns")
		}
	})
	b.Run("rehearsal", func(b *testing.B) {
		for b.Loop() {
			_ = rehearse(b, live).Close()
		}
	})
	b.Run("rehearse_creates", func(b *testing.B) {
		for b.Loop() {
			scratch := rehearse(b, live)
			for i := range 1000 {
				run(b, scratch, fmt.Sprintf("CREATE TABLE new%d (%s)", i, columns))
			}
		}
	})
	b.Run("rehearse_alters", func(b *testing.B) {
		for b.Loop() {
			scratch := rehearse(b, live)
			for i := range 1000 {
				run(b, scratch, fmt.Sprintf("ALTER TABLE t%d ADD COLUMNS (n INT)", i))
			}
		}
	})
	_ = e.Close()
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			_ = open(b, e.opts).Close()
		}
	})
}
