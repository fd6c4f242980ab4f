package project

import (
	"strings"
	"testing"
)

func TestNamesThatOnlyLookRightDrawAWarning(t *testing.T) {
	const (
		spec      = "table: m.s.a\ncolumns: [{name: id, type: int}]\n"
		ingestion = "source: {type: sql, query: SELECT 1 AS id}\ntarget: {catalog: m, schema: s, table: a}\nmode: append\n"
		odcs      = "apiVersion: v3.1.0\nkind: DataContract\nid: a\nversion: 1.0.0\nstatus: active\nschema: [{name: a, properties: [{name: id\u00a0, logicalType: integer}]}]\n"
	)
	for name, c := range map[string]struct{ file, text, want string }{
		"a quoted principal":   {"a.yml", spec + "grants: [{principal: “analysts”, privileges: [SELECT]}]", "the curly quotes are part of the principal “analysts”"},
		"a zero-width space":   {"a.yml", spec + "grants: [{principal: ana\u200blysts, privileges: [SELECT]}]", `the principal "ana\u200blysts" holds U+200B`},
		"an owner":             {"a.yml", spec + "owner: \u200eteam", "holds U+200E"},
		"a tag's value":        {"a.yml", spec + "tags: {pii: ‘yes’}", "the tag value ‘yes’"},
		"a column":             {"a.yml", "table: m.s.a\ncolumns:\n- name: id\u00a0\n  type: int", `the column "id\u00a0" holds U+00A0`},
		"a field, in SQL":      {"a.sql", "CREATE TABLE m.s.a (c ARRAY<STRUCT<`id\u00a0`: INT>>)", "U+00A0"},
		"FLUID":                {"a.fluid.yaml", strings.NewReplacer("name: id", "name: “id”", "databricks, format: delta_table", "local, format: csv", "database: dev, schema: s, table: a", "path: a.csv").Replace(product("p", "a")), "the column “id”"},
		"an ingestion":         {"a.ingestion.yaml", ingestion + "access: {grants: [{principal: “analysts”, privileges: [SELECT]}]}", "the principal “analysts”"},
		"ODCS":                 {"a.odcs.yaml", odcs, "U+00A0"},
		"other scripts, prose": {"a.yml", spec + "comment: “a”\nowner: l’équipe\ntags: {نام\u200cها: 10\u00a0km, 氏\u3000名: x}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, tree{c.file: c.text})
			_, diags := Load(Options{Paths: []string{c.file}, CheckOnly: true})
			var got []string
			for _, d := range diags {
				if d.Code == "lookalike-name" && d.File == c.file {
					got = append(got, d.Error())
				}
			}
			if diags.HasErrors() || len(got) != min(len(c.want), 1) || !strings.Contains(strings.Join(got, ""), c.want) {
				t.Errorf("got %v, want one warning with %q", diags, c.want)
			}
		})
	}
}
