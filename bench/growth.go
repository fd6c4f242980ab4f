//go:build linux

package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

const memoryLimit = 2 << 30

func growTables(b *bench) {
	n := b.scaled(200, 2)
	b.grow("tables", n, func(s site, tables int) { s.specs(tables, usualColumns, "") })
}

func growColumns(b *bench) {
	n := b.scaled(100, 2)
	b.grow("columns in each of 10 tables", n, func(s site, columns int) { s.specs(10, columns, "") })
}

// grow runs each verb on the local engine, so that all of the time is lakepact's.
func (b *bench) grow(unit string, n int, project func(site, int)) {
	small, large := b.at("small"), b.at("large")
	project(small, n)
	project(large, 10*n)
	for _, verb := range []struct {
		name string
		side func(site) side
	}{
		{"Validate", func(s site) side { return s.side("lakepact", "validate") }},
		{"Create", func(s site) side { return s.fromNothing(s.side("lakepact", "apply", "--yes", "--local")) }},
		{"Plan", func(s site) side { return s.plans("lakepact", nil, "--local") }},
		{"Test", func(s site) side { return s.side("lakepact", "test", "--local") }},
	} {
		got := b.alternate(verb.side(large), verb.side(small))
		b.grown(fmt.Sprintf("%s %s %s", verb.name, count(10*n), unit), got[0], got[1])
	}
}

func (s site) fromNothing(run side) side {
	return func() sample {
		check(os.RemoveAll(s.path(".lakepact")))
		return run()
	}
}

func growRows(b *bench) {
	rows, small, large := b.scaled(600_000, 100), b.at("small"), b.at("large")
	got := b.alternate(large.fromNothing(large.upserts(10*rows)), small.fromNothing(small.upserts(rows)))
	b.grown(fmt.Sprintf("Load %s rows", count(10*rows)), got[0], got[1])

	rows, small, large = b.scaled(6_000_000, 1), b.at("small-test"), b.at("large-test")
	got = b.alternate(large.testCopies(10), small.testCopies(1))
	b.grown(fmt.Sprintf("Test %s rows", count(10*rows)), got[0], got[1])
}

// upserts is the side that leaves the table with its source's rows. Every key is checked against every other.
func (s site) upserts(rows int, flags ...string) side {
	s.ingestion(upsertMode)
	s.orders("rows.parquet", 0, rows, 0)
	want := s.run("byhand", "", "SELECT "+ordersDigest+" FROM 'rows.parquet'").row()
	return func() sample {
		run := s.run("lakepact", append([]string{"build"}, flags...)...)
		agree("the table", []string{s.query("SELECT " + ordersDigest + " FROM main.sales.orders")}, []string{want})
		return run
	}
}

func (s site) testCopies(copies int, flags ...string) side {
	s.contracts()
	s.lineitem(s.scale, copies, "")
	return s.tests(fluidTester("lakepact", fluidFile, flags...), nil)
}

// underMemoryLimit holds the whole process to the limit, and not only DuckDB's share.
func underMemoryLimit(b *bench) {
	rows, flags := b.scaled(60_000_000, 100), []string{"--memory-limit", fmt.Sprint(memoryLimit>>30, "GiB")}
	add := func(verb string, run sample) {
		b.add(row{
			work: fmt.Sprintf("%s %s rows with `%s`", verb, count(rows), strings.Join(flags, " ")), ours: run.String(),
			ratio: fmt.Sprintf("%.2f of the limit", float64(run.peakBytes)/memoryLimit), target: "ends within the limit",
		}, run.peakBytes <= memoryLimit)
	}
	add("Test", b.at("test").testCopies(10, flags...)())
	s := b.at("load")
	load := s.upserts(rows, flags...)
	add("Load", load())
	add("Update", load())
	agree("the updated rows", []string{s.query("SELECT sum(rows_updated) FROM main.ops.ctrl_ingestion_runs")}, []string{strconv.Itoa(rows)})
}
