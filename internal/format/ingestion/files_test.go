package ingestion_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/project"
)

func TestDefaults(t *testing.T) {
	p := valid(t, tree{
		"project.yaml": `defaults:
  catalog: everywhere
  schema: last
  schemas: {silver: clean}
  mode: {silver: overwrite, default: append}
  operations: {operations: {criticality: low, runbook_url: book}, ownership: {steward: sam, support_group: help}}
  adapters: {databricks: {catalog: bricks}}
`,
		"contracts/databricks/a.ingestion.yaml": fromTable + "target: {table: a, schema: ''}\nlayer: silver\noperations: {criticality: high, steward: kim}",
		"b.yml":                                 fromTable + "target: {table: b}\nmode:",
	})
	a, b := loadOf(t, p, "a"), loadOf(t, p, "b")
	same(t, []any{a.Table.Name.String(), a.Write.Mode, b.Table.Name.String(), b.Write.Mode}, []any{"bricks.clean.a", model.Overwrite, "everywhere.last.b", model.Append})
	same(t, a.Evidence.Operations, map[string]string{
		"criticality": "high", "runbook_url": "book", "ownership_json": `{"steward":"kim","support_group":"help"}`,
		"alert_on_failure": "false", "alert_on_quality_fail": "false",
	})
}

func TestConnectionAndSiblings(t *testing.T) {
	files := tree{
		"lakepact.yml": "specs: [.]",
		"db.yaml":      "_metadata: {contract_version: 1.0.0}\nconnector: postgres\nurl: jdbc:postgresql://db/shop\ntable: shop.public.old\noptions: {ssl: yes, sslmode: require}",
		"t.ingestion.yml": toTable + "source: {type: connection, connection_path: db.yaml, table: orders, options: {sslmode: verify-full}}\n" +
			"annotations: {table: {description: inline, tags: {lost: x}}}",
		"t.annotations.yaml": "target: {table: T}\ntable: {description: beside}\ncolumns: {}",
		"t.access.json":      `{"grants": [{"principal": "bi", "privileges": "select, apply_tag"}]}`,
	}
	for _, paths := range [][]string{nil, {"t.ingestion.yml"}, {"t.access.json"}} {
		load := loadOf(t, valid(t, files, paths...), "t")
		same(t, load.Source, &model.DatabaseSource{URL: "jdbc:postgresql://db/shop", Table: "orders", Options: map[string]model.Secretive{"ssl": "true", "sslmode": "verify-full"}})
		same(t, []any{load.Table.Comment, len(load.Table.Tags), load.Table.Grants}, []any{"beside", 0, model.Grants{"bi": {"APPLY TAG", "SELECT"}}})
	}
}

func TestProblemsBetweenFiles(t *testing.T) {
	connected := func(path string) string {
		return toTable + "source: {type: connection, connection_path: '" + path + "'}"
	}
	steps := func(text string) tree {
		return tree{"t.ingestion.yaml": plain, "project.yaml": "execution_order:\n" + text}
	}
	const step = "- {name: a, contracts: {databricks: t.ingestion.yaml}"
	for name, test := range map[string]struct {
		files tree
		want  string
	}{
		"a connection outside":     {tree{"db.yaml": "type: sql", "in/t.ingestion.yaml": connected("../db.yaml")}, "error:path-outside"},
		"a missing connection":     {tree{"t.ingestion.yaml": connected("db.yaml")}, "error:file-unreadable"},
		"no project to start in":   {tree{"t.ingestion.yaml": connected("project://db.yaml")}, "error:no-project-file"},
		"a wrapped sibling":        {tree{"t.ingestion.yaml": plain, "t.access.yaml": "access: {grants: []}"}, "error:invalid-value"},
		"a broken sibling":         {tree{"t.ingestion.yaml": plain, "t.access.yaml": "grants: ["}, "error:yaml-syntax"},
		"a sibling of another":     {tree{"t.ingestion.yaml": plain, "t.access.yaml": "target: {table: u}"}, "error:files-disagree"},
		"a sibling left behind":    {tree{"t.ingestion.yaml": plain, "old.access.yaml": "grants: []"}, "warning:no-effect"},
		"a sibling in capitals":    {tree{"t.ingestion.yaml": plain, "t.access.YAML": "grants: []"}, "error:file-misnamed"},
		"a sibling from Notepad":   {tree{"t.ingestion.yaml": plain, "t.access.yaml.txt": "grants: []"}, "error:file-misnamed"},
		"a sibling as text":        {tree{"t.ingestion.yaml": plain, "t.Annotations.txt": "columns: {}"}, "warning:file-misnamed"},
		"a misspelt sibling":       {tree{"t.ingestion.yaml": plain, "t.acess.yaml": "grants: []"}, "warning:file-misnamed"},
		"only a backup":            {tree{"t.ingestion.yaml": plain, "t.access.yaml.bak": "grants: []"}, "warning:file-misnamed"},
		"a sibling and its backup": {tree{"t.ingestion.yaml": plain, "t.access.yaml": "grants: []", "t.access.yaml~": "", "t.access.log": "", "t.notes.txt": ""}, ""},
		"a broken contract":        {tree{"t.ingestion.yaml": "source: ["}, "error:yaml-syntax"},
		"an empty contract":        {tree{"t.ingestion.yaml": ""}, "error:wrong-type"},
		"a broken project":         {tree{"t.ingestion.yaml": plain, "project.yaml": "defaults: ["}, "error:yaml-syntax"},
		"a misspelled default":     {tree{"t.ingestion.yaml": plain, "project.yaml": "defaults: {mdoe: upsert}"}, "warning:unknown-key"},
		"a step without its file":  {steps("- {name: a, contracts: {databricks: gone.yaml}}"), "error:contract-missing"},
		"an unknown step":          {steps(step + ", depends_on: b}"), "error:unknown-step"},
		"a step that needs itself": {steps(step + ", depends_on: [a]}"), "error:build-cycle"},
		"two steps of one name":    {steps(step + "}\n" + step + "}"), "error:duplicate-step"},
		"a copy in dist":           {tree{"t.ingestion.yaml": plain, "dist/t.ingestion.yaml": "source: 1"}, ""},
		"a spec called project":    {tree{"t.ingestion.yaml": plain, "project.yaml": "table: c.s.project\ncolumns: [{name: id, type: int}]"}, ""},
		"a mask that is handed over": {
			tree{"lakepact.yml": "manage: {masks: false}", "t.ingestion.yaml": plain + "access: {column_masks: {a: {function: f}}}"}, "error:not-managed warning:REVIEW_REQUIRED",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, diags := open(t, test.files, project.Options{})
			same(t, findings(diags), test.want)
		})
	}
}

