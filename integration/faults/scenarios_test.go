//go:build integration && linux && amd64

package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// scenario is a command, the state in which it starts, and what may be seen of its work.
type scenario struct {
	name  string
	setUp func(*site)
	// prelude runs on each copy of that site, for what is bound to its workspace. It returns more arguments.
	prelude func(*site) []string
	command []string

	probes []probe
	// analystSees is what the restricted reader finds in the end.
	analystSees probe
	// settled holds once the next run has ended.
	settled []probe
	// confirm runs lakepact's own checks then.
	confirm func(*site)

	// refusesRepeat is in the refusal of a command whose work is all done.
	refusesRepeat string
	// onlyOnce is a query that is true once the run is on record, for a command that would do its work again.
	onlyOnce string
	// only names the faults of a scenario that differs from another in little but what the next run must repair.
	only []string
	// careless marks a command that is meant to do harm.
	careless bool
}

func scenarios() []*scenario {
	variants := slices.Concat(ingestions(), writeModes(), []*scenario{transforming(), merging()})
	for _, sc := range variants {
		sc.only = []string{kill.name}
	}
	return append([]*scenario{applying(), applyingSaved(), applyingFirst(), undoing(), acquiring(), ingestingNewFiles()}, variants...)
}

// estate lets the analyst read the whole catalog, so that only masks and filters stand in the way.
const estate = `CREATE SCHEMA main.s;
	GRANT USE CATALOG, USE SCHEMA, SELECT ON CATALOG main TO analysts;
	CREATE FUNCTION main.s.hide(v STRING) RETURNS STRING RETURN if(is_account_group_member('analysts'), '***', v);
	CREATE FUNCTION main.s.blank(v STRING) RETURNS STRING RETURN if(is_account_group_member('analysts'), '-', v);
	CREATE FUNCTION main.s.shown(region STRING) RETURNS BOOLEAN RETURN NOT is_account_group_member('analysts') OR region = 'open'`

var (
	applyAll = []string{"apply", "--yes", "--allow-destructive", "--parallel", "1"}
	build    = []string{"build", "--parallel", "1"}
)

func expectEmptyPlan(s *site) { s.run("drift") }

const (
	staff = `{table: main.s.staff, row_filter: {function: main.s.shown, columns: [region]},
  columns: [{name: region, type: string}, {name: email, type: string, mask: main.s.%s}]}`
	ordersBefore = "{table: main.s.orders, columns: [{name: id, type: int}, {name: amount, type: string}, {name: note, type: string}]}"
	ordersAfter  = `{table: main.s.orders, columns: [{name: id, type: int}, {name: amount, type: int, using: "CAST(amount AS INT) * 100"}]}`
	// A conversion that ran twice would show in the amounts.
	ordersQuery, oldOrders, newOrders = "SELECT * FROM main.s.orders", "1,5,gift 2,7,rush", "1,500 2,700"

	legacy, legacyQuery = "{table: main.s.legacy, columns: [{name: id, type: int}]}", "SELECT * FROM main.s.legacy"
)

var (
	specsBefore = files{"tables/orders.yml": ordersBefore, "tables/staff.yml": fmt.Sprintf(staff, "hide"), "tables/legacy.yml": legacy}
	specsAfter  = files{"tables/orders.yml": ordersAfter, "tables/staff.yml": fmt.Sprintf(staff, "blank")}
	staffRows   = rows("SELECT * FROM main.s.staff", "open,secret1 secret2,secret3")
)

// deployed leaves three tables with rows, and specs that rewrite one, swap the mask of another and drop the third.
func deployed(project string) func(*site) {
	return func(s *site) {
		s.write(files{"lakepact.yml": "name: shop\ntargets: {dev: {mode: strict}}\n" + project})
		s.write(specsBefore)
		s.run("query", estate)
		s.run(applyAll...)
		s.run("query", `INSERT INTO main.s.orders VALUES (1, '5', 'gift'), (2, '7', 'rush'); INSERT INTO main.s.legacy VALUES (9);
			INSERT INTO main.s.staff VALUES ('open', 'secret1'), ('secret2', 'secret3')`)
		s.write(specsAfter)
		s.check(os.Remove(filepath.Join(s.dir, "tables/legacy.yml")))
	}
}

func applying() *scenario {
	return &scenario{
		name: "apply", setUp: deployed(""), command: applyAll, confirm: expectEmptyPlan,
		probes:      []probe{staffRows, rows(ordersQuery, oldOrders, newOrders), rows(legacyQuery, "9", absent)},
		analystSees: rows(staffRows.query, "open,-"),
	}
}

// applyingSaved keeps its lock and history in tables.
func applyingSaved() *scenario {
	sc := applying()
	sc.name, sc.setUp, sc.refusesRepeat = "apply-saved", deployed("history_schema: main.history"), "stale"
	sc.prelude = func(s *site) []string {
		s.run("plan", "--no-rehearsal", "-o", "plan.json")
		return []string{"plan.json"}
	}
	return sc
}

