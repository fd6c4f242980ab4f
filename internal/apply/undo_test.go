package apply_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/apply"
	"github.com/lakepact/lakepact/internal/history"
	"github.com/lakepact/lakepact/internal/lists"
)

func TestUndoRefusesToLoseLaterWrites(t *testing.T) {
	for name, c := range map[string]struct{ before, after, later, want string }{
		"a rewrite":                   {ints, rewritten, "INSERT INTO $s.t VALUES (2, 'x')", ""},
		"a dropped column":            {ints, narrowed, "DELETE FROM $s.t", ""},
		"a new column, filled since":  {ints + mapping, extended, "UPDATE $s.t SET note = 'x'", ""},
		"a new column, still empty":   {ints + mapping, extended, "INSERT INTO $s.t VALUES (2, 20, NULL)", "t (id int, n int): 1 | 10; 2 | 20"},
		"a comment":                   {ints, ints + " COMMENT 'a'", "INSERT INTO $s.t VALUES (2, 20)", "t (id int, n int): 1 | 10; 2 | 20"},
		"a rewrite, compacted since":  {ints, rewritten, "OPTIMIZE $s.t", "t (id int, n int): 1 | 10"},
		"a rewrite, replaced by hand": {ints, rewritten, "CREATE OR REPLACE TABLE $s.t USING DELTA AS SELECT 2 AS id", ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := withRow(t, c.before)
			b.Apply(c.after)
			b.Exec(c.later)
			if c.want == "" {
				b.wantError(b.undoError(""), "undo-would-lose-rows", "$s.t was written to after the run")
				return
			}
			b.Undo()
			b.wantTable(c.want)
		})
	}
}

func TestUndoFindsAWriteBehindManyCommits(t *testing.T) {
	b := withRow(t, ints)
	b.Apply(narrowed)
	b.Exec("INSERT INTO $s.t VALUES (2)")
	for i := range 12 {
		b.Exec("ALTER TABLE $s.t SET TBLPROPERTIES ('k' = '" + strings.Repeat("v", i) + "')")
	}
	b.wantError(b.undoError(""), "undo-would-lose-rows", "WRITE, version 4")
}

func TestUndoLeavesAnotherTableOfTheSameNameAlone(t *testing.T) {
	b := newBench(t)
	b.Apply(ints)
	b.Exec("DROP TABLE $s.t")
	b.Exec("CREATE TABLE $s.t USING DELTA AS SELECT 1 AS id, 10 AS n")
	b.wantError(b.undoError(""), "undo-would-lose-rows", "version 0")

	b.Apply(rewritten)
	b.Exec("DROP TABLE $s.t")
	b.Exec("CREATE TABLE $s.t (id INT) USING DELTA")
	b.Exec("INSERT INTO $s.t VALUES (7)")
	b.wantError(b.undoError(""), "undo-would-lose-rows", "was dropped and made again")
}

func TestWriteDuringAnUndo(t *testing.T) {
	const write = "INSERT INTO $s.t VALUES (2, 'x')"
	setUp := func(t *testing.T) (bench, *apply.Proposal) {
		b := withRow(t, ints)
		b.Apply(rewritten, "CREATE VIEW $s.v AS SELECT 1 AS id")
		back, err := b.Applier.ProposeUndo(t.Context(), "")
		b.Check(err)
		return b, back
	}
	t.Run("before it starts", func(t *testing.T) {
		b, back := setUp(t)
		b.Exec(write)
		b.wantError(b.runError(back), "undo-would-lose-rows", "$s.t")
		b.wantTable("v (id int): 1")
	})
	t.Run("during an earlier step", func(t *testing.T) {
		b, back := setUp(t)
		b.before("DROP VIEW", func() { b.Exec(write) })
		if _, failure := b.failing(back); !strings.Contains(failure, "undo would lose that") {
			t.Error(failure)
		}
		b.wantTable("t (id int, n string): 1 | 10; 2 | x")
	})
	t.Run("just before the restore", func(t *testing.T) {
		b, back := setUp(t)
		b.before("RESTORE", func() { b.Exec(write) })
		_, failure := b.failing(back)
		_, restore, _ := strings.Cut(failure, "get it back with ")
		b.Exec(restore)
		b.wantTable("t (id int, n string): 1 | 10; 2 | x")
	})
}

func TestRunsAreUndoneNewestFirst(t *testing.T) {
	b := newBench(t)
	b.wantError(b.undoError(""), "nothing-to-undo", "no run to undo")
	b.Apply(ints)
	b.Exec("INSERT INTO $s.t VALUES (1, 10)")
	first, second := b.Apply(rewritten), b.Apply(narrowed)
	b.wantError(b.undoError(first.RunID), "undo-out-of-order", second.RunID)
	b.wantError(b.undoError(first.RunID+"0"), "unknown-run", first.RunID)
	b.Undo()
	b.wantTable("t (id int, n string): 1 | 10")
	b.wantError(b.undoError(second.RunID), "nothing-to-undo", "undone already")
	b.Undo()
	b.wantTable("t (id int, n int): 1 | 10")
	b.wantError(b.undoError(""), "undo-would-lose-rows", "$s.t")
}

