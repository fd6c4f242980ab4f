package ingest_test

import (
	"context"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/engine/local"
)

func TestNullsInAWatermarkAreLoadedOnce(t *testing.T) {
	for _, rows := range []string{"(1, 1), (2, NULL)", "(1, NULL), (2, CAST(NULL AS INT))"} {
		t.Run(rows, func(t *testing.T) {
			s := newSite(t)
			s.loads(from("day, n", rows), "watermark_columns: [day, n]")
			s.loads(from("day, n", rows+", (3, 1)"), "watermark_columns: [day, n]")
			s.gives("SELECT day FROM main.s.t ORDER BY day", "1 2 3")
		})
	}
}

func TestIncrementalSourceWithoutAWatermarkWarns(t *testing.T) {
	s := newSite(t)
	s.contract("source: {type: sqlite, url: 'jdbc:sqlite:a.db', table: t, incremental: {watermark_column: id, initial_value: 0}}")
	s.validationSays("watermark-unstored")
}

// abroad answers as a warehouse in another time zone does.
type abroad struct{ *local.Engine }

func (a abroad) Run(ctx context.Context, sql string, out engine.Sink) error {
	return a.Engine.Run(ctx, strings.ReplaceAll(sql, "current_timezone()", "'Europe/Oslo'"), out)
}

func TestAnotherTimeZone(t *testing.T) {
	s := newSite(t)
	rows := from("id, ts", "(1, TIMESTAMP'2026-01-02 03:04:05.123456')")
	s.contract(rows, "watermark_columns: [ts]")
	if _, err := s.runOn(t.Context(), abroad{s.db}); err == nil || !strings.Contains(err.Error(), "Europe/Oslo") {
		t.Fatalf("got %v", err)
	}
	s.contract(rows, "mode: historical", "merge_keys: [id]")
	result, err := s.runOn(t.Context(), abroad{s.db})
	if err != nil {
		t.Fatal(err)
	}
	s.warned(result, "time-zone")
}

func TestDroppedTableForgetsItsWindowsAndKeys(t *testing.T) {
	s := newSite(t)
	const windows = "execution: {window: {column: ts, start: '2026-01-01', end: '2026-01-03', every: 1 day}}"
	s.refuses("id_not_null", from("id, ts", "(1, '2026-01-01'), (NULL, '2026-01-02')"), windows, "quality_rules: {not_null: [id]}")
	s.sql("DROP TABLE main.s.t")
	s.loads(from("id, ts", "(1, '2026-01-01'), (2, '2026-01-02')"), windows)
	s.gives("SELECT id FROM main.s.t ORDER BY id", "1 2")

	s.loads(from("id", "(3)"), "idempotency_key: k", "idempotency_policy: skip_if_success")
	s.sql("DROP TABLE main.s.t")
	s.loads()
	s.holds("3")
}

func filesIn(folder string) string {
	return "source: {type: incremental_files, path: " + folder + ", format: csv, options: {header: true}}"
}

func TestAdoptionCoversEveryStep(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE main.s.t AS SELECT * FROM VALUES ('1'), ('2') AS v(id)")
	s.write("north/a.csv", "id\n1\n")
	s.write("south/a.csv", "id\n2\n")
	s.contract(filesIn("north"))
	s.laterStep(filesIn("south"))
	loader, build := s.open(s.db)
	if _, _, err := loader.AdoptFiles(t.Context(), build); err != nil {
		t.Fatal(err)
	}
	s.loads(filesIn("south"))
	s.holds("1 2")
}

func TestRefreshTakesAChangedFileAsItIs(t *testing.T) {
	s := newSite(t)
	s.contract(filesIn("in"), "mode: upsert", "merge_keys: [id]")
	for _, text := range []string{"id\n1\n", "id\n1\n2\n"} {
		s.write("in/a.csv", text)
		s.loads()
		s.opts.FullRefresh = true
	}
	s.opts.FullRefresh = false
	if warnings := s.loads().Warnings; len(warnings) > 0 {
		t.Fatal(warnings)
	}
	s.holds("1 2")
}

func TestAFileWrittenAgainAtItsSizeWarns(t *testing.T) {
	s := newSite(t)
	s.write("in/a.csv", "id\n1\n")
	s.loads(filesIn("in"))
	s.write("in/a.csv", "id\n2\n")
	s.warned(s.loads(), "file-changed")
	s.holds("1")
}

func TestWindowsThatWouldRepeatRows(t *testing.T) {
	s := newSite(t)
	rows := from("ts", "('2026-01-01')")
	s.refuses("windows-open", rows, "execution: {catchup: {enabled: true, column: ts, start: '2026-01-01', every: 99 weeks}}", "idempotency_key: k", "idempotency_policy: skip_if_success")
	s.contract(rows, "execution: {window: {column: ts, windows: [{start: '2026-01-01', end: '2026-01-03', label: a}, {start: '2026-01-02', end: '2026-01-04', label: a}]}}")
	s.validationSays("windows-overlap")
	s.validationSays("duplicate-item")
}
