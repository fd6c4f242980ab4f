//go:build linux

package main

import (
	"fmt"
	"log"
	"runtime"
	"strconv"
)

type row struct {
	work, beside, ours, theirs, ratio, target, result string
}

func (b *bench) add(r row, met bool) {
	if r.result = "**missed**"; met {
		r.result = "met"
	}
	log.Println(r)
	b.rows = append(b.rows, r)
}

// faster adds a row whose target is to be some times faster than a peer.
func (b *bench) faster(work, peer string, ours, theirs sample, times float64) {
	ratio := theirs.wall.Seconds() / ours.wall.Seconds()
	r := row{
		work: work, beside: "`" + peer + "`", ours: ours.String(), theirs: theirs.String(),
		ratio: fmt.Sprintf("%.1f× faster", ratio), target: fmt.Sprintf("%g× faster", times),
	}
	if theirs.stopped {
		r.theirs, r.ratio = "stopped after "+r.theirs, "over "+r.ratio
	}
	b.add(r, ratio >= times)
}

// within adds a row whose target is to take at most some times as long.
func (b *bench) within(work, beside string, ours, theirs sample, times float64) {
	ratio := ours.wall.Seconds() / theirs.wall.Seconds()
	b.add(row{
		work: work, beside: beside, ours: ours.String(), theirs: theirs.String(),
		ratio: fmt.Sprintf("%.2f× the time (CPU %.2f×)", ratio, ours.cpu.Seconds()/theirs.cpu.Seconds()), target: fmt.Sprintf("at most %g×", times),
	}, ratio <= times)
}

// grown adds a row for ten times the work, of which neither the time nor the memory may grow by much more.
func (b *bench) grown(work string, large, small sample) {
	const limit = 12
	time, memory := large.wall.Seconds()/small.wall.Seconds(), float64(large.peakBytes)/float64(small.peakBytes)
	b.add(row{
		work: work, beside: "Itself, on a tenth", ours: large.String(), theirs: small.String(),
		ratio: fmt.Sprintf("%.1f× the time, %.1f× the memory", time, memory), target: fmt.Sprintf("at most %d× of each", limit),
	}, max(time, memory) <= limit)
}

// atMost adds a row that counts something.
func (b *bench) atMost(work, beside string, ours, theirs, limit int) {
	b.add(row{
		work: work, beside: beside, ours: count(ours), theirs: count(theirs),
		ratio: fmt.Sprintf("%.2g× as many", float64(ours)/float64(theirs)), target: "at most " + count(limit),
	}, ours <= limit)
}

func (s sample) String() string {
	if s.wall.Seconds() < 1 {
		return fmt.Sprintf("%d ms, %s MiB", s.wall.Milliseconds(), count(int(s.peakBytes>>20)))
	}
	return fmt.Sprintf("%.1f s, %s MiB", s.wall.Seconds(), count(int(s.peakBytes>>20)))
}

func (r row) String() string {
	return fmt.Sprintf("| %s | %s | %s | %s | %s | %s | %s |", r.work, r.beside, r.ours, r.theirs, r.ratio, r.target, r.result)
}

func count(n int) string {
	switch {
	case n < 1000:
		return strconv.Itoa(n)
	case n%1_000_000 == 0:
		return count(n/1_000_000) + " million"
	}
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func (b *bench) printTable() {
	fmt.Printf("Scale %g, %d cores, medians of %d or more runs (one, where it takes over %s). Each side has its time and its peak memory.\n\n", b.scale, runtime.NumCPU(), b.runs, slowRun)
	fmt.Println(row{"Work", "Beside", "lakepact", "The other side", "Ratio", "Target", "Result"})
	fmt.Println("|---|---|---|---|---|---|---|")
	for _, r := range b.rows {
		fmt.Println(r)
	}
}
