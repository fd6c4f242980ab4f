package apply_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/apply"
	"github.com/lakepact/lakepact/internal/apply/migrationtest"
)

const seeded = "{table: $s.t, columns: [{name: id, type: int}, {name: n, type: int}], seed: [{id: 1}, {id: 2}]}"

func TestASeedIsGatedOnlyWhereItMayLoseRows(t *testing.T) {
	const (
		filtered = ints + " WITH ROW FILTER $s.hides ON (id)"
		masked   = "CREATE TABLE $s.t (id INT, n INT MASK $s.blanks)"
		insert   = "INSERT INTO $s.t VALUES "
	)
	functions := []string{function("hides", "BOOLEAN", "v < 3"), function("blanks", "INT", "CAST(NULL AS INT)")}
	for name, c := range map[string]struct {
		table, sql string
		gated      bool
	}{
		"empty":                   {ints, "", false},
		"emptied":                 {ints, insert + "(7, 7); DELETE FROM $s.t", false},
		"empty under a filter":    {filtered, "", false},
		"empty under a mask":      {masked, "", false},
		"the seed's rows":         {ints, insert + "(2, NULL), (1, NULL)", false},
		"some of them":            {ints, insert + "(1, NULL)", true},
		"one of them twice":       {ints, insert + "(1, NULL), (1, NULL)", true},
		"a value beside them":     {ints, insert + "(1, NULL), (2, 5)", true},
		"a masked value":          {masked, insert + "(1, NULL), (2, 5)", true},
		"a hidden row":            {filtered, insert + "(9, 9)", true},
		"a hidden row beside all": {filtered, insert + "(1, NULL), (2, NULL), (9, 9)", true},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, append(functions[:2:2], c.table)...)
			for _, sql := range strings.FieldsFunc(c.sql, func(r rune) bool { return r == ';' }) {
				b.Exec(sql)
			}
			p := b.Plan(append(functions[:2:2], seeded)...)
			if err := p.Gate(migrationtest.Nothing); c.gated {
				b.wantError(err, apply.CodeDestructive, "seed 2 rows")
			} else {
				b.Check(err)
				b.Run(p)
				b.wantTable("t (id int, n int): 1 | NULL; 2 | NULL")
			}
		})
	}
}

func TestASeedUnderAPolicyIsGatedOnceTheTableWasWritten(t *testing.T) {
	b := withRow(t, ints)
	b.Exec("DELETE FROM $s.t")
	b.Applier.Engine = policed{b.Applier.Engine}
	b.wantError(b.Plan(seeded).Gate(migrationtest.Nothing), apply.CodeDestructive, "seed 2 rows")
}

func TestAStoppedFirstApplyOfASeedGoesOnWithoutAGate(t *testing.T) {
	const spec = `{table: $s.t, seed: [{a: "it's", b: 1.1, c: 2.50, d: 2020-01-31, e: true, f: "2020-01-31 10:00:00"}, {a: x}], columns: [{name: a, type: varchar(9)},
  {name: b, type: float}, {name: c, type: "decimal(5,2)"}, {name: d, type: date}, {name: e, type: boolean}, {name: f, type: timestamp}]}`
	for _, tookEffect := range []bool{false, true} {
		t.Run(fmt.Sprint(tookEffect), func(t *testing.T) {
			b := newBench(t)
			p := b.Plan(spec)
			b.Kill(p, b.stepWith(p, "seed 2 rows"), tookEffect)
			b.Check(b.Plan(spec).Gate(migrationtest.Nothing))
			b.Check(b.Applier.Recheck(t.Context(), p))
			b.Check(p.Gate(migrationtest.Nothing))
			if b.Run(p); !b.Plan(spec).Empty() {
				t.Error("the next plan is not empty")
			}
		})
	}
}

func TestRowsThatComeAfterThePlanAreNotLostToASeed(t *testing.T) {
	const write = "INSERT INTO $s.t VALUES (9, 9)"
	t.Run("before the gate", func(t *testing.T) {
		b := newBench(t, ints)
		p := b.Plan(seeded)
		if b.Check(p.Seal("")); p.FormatVersion != 4 {
			t.Errorf("the plan is in format %d, which a program that does not check the table would run", p.FormatVersion)
		}
		b.Exec(write)
		b.Check(b.Applier.Recheck(t.Context(), p))
		b.wantError(p.Gate(migrationtest.Nothing), apply.CodeDestructive, "seed 2 rows")
	})
	t.Run("before the step", func(t *testing.T) {
		b := newBench(t, ints)
		p := b.Plan(seeded)
		b.Exec(write)
		if _, failures := b.failing(p); !strings.Contains(failures, "the seed was not loaded") {
			t.Error(failures)
		}
		b.wantTable("t (id int, n int): 9 | 9")
	})
	t.Run("after the last check", func(t *testing.T) {
		b := newBench(t, ints)
		p := b.Plan(seeded)
		b.before("INSERT OVERWRITE", func() { b.Exec(write) })
		_, failures := b.failing(p)
		_, restore, _ := strings.Cut(failures, "get them back with ")
		b.Exec(restore)
		b.wantTable("t (id int, n int): 9 | 9")
	})
}