func TestOlderRunOnOtherObjectsCanBeUndoneByItself(t *testing.T) {
	b := withRow(t, ints)
	older := b.Apply(rewritten)
	b.Apply(rewritten, "CREATE TABLE $s.u (id INT)")
	back, err := b.Applier.ProposeUndo(t.Context(), older.RunID)
	b.Check(err)
	b.Run(back)
	b.wantTable("t (id int, n int): 1 | 10")
	b.wantTable("u (id int):")
}

func TestUndoSaysWhatItLeaves(t *testing.T) {
	specs := []string{"CREATE TABLE $s.t (id BIGINT, n INT)", "CREATE FUNCTION $s.f() RETURNS INT RETURN 1", "{volume: spark_catalog.files.raw}"}
	b := withRow(t, ints)
	earlier := b.Apply(specs...)
	b.Apply(append(specs, "CREATE FUNCTION $s.g() RETURNS INT RETURN 1")...)
	b.wantError(b.undoError(""), "nothing-to-undo", "lakepact undo "+earlier.RunID)
	back, err := b.Applier.ProposeUndo(t.Context(), earlier.RunID)
	b.Check(err)
	var notes []string
	for _, object := range back.Objects {
		notes = append(notes, object.Notes...)
	}
	slices.Sort(notes)
	if got := strings.ReplaceAll(strings.Join(notes, ", "), "left in place: ", ""); got != "create function, create schema, create volume, turn on type widening" {
		t.Error(got)
	}
}

func TestUndoWhoseRecordWasCutShortHasUndoneNothing(t *testing.T) {
	b := withRow(t, ints)
	applied := b.Apply(rewritten)
	lock, err := b.Applier.Journal.Lock(t.Context(), "dead")
	b.Check(err)
	b.Check(b.Applier.Journal.Begin(t.Context(), history.NewRun(), []history.Event{{Begin: &history.Begin{Undoes: applied.RunID}}}))
	b.Check(lock.Release(t.Context()))
	b.Undo()
	b.wantTable("t (id int, n int): 1 | 10")
}

func TestUndoThatFailsAfterItsLastStepIsComplete(t *testing.T) {
	const other = "CREATE TABLE $s.u (id INT)"
	b := withRow(t, ints)
	first, second := b.Apply(ints, other), b.Apply(rewritten, other)
	back, err := b.Applier.ProposeUndo(t.Context(), "")
	b.Check(err)
	b.Tap = func(sql string, run func() error) error {
		if sql == back.Steps[len(back.Steps)-1].SQL {
			b.Tap = func(string, func() error) error { return errors.New("no answer") }
		}
		return run()
	}
	if result, _ := b.Applier.Run(t.Context(), back); result.Status != history.Failed || result.Undoes != second.RunID {
		t.Fatalf("the undo ended as %+v", result)
	}
	b.Tap = nil
	b.wantError(b.undoError(""), "nothing-to-undo", "run "+second.RunID)
	if next := b.Undo(); next.Undoes != first.RunID {
		t.Errorf("run %s was undone, want %s", next.Undoes, first.RunID)
	}
	b.wantTable("t (id int, n int): 1 | 10")
}

func TestKilledUndoGoesOn(t *testing.T) {
	const changed = "{table: $s.orders, renamed_from: t, columns: [{name: key, type: int, renamed_from: id}, {name: note, type: string}]}"
	for at := range 5 {
		for name, tookEffect := range map[string]bool{"before": false, "after": true} {
			t.Run(name, func(t *testing.T) {
				b := withRow(t, ints)
				b.Apply(changed)
				back, err := b.Applier.ProposeUndo(t.Context(), "")
				if b.Check(err); len(back.Steps) != 5 {
					t.Fatalf("the undo has %d steps", len(back.Steps))
				}
				if b.Kill(back, at, tookEffect); at < 4 || !tookEffect {
					b.Undo()
				} else {
					b.wantError(b.undoError(""), "nothing-to-undo", "undone already")
				}
				b.wantTable("t (id int, n int): 1 | 10")
				// Next in line is the run that made the table, which has had a row since.
				b.wantError(b.undoError(""), "undo-would-lose-rows", "$s.t")
			})
		}
	}
}

func TestADryRunOfUndoLeavesADeadRunAsItIs(t *testing.T) {
	b := withRow(t, ints)
	b.historyInTables()
	p := b.Plan(rewritten)
	b.Kill(p, b.stepWith(p, "replace the table"), true)
	b.Tap = func(sql string, run func() error) error {
		if !lists.HasAnyPrefix(sql, []string{"SELECT", "DESCRIBE", "SHOW"}) {
			t.Errorf("the dry run sent %s", sql)
		}
		return run()
	}
	shown, err := b.Applier.PreviewUndo(t.Context(), "")
	b.Check(err)
	b.Tap = nil
	if done := b.Undo(); !reflect.DeepEqual(shown.Steps, done.Steps) {
		t.Errorf("the dry run showed %v, and undo ran %v", shown.Steps, done.Steps)
	}
	b.wantTable("t (id int, n int): 1 | 10")
}