func TestSteps(t *testing.T) {
	files := tree{
		"project.yaml": `execution_order:
- {name: late, depends_on: [notebook], contracts: {databricks: contracts/databricks/u.yaml}}
- {name: seed, contracts: {databricks: contracts/databricks/t.yaml, aws: contracts/aws/t.yaml}}
- {name: again, contracts: {databricks: 'contracts\databricks\t.yaml'}}
schedule: {adapters: {databricks: {extra_tasks: [{task_key: notebook, depends_on: [again]}]}}}
`,
		"contracts/databricks/t.yaml": plain,
		"contracts/databricks/u.yaml": fromTable + "target: {catalog: c, table: u}",
		"contracts/aws/t.yaml":        plain,
	}
	p := valid(t, files)
	same(t, []any{p.Files, after(buildOf(t, p, "again")), after(buildOf(t, p, "late"))}, []any{2, []string{"seed false"}, []string{"again true"}})
	same(t, valid(t, files, "contracts/aws").Contracts[0].File, "contracts/aws/t.yaml")
	root := valid(t, files, "contracts/databricks/u.yaml").Root
	here, _ := filepath.Abs(".")
	same(t, root, here)
}

// ContractForge would guess c.marts.orders, from the reader's own schema (F11).
func TestRefsAreLookedUp(t *testing.T) {
	files := tree{
		"project.yaml":               "defaults: {catalog: c, schemas: {gold: marts, bronze: landing}}",
		"contracts/silver/o.yaml":    fromTable + "target: {catalog: other, schema: clean, table: orders}\nlayer: silver",
		"contracts/silver/raw.yaml":  fromTable + "target: {table: orders}",
		"contracts/gold/sum.yaml":    "layer: gold\ntarget: {table: sum}\nsource: {type: sql, query: 'SELECT * FROM {{ table_ref:silver.Orders }}, {{table_ref:bronze.gone}}'}",
		"contracts/gold/suffix.yaml": "layer: gold\ntarget: {schema: shop_gold, table: x}\nsource: {type: table, ref: silver.gone}",
		"contracts/gold/given.yaml":  "layer: gold\ntarget: {table: y}\nsource: {type: table, table_ref: {layer: silver, table: orders, schema: mine}}",
	}
	for _, paths := range [][]string{nil, {"contracts/gold"}} {
		p, diags := open(t, files, project.Options{Paths: paths, Offline: true})
		same(t, findings(diags), "warning:ref-guessed warning:ref-guessed")
		same(t, reads(loadOf(t, p, "sum")), "[c.landing.gone other.clean.orders]")
		same(t, reads(loadOf(t, p, "suffix")), "[c.shop_silver.gone]")
		same(t, reads(loadOf(t, p, "given")), "[c.mine.orders]")
	}
	files["contracts/silver/o.yaml"] += "\nbroken: true"
	same(t, reads(loadOf(t, valid(t, files, "contracts/gold"), "sum")), "[c.landing.gone other.clean.orders]")
	files["contracts/silver/p.yaml"] = strings.Replace(files["contracts/silver/o.yaml"], "clean", "cleaner", 1)
	_, diags := open(t, files, project.Options{Paths: []string{"contracts/gold/sum.yaml"}})
	same(t, findings(diags), "error:ref-ambiguous warning:ref-guessed")
}

