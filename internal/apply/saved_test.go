package apply_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/apply"
)

func (b bench) write(text string) string {
	path := filepath.Join(b.t.TempDir(), "plan.json")
	b.Check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (b bench) encode(p *apply.Proposal) string {
	text, err := json.MarshalIndent(p, "", "  ")
	b.Check(err)
	return string(text)
}

func (b bench) saved(p *apply.Proposal) *apply.Proposal {
	loaded, err := apply.Load(b.write(b.encode(p)))
	b.Check(err)
	return loaded
}

func TestSavedPlanRunsOnceAsReviewed(t *testing.T) {
	const rich = "CREATE TABLE $s.u (`a.b <é>` STRUCT<x: DECIMAL(9,3) NOT NULL COMMENT 'it\\'s', m: MAP<STRING, ARRAY<VARCHAR(3)>>>, id INT DEFAULT 1) CLUSTER BY (id)"
	b := withRow(t, ints, rich)
	reviewed := b.Plan(rewritten, rich)
	// Rows do not make a plan stale.
	b.Exec("INSERT INTO $s.t VALUES (2, 20)")
	p := b.saved(reviewed)
	b.Check(b.Applier.Recheck(t.Context(), p))
	b.Run(p)
	b.wantTable("t (id int, n string): 1 | 10; 2 | 20")
	b.wantError(b.Applier.Recheck(t.Context(), b.saved(reviewed)), apply.CodeStale, "was applied already")
}

func TestLoad(t *testing.T) {
	b := newBench(t, ints)
	text := b.encode(b.Plan(narrowed))
	for name, c := range map[string]struct{ text, code string }{
		"other line ends":   {strings.ReplaceAll(text, "\n", "\r\n"), ""},
		"a byte-order mark": {"\ufeff" + text, ""},
		"other SQL":         {strings.Replace(text, "DROP COLUMNS (`n`)", "DROP COLUMNS (`id`)", 1), apply.CodeAltered},
		"another risk":      {strings.Replace(text, `"destructive"`, `"meta"`, 1), apply.CodeAltered},
		"another target":    {strings.Replace(text, `"dev"`, `"prod"`, 1), apply.CodeAltered},
		"a newer format":    {strings.Replace(text, `"format_version": 1`, `"format_version": 5`, 1), apply.CodeUnreadable},
		"cut short":         {text[:len(text)/2], apply.CodeUnreadable},
		"stevin's":          {`{"format_version": 1, "spec_hash": "0", "steps": []}`, apply.CodeUnreadable},
	} {
		path := b.write(c.text)
		if !apply.IsSaved(path) {
			t.Errorf("%s: not taken for a plan", name)
		}
		if _, err := apply.Load(path); c.code != "" {
			b.wantError(err, c.code, path)
		} else if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if apply.IsSaved(b.write(`{"fluidVersion": "0.7.5"}`)) {
		t.Error("a contract in JSON was taken for a plan")
	}
}

func TestPlanForAnotherTarget(t *testing.T) {
	b := newBench(t, ints)
	p := b.saved(b.Plan(extended))
	b.Applier.Target.Address = "other.example"
	b.wantError(b.Applier.Recheck(t.Context(), p), apply.CodeWrongTarget, "other.example")
}

func TestStalePlan(t *testing.T) {
	const other, fresh = "CREATE TABLE $s.u (id INT)", "CREATE TABLE $s.fresh (id INT)"
	for change, moved := range map[string]string{
		"ALTER TABLE $s.t ADD COLUMNS (theirs INT)":  "$s.t",
		"GRANT SELECT ON TABLE $s.u TO `auditors`":   "$s.u",
		"DROP TABLE $s.t":                            "$s.t",
		"CREATE TABLE $s.fresh (a INT) USING DELTA":  "$s.fresh",
		"CREATE TABLE $s.theirs (a INT) USING DELTA": "",
	} {
		t.Run(change, func(t *testing.T) {
			b := newBench(t, ints, other)
			p := b.saved(b.Plan(extended, other, fresh))
			b.Exec(change)
			if moved == "" {
				b.Run(p)
				return
			}
			b.wantError(b.Applier.Recheck(t.Context(), p), apply.CodeStale, moved)
			b.wantError(b.runError(p), apply.CodeStale, moved)
			if got := b.Table("t"); strings.Contains(got, "note") {
				t.Errorf("the stale plan ran: %s", got)
			}
		})
	}
}

// The swap's statement is the same, but it would now also lose the new column.
func TestResumeRunsOnlyWhatWasReviewed(t *testing.T) {
	b := withRow(t, ints)
	p := b.Plan("CREATE TABLE $s.t (n STRING)")
	b.Kill(p, b.stepWith(p, "copy the rows"), true)
	b.Exec("ALTER TABLE $s.t ADD COLUMNS (theirs INT)")
	b.wantError(b.Applier.Recheck(t.Context(), b.saved(p)), apply.CodeStale, "$s.t")
}

func TestSavedPlanIsCountedAgain(t *testing.T) {
	b := withRow(t, ints)
	p := b.saved(b.Plan("CREATE TABLE $s.t (id INT NOT NULL, n INT)"))
	b.Exec("INSERT INTO $s.t VALUES (NULL, 0)")
	b.Check(b.Applier.Recheck(t.Context(), p))
	b.wantError(p.Gate(nil), "rows-in-the-way", "has 1 row with NULL in id")
}

func TestAPlanPastTheLimitsIsRefused(t *testing.T) {
	b := newBench(t)
	path := filepath.Join(t.TempDir(), "plan.json")
	if err := os.WriteFile(path, []byte(strings.Repeat("[", 10_001)), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := apply.Load(path)
	b.wantError(err, apply.CodeUnreadable, "max depth")
	if err := os.Truncate(path, 1<<30+1); err != nil {
		t.Fatal(err)
	}
	_, err = apply.Load(path)
	b.wantError(err, "file-too-large", "1024 MiB")
}
