//go:build integration && linux && amd64

package faults

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/lakepact/lakepact/internal/standin"
)

// fault is one way to go wrong, at a change to the disk or at a request.
type fault struct {
	name string
	// onDisk is the fault's name in strike.c. It is empty for a fault at a request.
	onDisk string
	signal syscall.Signal
	// cut is what becomes of the request. With lasting, no later one gets through.
	cut     standin.FaultKind
	lasting bool
}

var (
	kill      = fault{name: "kill", onDisk: "kill", signal: syscall.SIGKILL}
	interrupt = fault{name: "interrupt", onDisk: "interrupt", signal: syscall.SIGINT}
	full      = fault{name: "disk-full", onDisk: "full"}
	fullOnce  = fault{name: "disk-full-once", onDisk: "full-once"}

	faultsOn = map[string][]fault{
		onLocal: {kill, interrupt, full, fullOnce},
		onStandIn: {
			{name: "kill", signal: syscall.SIGKILL},
			{name: "interrupt", signal: syscall.SIGINT},
			{name: "cut-before", cut: standin.Reset},
			{name: "cut-after", cut: standin.CommitThenReset},
			{name: "cut-for-good", cut: standin.CommitThenReset, lasting: true},
			full,
		},
	}
)

// stages returns the numbers, from 1, of the changes or the requests at which the fault is tried.
func (f fault) stages(changes, requests []string) (numbers []int) {
	all, before := requests, ""
	if f.onDisk != "" {
		all = changes
	}
	for i, stage := range all {
		if f.strikes(before, stage) {
			numbers = append(numbers, i+1)
		}
		before = stage
	}
	return numbers
}

// strikes reports whether the fault is tried at a change to the disk or a request, given the one before.
// Elsewhere it would leave what it leaves at a stage nearby.
func (f fault) strikes(before, stage string) bool {
	if f.onDisk == "" {
		return mayChange(stage) || f.lasting && (before == "" || mayChange(before))
	}
	call, file, _ := strings.Cut(stage, " ")
	beginsWriting := call == "write" && stage != before
	switch f.onDisk {
	case "kill":
		return beginsWriting || call == "rename" || call == "remove" && strings.HasSuffix(file, ".wal")
	case "full-once":
		return call == "sync"
	default:
		return beginsWriting
	}
}

var changesNothing = regexp.MustCompile(`^\d+ (GET |DELETE /api/2.0/fs/directories/|POST \S+ \d+ "(SELECT|DESCRIBE|SHOW) )`)

// mayChange is false for a request that only reads, or removes an empty folder.
func mayChange(request string) bool { return !changesNothing.MatchString(request) }

// scratch lasts as long as the tests.
var scratch string

var striker = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "strike")
	if said, err := exec.Command("cc", "-O1", "-o", path, "testdata/strike.c").CombinedOutput(); err != nil {
		return "", fmt.Errorf("compiling strike.c: %w\n%s", err, said)
	}
	return path, nil
})

// strikeDisk runs a command with a fault at its nth change to the disk, or with none at 0, and lists the changes.
func (s *site) strikeDisk(f fault, n int, args ...string) (ending, []string) {
	path, err := striker()
	s.check(err)
	log := filepath.Join(s.TempDir(), "changes")
	ended := s.start([]string{path, f.onDisk, strconv.Itoa(n), log}, args...).end()
	text, err := os.ReadFile(log)
	s.check(err)
	return ended, strings.FieldsFunc(strings.ReplaceAll(string(text), s.dir+"/", ""), func(r rune) bool { return r == '\n' })
}

// strikeRequest runs a command with a fault at its nth request, or with none at 0, and lists the requests.
// A signal comes when the request has taken effect, and before its answer.
func (s *site) strikeRequest(f fault, n int, struck func(), args ...string) (ending, []string) {
	if f.cut != "" {
		s.workspace.Inject(standin.Fault{Kind: f.cut, At: n})
	}
	if f.lasting {
		s.workspace.Inject(standin.Fault{Kind: standin.Reset, At: n + 1, Every: 1})
	}
	defer s.workspace.Heal()
	s.mu.Lock()
	s.watchFrom = s.workspace.Requests() + n
	s.mu.Unlock()
	var requests []string
	var mu sync.Mutex
	p := s.command(nil, args...)
	mu.Lock()
	s.onRequest(func(r standin.Request) {
		mu.Lock()
		defer mu.Unlock()
		if requests = append(requests, r.String()); len(requests) != n {
			return
		}
		if struck(); f.signal != 0 {
			_ = p.Process.Signal(f.signal) // A process that has ended shows in its exit code.
		}
	})
	defer s.onRequest(nil)
	err := p.Start()
	mu.Unlock()
	s.check(err)
	ended := p.end()
	mu.Lock()
	defer mu.Unlock()
	return ended, slices.Clone(requests)
}

func (s *site) onRequest(hook func(standin.Request)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

var keepsHistory = regexp.MustCompile("^(INSERT INTO|UPDATE|MERGE INTO) `main`.`history`")

// watch looks for harm after each statement that may have changed something, until the test ends.
// The many that write the lock and the history are left to the next look.
func (s *site) watch(sc *scenario) {
	if s.workspace == nil {
		return
	}
	s.workspace.OnRequest(func(r standin.Request) {
		s.mu.Lock()
		hook, seenBefore := s.hook, r.N < s.watchFrom
		s.mu.Unlock()
		if hook != nil {
			hook(r)
		}
		if !seenBefore && r.SQL != "" && r.Fault != standin.Reset && mayChange(r.String()) && !keepsHistory.MatchString(r.SQL) {
			s.look(func(v view) { s.expectNoHarm("after request "+r.String(), v, sc) })
		}
	})
}
