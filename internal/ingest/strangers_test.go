package ingest_test

import (
	"strings"
	"testing"
)

const csvFolder = "source: {type: csv, path: in, options: {header: true}}"

// keepsSecret fails if a load succeeds, or if its error, its warnings or the evidence hold a value.
func (s *site) keepsSecret(code string) {
	s.Helper()
	result, err := s.runOn(s.Context(), s.db)
	if err == nil || !strings.Contains(err.Error(), code) {
		s.Fatalf("got %v, want %s", err, code)
	}
	said := err.Error() + s.sql("SELECT error_message FROM main.ops.ctrl_ingestion_runs")
	for _, warning := range result.Warnings {
		said += warning.Error()
	}
	if strings.Contains(said, "SECRET") {
		s.Errorf("a value is shown: %s", said)
	}
}

func TestMaskedColumnUnderAnotherHeaderIsRefused(t *testing.T) {
	s := newSite(t)
	s.exempting("lakepact@localhost")
	s.write("in/a.csv", "id,email\n1,a\n")
	s.loads(csvFolder, masked)
	for batch, code := range map[string]string{
		"id,E-Mail\n2,SECRET\n":             "protected-column-renamed",
		"2,SECRET\n3,SECRET\n":              "columns-unknown",
		"People,2024\nid,email\n2,SECRET\n": "columns-unknown",
	} {
		s.write("in/a.csv", batch)
		s.keepsSecret(code)
	}
	s.write("in/a.csv", "id,email\n1,a\n")
	s.write("in/b.csv", "id,E-Mail\n2,SECRET\n")
	s.keepsSecret("protected-column-renamed")
	s.write("in/b.csv", "2,SECRET\n3,SECRET\n")
	s.keepsSecret("no column in common")
	s.write("in/b.csv", "id,email,SECRET\n2,b,c\n")
	s.contract(csvFolder, masked, "schema_policy: strict")
	s.keepsSecret("a new column #3")
	s.holds("1,a")

	s.write("in/b.csv", "id,email,city\n2,b,Oslo\n3,,Rome\n")
	s.loads(csvFolder, masked, "mode: overwrite")
	s.write("in/b.csv", "id,vat\n4,NO1\n")
	s.loads(csvFolder, masked, "mode: overwrite", "annotations: {columns: {vat: {description: Of a company}}}")
	s.holds("1,a,, 4,,,NO1")
}

func TestFirstLoadKeepsAMaskedColumnSecret(t *testing.T) {
	s := newSite(t)
	s.exempting("lakepact@localhost")
	s.write("in/a.csv", "1,SECRET\n2,SECRET\n")
	for _, more := range []string{"", "mode: upsert\nmerge_keys: [identifier]", "select_columns: [identifier, email]"} {
		s.contract(csvFolder, masked, more)
		s.keepsSecret("not have")
	}
	s.write("in.json", `{"id":1,"email":"a"}`+"\n"+`{"id":2,"mail":"SECRET"}`)
	s.contract("source: {type: json, path: in.json}", masked)
	s.keepsSecret("protected-column-renamed")
	s.write("in.json", `{"id":1,"email":null}`)
	s.loads()
}

func TestOverwriteTakesNoFileThatIsNotTheTables(t *testing.T) {
	s := newSite(t)
	s.write("in/a.csv", "id,a\n1,x\n")
	s.loads(csvFolder, "mode: overwrite", "transform: {derive: {origin: \"'shop'\"}}")
	for _, batch := range []string{"\r\n", "Access denied\n", "2,y\n3,z\n"} {
		s.write("in/a.csv", batch)
		if _, err := s.runOn(t.Context(), s.db); err == nil {
			t.Errorf("%q is loaded", batch)
		}
		s.holds("1,x,shop")
	}
	s.write("in/a.csv", "id,a\n")
	s.warned(s.loads(), "source-empty")
	s.holds("")
}

func TestEqualHashesHideNoChange(t *testing.T) {
	for mode, current := range map[string]string{
		"hash_diff_upsert\nhash_strategy: all_columns_except\nhash_exclude_columns: [id]": "true", "historical": "is_current", "snapshot_reconcile_soft_delete": "true",
	} {
		t.Run(strings.Fields(mode)[0], func(t *testing.T) {
			s := newSite(t)
			load := func(columns, row string) {
				s.loads(strings.Replace(from(columns, row), "false", "true", 1), "merge_keys: [id]", "mode: "+mode)
			}
			load("id, tags, phone", "(1, array('a, b'), '555')")
			load("id, tags, phone", "(1, array('a', 'b'), '555')")
			s.gives("SELECT size(tags) FROM main.s.t WHERE "+current, "2")
			load("id, tags, mobile", "(1, array('a', 'b'), '555')")
			s.gives("SELECT mobile FROM main.s.t WHERE "+current, "555")
			if counts := s.loads().Runs[0].Counts; counts.Updated+counts.Inserted > 0 {
				t.Errorf("the same batch again: %+v", counts)
			}
		})
	}
}