func TestEvidenceSchema(t *testing.T) {
	environments := "default_environment: dev\nenvironments: {dev: dev.yaml, prod: prod.yaml}\n"
	base := tree{
		"t.ingestion.yaml": plain, "project.yaml": environments,
		"dev.yaml": "adapter: databricks\nevidence: {schema: dev_ops}", "prod.yaml": "environment: {adapter: databricks, evidence: {catalog: p, schema: prod_ops}}",
	}
	deployed := tree{"project.yaml": environments + "deployment: {databricks: {evidence_catalog: job}}"}
	for _, test := range []struct {
		more      tree
		env, want string
	}{
		{tree{"project.yaml": "name: bare"}, "", "main.ops"},
		{nil, "", "main.dev_ops"},
		{deployed, "", "job.dev_ops"},
		{deployed, "prod", "p.prod_ops"},
		{tree{"t.environment.yaml": "adapter: databricks\nevidence: {schema: own}"}, "prod", "p.own"},
		{tree{"lakepact.yml": "targets: {a: {catalogs: {main: m}}}"}, "", "m.dev_ops"},
		{tree{"lakepact.yml": "targets: {a: {evidence_schema: x.y, catalogs: {'*': m}}}"}, "prod", "x.y"},
	} {
		files := maps.Clone(base)
		maps.Copy(files, test.more)
		p, diags := open(t, files, project.Options{Env: test.env})
		same(t, findings(diags), "")
		same(t, loadOf(t, p, "t").Evidence.Schema.String(), test.want)
	}
}

func TestARecursiveCTEIsNoTable(t *testing.T) {
	p := valid(t, tree{"t.ingestion.yaml": toTable + `source: {type: sql, query: "WITH RECURSIVE Up AS (SELECT id FROM staff UNION ALL SELECT id FROM up) SELECT * FROM up"}`})
	source := loadOf(t, p, "t").Source.(*model.QuerySource)
	same(t, source.SQL, "WITH RECURSIVE `Up` AS (SELECT `id` FROM `c`.`s`.`staff` UNION ALL SELECT `id` FROM `up`) SELECT * FROM `up`")
	same(t, source.Reads, []dbsql.Name{dbsql.NewName("c", "s", "staff")})
}

func TestTargetRenamesCatalogs(t *testing.T) {
	p := valid(t, tree{
		"lakepact.yml": "targets: {dev: {catalogs: {C: dev, dev: never, '*': rest}, storage: {'s3://shop': data}}}",
		"t.ingestion.yaml": toTable + `source: {type: sql, query: "WITH o AS (SELECT * FROM o) SELECT s.f(1) FROM o, ref.d, x.y.z;"}
filter_expression: id IN (SELECT id FROM c.s.kept)
access: {row_filters: [{name: n, function: sec.f, columns: id}]}`,
	})
	load := loadOf(t, p, "t")
	same(t, load.Source.(*model.QuerySource).SQL, "WITH `o` AS (SELECT * FROM `dev`.`s`.`o`) SELECT `dev`.`s`.`f`(1) FROM `o` CROSS JOIN `dev`.`ref`.`d` CROSS JOIN `rest`.`y`.`z`")
	same(t, load.Prepare.Filter, expr(t, "id IN (SELECT id FROM dev.s.kept)"))
	same(t, []string{load.Table.Name.String(), load.Table.RowFilter.Function.String()}, []string{"dev.s.t", "dev.sec.f"})
	same(t, p.Context.Target.Storage, map[string]string{"s3://shop/": filepath.Join(p.Root, "data")})
}

// Sent as written, it would read the production catalog.
func TestUnreadSQLIsNotSentUnderRenamedCatalogs(t *testing.T) {
	files := tree{"t.ingestion.yaml": toTable + "source: {type: sql, query: 'FROM c.s.a |> SELECT 1;'}"}
	same(t, loadOf(t, valid(t, files), "t").Source, &model.QuerySource{SQL: "FROM c.s.a |> SELECT 1"})
	files["lakepact.yml"] = "targets: {dev: {catalogs: {c: dev}}}"
	same(t, buildOf(t, valid(t, files), "t").Work.(*model.Refused).Why.Code, "sql-not-read")
}
