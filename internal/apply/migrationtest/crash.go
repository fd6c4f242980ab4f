package migrationtest

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/lakepact/lakepact/internal/apply"
	"github.com/lakepact/lakepact/internal/lists"
	"github.com/lakepact/lakepact/internal/plan"
)

// ErrKilled is what every statement gives once a run has been killed.
var ErrKilled = errors.New("killed")

// Kill runs a plan as a process that dies at a step, just before or just after the step's statement takes effect.
// Nothing that the run does from then on reaches the engine or the state folder.
func (b *Bench) Kill(p *apply.Proposal, at int, tookEffect bool) {
	b.t.Helper()
	sql := p.Steps[at].SQL
	earlier := len(slices.DeleteFunc(slices.Clone(p.Steps[:at]), func(s plan.Step) bool { return s.SQL != sql }))
	dead, saved := false, b.t.TempDir()
	b.Tap = func(sent string, run func() error) error {
		if dead {
			return ErrKilled
		}
		if sent == sql {
			earlier--
		}
		if earlier >= 0 {
			return run()
		}
		if tookEffect {
			if err := run(); err != nil {
				b.t.Errorf("%s: %v", sent, err)
			}
		}
		dead = true
		if err := os.CopyFS(saved, os.DirFS(b.StateDir)); err != nil {
			b.t.Error(err)
		}
		return ErrKilled
	}
	serial := *b.Applier
	serial.Parallel = 1
	if _, err := serial.Run(b.t.Context(), p); !dead {
		b.t.Fatalf("the run did not get to step %d: %v", at+1, err)
	}
	b.Tap = nil
	b.Check(os.RemoveAll(b.StateDir))
	b.Check(os.CopyFS(b.StateDir, os.DirFS(saved)))
}

// Crash kills the run of a case at each of its steps, with and without that step's effect. Applying the saved
// plan again must then finish the change. So must undo take it back, both straight away and after that.
// It runs the cases marked "crash" or, with all, every one that changes something.
func Crash(t *testing.T, open Open, all bool) {
	eachCase(t, open, func(t *testing.T, m migration) {
		if m.one("refused") != "" || !all && m.lines["crash"] == nil {
			return
		}
		t.Parallel()
		e := open(t)
		first := setUp(t, e, m)
		// The trials share the engine, and each must get the same steps.
		first.Exec("CREATE SCHEMA IF NOT EXISTS " + plan.WorkSchema(first.Schema.Catalog).SQL())
		for at := range first.Plan(m.specs("after")...).Steps {
			for _, tookEffect := range []bool{false, true} {
				for name, goOn := range map[string]func(*trial, *apply.Proposal, bool){"resume": (*trial).resume, "undo": (*trial).retreat} {
					t.Run(fmt.Sprintf("%d_%t_%s", at+1, tookEffect, name), func(t *testing.T) {
						c := setUp(t, e, m)
						p := c.Plan(m.specs("after")...)
						c.Kill(p, at, tookEffect)
						// Nobody can tell a killed step's write from another's, so undo does not risk it.
						goOn(c, p, tookEffect && writesRows(p.Steps[at]))
					})
				}
			}
		}
	})
}

func writesRows(step plan.Step) bool {
	return step.Role == plan.Hook || step.Role == "" && lists.HasAnyPrefix(step.SQL, []string{"INSERT", "UPDATE", "DELETE"})
}

func (c *trial) resume(p *apply.Proposal, inDoubt bool) {
	c.Check(c.Applier.Recheck(c.t.Context(), p))
	if result := c.Run(p); !result.Resumed && !p.Empty() {
		c.t.Error("the run was not resumed")
	}
	c.expectChanged()
	if again := c.Plan(c.specs("after")...); !again.Empty() {
		c.t.Errorf("the next plan is not empty:\n%s", listSteps(again.Steps))
	}
	c.retreat(p, inDoubt)
}

func (c *trial) retreat(_ *apply.Proposal, inDoubt bool) {
	back, err := c.Applier.ProposeUndo(c.t.Context(), "")
	switch {
	case HasCode(err, "nothing-to-undo"):
		c.expectFacts("a run with nothing to undo", c.facts)
	case HasCode(err, c.one("undo")), inDoubt && HasCode(err, "undo-would-lose-rows"):
	default:
		c.Check(err)
		c.Run(back)
		c.expectFacts("undo", c.facts)
	}
}