// applyingFirst starts from nothing, at the default parallelism and with no leave to lose data.
// Its stages come in another order each time, and the nth is struck whichever it is.
func applyingFirst() *scenario {
	const seeded = "{table: main.s.%s, columns: [{name: id, type: int, nullable: false}, {name: v, type: string}], seed: [{id: 1, v: a}, {id: 2, v: b}]}"
	return &scenario{
		name: "first-apply", command: []string{"apply", "--yes"}, confirm: expectEmptyPlan, only: []string{kill.name, interrupt.name},
		setUp: func(s *site) {
			s.write(files{
				"lakepact.yml": "name: shop\ntargets: {dev: {}}\n", "tables/t.yml": fmt.Sprintf(seeded, "t"), "tables/u.yml": fmt.Sprintf(seeded, "u"),
				"tables/both.yml": "{view: main.s.both, query: 'SELECT t.id, u.v FROM main.s.t JOIN main.s.u ON t.id = u.id'}",
			})
		},
		probes: []probe{
			rows("SELECT * FROM main.s.t", absent, "", "1,a 2,b"), rows("SELECT * FROM main.s.u", absent, "", "1,a 2,b"),
			rows("SELECT * FROM main.s.both", absent, "1,a 2,b"),
		},
	}
}

func undoing() *scenario {
	return &scenario{
		name: "undo", setUp: deployed(""), command: []string{"undo", "--yes", "--allow-destructive", "--parallel", "1"},
		prelude: func(s *site) []string {
			id := runOf(s, s.run("apply", "--yes", "--allow-destructive", "--no-rehearsal", "-f", "json"))
			s.write(specsBefore)
			return []string{id}
		},
		probes:        []probe{staffRows, rows(ordersQuery, newOrders, oldOrders), rows(legacyQuery, absent, "9")},
		analystSees:   rows(staffRows.query, "open,***"),
		confirm:       expectEmptyPlan,
		refusesRepeat: "undone",
	}
}

// runOf finds the run's id in the output of apply -f json.
func runOf(s *site, output string) string {
	_, id, found := strings.Cut(output, `"run_id": "`)
	if id, _, _ = strings.Cut(id, `"`); !found || id == "" {
		s.Fatalf("no run is named in\n%s", output)
	}
	return id
}

const (
	fluidHead = "fluidVersion: 0.7.6\nkind: DataProduct\nid: shop\nname: Shop\nmetadata: {owner: {team: data}}\n"
	inTable   = "binding: {platform: databricks, format: delta_table, location: {database: main, schema: s, table: t}}"
	inFile    = "binding: {platform: local, format: csv, location: {path: out/t.csv}}"
	columns   = "contract: {schema: [{name: id, type: int, required: true, labels: {unique: 'true'}}, {name: v, type: string}]}"
)

func fluid(name, contract string, first, second files, probes ...probe) *scenario {
	return &scenario{
		name: name, command: build, probes: probes,
		setUp: func(s *site) {
			s.write(files{"contract.fluid.yaml": fluidHead + contract})
			s.write(first)
			s.run(applyAll...)
			s.run(build...)
			s.write(second)
		},
		// It holds the run records to the rows.
		confirm: func(s *site) { s.run("verify", "--strict") },
	}
}

// transforming replaces a file, and then a table.
func transforming() *scenario {
	const contract = `builds:
- {id: file, pattern: embedded-logic, engine: sql, outputs: [file], properties: {sql: "SELECT id, v FROM 'in.csv'"}}
- {id: table, pattern: embedded-logic, engine: sql, outputs: [table], properties: {sql: "SELECT id, v FROM 'in.csv'"}}
exposes:
- {exposeId: file, kind: table, ` + inFile + ", " + columns + `}
- {exposeId: table, kind: table, ` + inTable + ", " + columns + "}\n"
	return fluid("fluid-sql", contract, files{"in.csv": "id,v\n1,a\n"}, files{"in.csv": "id,v\n2,b\n3,c\n"},
		probe{file: "out/t.csv", states: []string{"1,a id,v", "2,b 3,c id,v"}}, rows("SELECT * FROM main.s.t", "1,a", "2,b 3,c"))
}

// acquiring appends above a cursor, with a dead letter.
func acquiring() *scenario {
	const contract = `builds:
- id: land
  pattern: acquisition
  engine: duckdb
  properties:
    source: {kind: filesystem, mode: incremental_append, cursor_field: id, connection: {uri: "in/*.csv"}, reader: {format: csv}}
    quality: {gates: [{rule: not_null, columns: [v], severity: error}]}
exposes:
- {exposeId: table, kind: table, ` + inTable + ", contract: {schema: [{name: id, type: int}, {name: v, type: string}]}}\n"
	return fluid("fluid-acquisition", contract, files{"in/1.csv": "id,v\n1,a\n"}, files{"in/2.csv": "id,v\n2,\n3,c\n4,d\n"},
		rows("SELECT * FROM main.s.t", "1,a", "1,a 3,c 4,d"))
}

