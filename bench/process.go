//go:build linux

package main

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// slowRun is the time past which a side runs only once.
	slowRun = 10 * time.Second
	// quickRounds is how long short runs, which are the noisiest, go on past their number.
	quickRounds = 5 * time.Second
)

// sample is one whole process.
type sample struct {
	command, stdout, stderr string
	exit                    int
	wall, cpu               time.Duration
	peakBytes               int64
	requests                []string
	// stopped says that the site's patience ran out, so that there is no answer and wall is a lower bound.
	stopped bool
}

// site is a folder of the current work, and the workspace, if any, that programs reach from there.
type site struct {
	*bench
	folder    string
	workspace *workspace
	patience  time.Duration
}

func (b *bench) at(folder string) site { return site{bench: b, folder: folder, patience: time.Hour} }

// stoppingAfter is for a peer that may not end in any reasonable time.
func (s site) stoppingAfter(patience time.Duration) site {
	s.patience = patience
	return s
}

func (s site) path(name string) string { return filepath.Join(s.dir, s.folder, name) }

func (b *bench) write(name, text string) {
	file := filepath.Join(b.dir, name)
	check(os.MkdirAll(filepath.Dir(file), 0o755))
	check(os.WriteFile(file, []byte(text), 0o644))
}

func (s site) write(name, text string) { s.bench.write(filepath.Join(s.folder, name), text) }

func (s site) read(name string) string { return string(must(os.ReadFile(s.path(name)))) }

// try runs a program that may fail. It sees none of the user's settings.
func (s site) try(program string, args ...string) sample {
	var stdout, stderr strings.Builder
	ctx, cancel := context.WithTimeout(context.Background(), s.patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.program(program), args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.path("."), &stdout, &stderr
	check(os.MkdirAll(cmd.Dir, 0o755))
	cmd.Env = []string{
		"HOME=" + filepath.Join(s.dir, "home"), "DO_NOT_TRACK=1", "FLUID_TELEMETRY=0", "AWS_EC2_METADATA_DISABLED=true",
		"PYTHONUTF8=1", "NO_COLOR=1", "COLUMNS=200",
	}
	if s.workspace != nil {
		cmd.Env = append(cmd.Env, s.workspace.env...)
	}
	forgetPeak()
	started := time.Now()
	err := cmd.Run()
	wall, state := time.Since(started), cmd.ProcessState
	if state == nil {
		check(err)
	}
	result := sample{
		command: program + " " + strings.Join(args, " "), stdout: stdout.String(), stderr: stderr.String(), exit: state.ExitCode(), stopped: err != nil && ctx.Err() != nil,
		wall: wall, cpu: state.UserTime() + state.SystemTime(), peakBytes: state.SysUsage().(*syscall.Rusage).Maxrss << 10,
	}
	if s.workspace != nil {
		result.requests = s.workspace.newRequests()
	}
	return result
}

// forgetPeak makes this process small, and resets its highest resident size, which Linux would hand on to a child.
func forgetPeak() {
	debug.FreeOSMemory()
	check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
}

func (s site) run(program string, args ...string) sample {
	return s.try(program, args...).succeeded(true)
}

func (s sample) succeeded(want bool) sample {
	if want != (s.exit == 0) && !s.stopped {
		failf("%s: unexpected exit code %d\n%.4000s\n%.4000s", s.command, s.exit, s.stdout, s.stderr)
	}
	return s
}

// row returns the line after a CSV header.
func (s sample) row() string {
	_, row, _ := strings.Cut(s.stdout, "\n")
	return strings.TrimSpace(row)
}

// side prepares and makes one run, and checks its answer.
type side func() sample

func (s site) side(program string, args ...string) side {
	return func() sample { return s.run(program, args...) }
}

// alternate runs the sides in turn. It returns each one's median run, with the highest peak of memory of them all.
func (b *bench) alternate(sides ...side) []sample {
	samples := make([][]sample, len(sides))
	for round, started := 0, time.Now(); round < b.runs || round < 3*b.runs && time.Since(started) < quickRounds; round++ {
		for i, run := range sides {
			if round == 0 || samples[i][0].wall < slowRun {
				samples[i] = append(samples[i], run())
			}
		}
	}
	medians := make([]sample, len(sides))
	for i, runs := range samples {
		slices.SortFunc(runs, func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
		medians[i] = runs[len(runs)/2]
		for _, run := range runs {
			medians[i].peakBytes = max(medians[i].peakBytes, run.peakBytes)
		}
	}
	return medians
}
