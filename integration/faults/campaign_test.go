//go:build integration && linux && amd64

package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lakepact/lakepact/internal/standin"
)

var (
	everyFault = flag.Bool("every-fault", false, "strike at every stage, which takes minutes, and print the counts")
	unabridged = flag.Bool("unabridged", false, "also try the faults that a scenario leaves out")
	seed       = flag.Uint64("seed", 1, "chooses the sample, without -every-fault")
)

// working keeps the trials to the number of processors, and alive bounds those that only wait for a dead connection.
var (
	working = make(chan struct{}, runtime.GOMAXPROCS(0))
	alive   = make(chan struct{}, 40)
)

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "faults-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
	if *everyFault || testing.Verbose() {
		counts.print()
	}
}

// The sample takes one scenario for each verb and engine, and so many of its faults.
const sampled = 2

func TestFaults(t *testing.T) {
	random, chosen := rand.New(rand.NewPCG(*seed, 0)), map[string]bool{}
	// t.Parallel would let the trials that wait keep the others from working.
	var all sync.WaitGroup
	for _, engine := range []string{onLocal, onStandIn} {
		for _, sc := range shuffled(random, scenarios()) {
			if chosen[sc.command[0]+engine] && !*everyFault {
				continue
			}
			chosen[sc.command[0]+engine] = true
			own := rand.New(rand.NewPCG(random.Uint64(), 0))
			all.Go(func() { t.Run(sc.name+"-"+engine, func(t *testing.T) { campaign(t, sc, engine, own) }) })
		}
	}
	all.Wait()
}

func shuffled[T any](random *rand.Rand, items []T) []T {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// trial is one run of a scenario, on a site of its own.
type trial struct {
	*site
	*scenario
	args []string
}

func campaign(t *testing.T, sc *scenario, engine string, random *rand.Rand) {
	var original *site
	var changes, requests []string
	func() {
		working <- struct{}{}
		defer func() { <-working }()
		original = newSite(t, engine)
		sc.setUp(original)
		changes, requests = newTrial(t, sc, engine, original).undisturbed()
	}()
	blows := blowsAt(t, sc, engine, changes, requests)
	if !*everyFault {
		blows = shuffled(random, blows)[:sampled]
	}
	var all sync.WaitGroup
	for _, b := range blows {
		all.Go(func() {
			alive <- struct{}{}
			defer func() { <-alive }()
			t.Run(fmt.Sprint(b.name, "@", b.stage), func(t *testing.T) {
				working <- struct{}{}
				defer func() { <-working }()
				tr, struck := newTrial(t, sc, engine, original), true
				defer func() { tr.count(b.name, struck) }() // A trial that gives up counts too.
				struck = tr.suffer(b.fault, b.stage)
			})
		})
	}
	all.Wait()
}

// blow is a fault at one stage.
type blow struct {
	fault
	stage int
}

func blowsAt(t *testing.T, sc *scenario, engine string, changes, requests []string) (blows []blow) {
	for _, f := range faultsOn[engine] {
		if sc.only != nil && !slices.Contains(sc.only, f.name) && !*unabridged {
			continue
		}
		stages := f.stages(changes, requests)
		if len(stages) == 0 {
			t.Fatalf("%s has no stage among %q and %q", f.name, changes, requests)
		}
		for _, stage := range stages {
			blows = append(blows, blow{f, stage})
		}
	}
	return blows
}

func newTrial(t *testing.T, sc *scenario, engine string, original *site) trial {
	tr := trial{copyOf(t, engine, original), sc, sc.command}
	if sc.prelude != nil {
		tr.args = slices.Concat(tr.args, sc.prelude(tr.site))
	}
	tr.watch(sc)
	return tr
}

// undisturbed lists the stages, and shows that the oracle can tell unfinished work from finished.
func (tr trial) undisturbed() (changes, requests []string) {
	tr.look(func(v view) {
		if len(v.unfinished(tr.scenario)) == 0 {
			tr.Fatal("the work looks finished before it has begun")
		}
	})
	var mu sync.Mutex
	tr.onRequest(func(r standin.Request) {
		mu.Lock()
		defer mu.Unlock()
		requests = append(requests, r.String())
	})
	ended, changes := tr.strikeDisk(kill, 0, tr.args...)
	tr.onRequest(nil)
	if ended.code != 0 || len(changes)+len(requests) == 0 {
		tr.Fatalf("without a fault: exit code %d after %d changes\n%s", ended.code, len(changes), ended.output)
	}
	if tr.expectConverged(); tr.Failed() {
		tr.FailNow()
	}
	return changes, requests
}

// suffer reports whether the run came as far as the fault.
func (tr trial) suffer(f fault, n int) (struck bool) {
	ended, stages := tr.strike(f, n)
	if struck = len(stages) >= n; struck {
		tr.onFailure("struck at %s; exit code %d\n%s", stages[n-1], ended.code, ended.output)
	}
	tr.judge(f, ended)
	tr.report("after the fault", tr.damagedFiles())
	var finished, recorded bool
	tr.look(func(v view) {
		tr.expectNoHarm("after the fault", v, tr.scenario)
		left := v.unfinished(tr.scenario)
		if finished = len(left) == 0; ended.code == 0 {
			tr.report("after exit code 0", left)
		}
		recorded = tr.onlyOnce != "" && read(v.deployer, tr.onlyOnce) == "true"
	})
	if finished && recorded {
		return struck
	}
	again := tr.try(tr.args...)
	tr.onFailure("the next run: exit code %d\n%s", again.code, again.output)
	if nothingLeft := finished && tr.refusesRepeat != "" && strings.Contains(again.output, tr.refusesRepeat); again.code != 0 && !nothingLeft {
		tr.Error("the next run fails")
		return struck
	}
	tr.expectConverged()
	return struck
}

func (tr trial) strike(f fault, n int) (ending, []string) {
	if f.onDisk != "" {
		return tr.strikeDisk(f, n, tr.args...)
	}
	if f.cut == "" {
		return tr.strikeRequest(f, n, func() {}, tr.args...)
	}
	// The client now pauses between its tries, so another trial can work.
	rest := sync.OnceFunc(func() { <-working })
	defer func() {
		rest()
		working <- struct{}{}
	}()
	return tr.strikeRequest(f, n, rest, tr.args...)
}

// judge wants an orderly end, and a failure to name its cause.
func (s *site) judge(f fault, ended ending) {
	switch {
	case ended.code == 0 || f.signal != 0 && ended.code == 128+int(f.signal):
	case ended.code != 1:
		s.Errorf("the exit code is %d", ended.code)
	case f.signal != 0:
		s.Error("the signal is reported as a failure")
	case f.onDisk != "" && !strings.Contains(strings.ToLower(ended.output), "no space left"):
		s.Error("the failure does not say that the disk is full")
	}
}

func (s *site) onFailure(format string, args ...any) {
	s.Cleanup(func() {
		if s.Failed() {
			s.Logf(format, args...)
		}
	})
}

func (tr trial) expectConverged() {
	if tr.confirm != nil {
		tr.confirm(tr.site)
	}
	tr.report("in the end", tr.damagedFiles())
	tr.look(func(v view) {
		if tr.expectNoHarm("in the end", v, tr.scenario); !tr.careless {
			tr.report("in the end", slices.Concat(v.unfinished(tr.scenario), v.unsettled(tr.scenario)))
		}
	})
}