// merging replaces a row of a key, and adds another, above a cursor.
func merging() *scenario {
	const contract = `builds:
- id: land
  pattern: acquisition
  engine: duckdb
  properties:
    source: {kind: filesystem, mode: incremental_merge, cursor_field: v, connection: {uri: "in/*.csv"}, reader: {format: csv}}
exposes:
- {exposeId: table, kind: table, ` + inTable + ", " + columns + "}\n"
	return fluid("fluid-merge", contract, files{"in/1.csv": "id,v\n1,a\n2,b\n"}, files{"in/2.csv": "id,v\n2,c\n3,d\n"},
		rows("SELECT * FROM main.s.t", "1,a 2,b", "1,a 2,c 3,d"))
}

const (
	fromFile  = "source: {type: csv, path: in, options: {header: true}}\n"
	fromFiles = "source: {type: incremental_files, path: in, format: csv, options: {header: true}}\n"
	intoTable = "target: {catalog: main, schema: s, table: %s}\ntransform: {cast: {id: INT}}\n"
)

// ingestion loads a second batch, or the first where there is no earlier one.
func ingestion(name, contract string, first, second files, probes ...probe) *scenario {
	return &scenario{
		name: name, command: build, probes: probes,
		setUp: func(s *site) {
			if strings.Contains(contract, "access:") {
				s.run("query", estate)
			}
			s.write(files{"t.ingestion.yaml": fmt.Sprintf(intoTable, "t") + contract})
			if s.write(first); first != nil {
				s.run(build...)
			}
			s.write(second)
		},
	}
}

const loaded = "SELECT id, v FROM main.s.t"

func batch(lines string) files { return files{"in/1.csv": "id,v\n" + lines} }

func ingestions() []*scenario {
	protected := ingestion("first-upsert", fromFile+`mode: upsert
merge_keys: [id]
access: {column_masks: {v: {function: main.s.hide}}, row_filters: [{name: open, function: main.s.shown, columns: [region]}]}
`, nil, files{"in/1.csv": "id,v,region\n1,secret1,open\n2,secret2,secret3\n"}, rows(loaded, absent, "", "1,secret1 2,secret2"))
	protected.analystSees, protected.confirm = rows("SELECT id, v, region FROM main.s.t", "1,***,open"), expectEmptyPlan

	watermark := ingestion("watermark", fromFile+"mode: append\nwatermark_columns: [id]\n", batch("1,a\n"), batch("1,a\n2,b\n3,c\n"),
		rows(loaded, "1,a", "1,a 2,b 3,c"))
	watermark.settled = []probe{rows("SELECT sum(rows_written) FROM main.ops.ctrl_ingestion_runs WHERE status = 'SUCCESS'", "3")}

	// It starts with no state at all.
	plain := ingestion("first-append", fromFile+"mode: append\n", nil, batch("1,a\n2,b\n"), rows(loaded, absent, "", "1,a 2,b"))
	plain.onlyOnce = "SELECT count(*) = 0 FROM main.ops.ctrl_ingestion_pending"
	return []*scenario{protected, watermark, plain}
}

// writeModes each load a batch that keeps the first key, changes the second, lacks the third and brings a fourth.
func writeModes() []*scenario {
	const (
		keyed    = "\nmerge_keys: [id]\n"
		complete = "source: {type: csv, path: in, options: {header: true}, read: {source_complete: true}}\n"
	)
	mode := func(name, contract string, p probe) *scenario {
		return ingestion(name, contract, batch("1,a\n2,b\n3,c\n"), batch("1,a\n2,x\n4,d\n"), p)
	}
	return []*scenario{
		mode("overwrite", fromFile+"mode: overwrite\n", rows(loaded, "1,a 2,b 3,c", "1,a 2,x 4,d")),
		mode("hash-diff", fromFile+"mode: hash_diff_upsert\nhash_strategy: all_columns_except"+keyed, rows(loaded, "1,a 2,b 3,c", "1,a 2,x 3,c 4,d")),
		mode("historical", complete+"mode: historical"+keyed,
			rows("SELECT id, v, is_current FROM main.s.t", "1,a,true 2,b,true 3,c,true", "1,a,true 2,b,false 2,x,true 3,c,false 4,d,true")),
		mode("snapshot", complete+"mode: snapshot_reconcile_soft_delete"+keyed,
			rows("SELECT id, v, is_active FROM main.s.t", "1,a,true 2,b,true 3,c,true", "1,a,true 2,x,true 3,c,false 4,d,true")),
	}
}

func ingestingNewFiles() *scenario {
	sc := ingestion("new-files", fromFiles+"mode: append\nquality_rules: {not_null: [v]}\non_quality_fail: quarantine\n",
		batch("1,a\n2,\n"), files{"in/2.csv": "id,v\n3,c\n4,\n"}, rows(loaded, "1,a", "1,a 3,c"))
	sc.settled = []probe{
		rows("SELECT record_payload FROM main.ops.ctrl_ingestion_quarantine", `{"id":2} {"id":4}`),
		rows("SELECT count(*) FROM main.ops.ctrl_ingestion_files", "2"),
	}
	return sc
}
