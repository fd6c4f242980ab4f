package ingest_test

import (
	"fmt"
	"strings"
	"testing"
)

// declares makes the table, and a spec that declares it.
func (s *site) declares(columns string) {
	s.sql("CREATE OR REPLACE TABLE main.s.t (" + columns + ")")
	s.write("lakepact.yml", "specs: [.]")
	s.write("t.sql", "CREATE TABLE main.s.t ("+columns+");")
}

func TestDeclaredTypesChangeNoValue(t *testing.T) {
	for to, c := range map[string]struct{ fit, want, misfits string }{
		"date": {
			"' 2024-1-2', '2024-01-03T00:00:00.000Z', NULL", " 2024-01-02 2024-01-03",
			"'45323'; '2024'; '2024-01-02 to 2024-03-04'; '2024-01-02 23:30:00'; '01/02/2024'",
		},
		"timestamp":     {"'2024-01-02', '2024-01-02T10:00:00+05:00'", "2024-01-02 00:00:00 2024-01-02 05:00:00", "'45323'"},
		"timestamp_ntz": {"'2024-01-02 9:00', '2024-01-02T10:00:00Z'", "2024-01-02 09:00:00 2024-01-02 10:00:00", "'2024-01-02T10:00:00+05:00'"},
		"decimal(20,2)": {"'1.500', '2.5e-1', '123456789012345678.91'", "0.25 1.50 123456789012345678.91", "'1234567890123456.789'; '1e-3'; '1,50'; 1.005"},
		"float":         {"'0.1', '-Inf', '0e5', '16777216'", "-Infinity 0.0 0.1 1.6777216E7", "'16777217'; '1e50'; '1e-50'; '12D'; 1e50D"},
		"boolean":       {"'yes'", "true", "'x'"},
		"int":           {"1.0, 2", "1 2", "'1.5'; 1.5; 3000000000"},
	} {
		t.Run(to, func(t *testing.T) {
			s := newSite(t)
			s.declares("v " + to)
			s.loads(from("v", "("+strings.ReplaceAll(c.fit, ", ", "), (")+")"))
			for misfit := range strings.SplitSeq(c.misfits, "; ") {
				s.refuses("which is no "+to, from("v", "("+misfit+")"))
			}
			s.gives("SELECT string(v) FROM main.s.t ORDER BY v", c.want)
		})
	}
}

func TestAMisfitNamesItsPlace(t *testing.T) {
	s := newSite(t)
	s.write("in/a.csv", "id,d,n\n1,45323,1.005\n2,2024-03-01,1.005\n")
	const problem, history = `the column d of in holds "45323", which is no `, "mode: historical\nmerge_keys: [id]\nscd2_effective_from_column: d"
	s.refuses(problem+"date", csvFolder, "transform: {cast: {d: date}}")
	s.refuses(problem+"timestamp", csvFolder, history)
	s.refuses("the column d of in holds a value, which", csvFolder, "transform: {cast: {d: date}}", "annotations: {columns: {d: {pii: {type: name}}}}")
	s.loads(csvFolder, history, "transform: {cast: {n: 'decimal(9,2)'}}", "quality_rules: {expressions: [{name: long, expression: length(d) > 5}]}", "on_quality_fail: quarantine")
	s.gives("SELECT n, string(valid_from) FROM main.s.t", "1.01,2024-03-01 00:00:00")
}

func TestTheReaderKnowsTheDeclaredTypes(t *testing.T) {
	s := newSite(t)
	s.declares("id INT, n DECIMAL(9,2)")
	s.write("in/a.csv", "id,n\n1,1.005\n")
	s.refuses("value-rounded", "source: {type: csv, path: in, options: {header: true}, read: {schema: 'id INT, n DECIMAL(9,2)'}}")
	s.write("in/a.csv", "id;n\n1;45.000\n")
	s.warned(s.loads("source: {type: csv, path: in, options: {header: true, sep: ;}}"), "csv-points")
}

func TestAColumnThatIsRenamedAwayKeepsNoType(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE main.s.t (n STRING, total BIGINT)")
	s.write("in.json", `{"n":5}`)
	s.loads("source: {type: json, path: in.json}", "column_mapping: {n: total}")
	s.holds(",5")
}

func TestRowsAreOrderedByTheirDeclaredTypes(t *testing.T) {
	s := newSite(t)
	s.declares("id INT, v DECIMAL(20,0), s STRUCT<v: INT>")
	rows := from("id, v, s", "('1', '9', named_struct('v', '9')), ('01', '10000000000000000000', named_struct('v', '10'))")
	for _, order := range []string{"v", "s.v"} {
		result := s.loads(rows, "mode: overwrite", "transform: {deduplicate: {keys: [id], order_by: "+order+"}}")
		if s.gives("SELECT id, s.v FROM main.s.t", "1,10"); len(result.Warnings) > 0 {
			t.Error(result.Warnings)
		}
	}
	for _, v := range []string{"10000000000000000001", "10000000000000000002"} {
		s.loads(from("v", "('"+v+"')"), "watermark_columns: [v]")
	}
	s.gives("SELECT count(*) FROM main.s.t", "3")
}

func TestOrderOfTextWarns(t *testing.T) {
	for keys, code := range map[string]string{
		"watermark_columns: [v]\ntransform: {%s}":                                                                     "watermark-text",
		"transform: {deduplicate: {keys: [id], order_by: v}, %s}":                                                     "order-text",
		"mode: historical\nmerge_keys: [id]\nscd2_sequence_by: v\nscd2_late_arriving_policy: ignore\ntransform: {%s}": "order-text",
	} {
		t.Run(code, func(t *testing.T) {
			s := newSite(t)
			rows := from("id, v", "(1, '2024-01-02T08:00:00')")
			s.warned(s.loads(rows, fmt.Sprintf(keys, "")), code)
			if warnings := s.loads(rows, fmt.Sprintf(keys, "cast: {v: string}")).Warnings; len(warnings) > 0 {
				t.Error(warnings)
			}
		})
	}
}

func TestEveryRowWithoutItsKeyIsQuarantined(t *testing.T) {
	s := newSite(t)
	s.loads(from("id, v", "(NULL, 1), (NULL, 2), (NULL, 3), (1, 1), (1, 2)"), "mode: upsert", "merge_keys: [id]",
		"transform: {deduplicate: {keys: [id], order_by: v}}", "on_quality_fail: quarantine")
	s.holds("1,2")
	s.gives("SELECT record_payload FROM main.ops.ctrl_ingestion_quarantine ORDER BY 1", `{"v":1} {"v":2} {"v":3}`)
}

func TestSensitiveWatermarkIsRefused(t *testing.T) {
	s := newSite(t)
	s.exempting("lakepact@localhost")
	rows, mark := from("id, email", "(1, 'ann@example.com')"), "watermark_columns: [email]"
	s.refuses("watermark-masked", rows, mark, masked)
	s.refuses("watermark-masked", rows, mark, "annotations: {columns: {email: {pii: {type: email}}}}")
	s.loads(rows, "watermark_columns: [id]", "access: {row_filters: [{name: few, function: main.s.keep, columns: id}]}")
}
