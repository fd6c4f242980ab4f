package load_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestJoinedExportsLoseNoRow(t *testing.T) {
	second := "id,amount,note\n" + strings.Repeat("2,2,x\n", 600)
	for name, content := range map[string]string{
		"a long first export":  "id,amount\n" + strings.Repeat("1,1\n", 500) + second,
		"a short first export": "id,amount\n1,1\n" + second,
		"one row with no head": "1,1\n" + second,
		"rows of text":         "key,money\nA,much\nB,little\n" + second,
		"a narrower second":    second + "id,amount\n" + strings.Repeat("1,1\n", 900),
	} {
		t.Run(name, func(t *testing.T) {
			newSite(t, ordersCSV, content, contractFile, source{}.into(expose{columns: idAmount})).refuses("data-unreadable", "cells")
		})
	}
}

func TestAnInputWithoutASchemaKeepsItsValues(t *testing.T) {
	s := newSite(t, ordersCSV, "amount,code,version\n12345678901234567.89,12E3,1.10\n0.1,45E1,2.0\n",
		contractFile, shop(query("FROM raw", ordersInput), expose{columns: "amount decimal(30,2); code string; version string"}))
	s.build()
	s.wantRows("12345678901234567.89|12E3|1.10 0.10|45E1|2.0")
	s.write(contractFile, shop(query("SELECT version AS v FROM raw", ordersInput), expose{columns: "v string"})).refuses("value-lost", "1.10 is 1.1")

	s.write(contractFile, shop(query("SELECT code FROM 'data/orders.csv'"), expose{}))
	s.wantWarning(s.build(), "number-guessed", "column 2")

	s.write("a.json", `{"n":123456789012345678901,"v":"x"}`, contractFile, shop(query("FROM a", "a.json"), expose{columns: "n decimal(30,2); v string"})).build()
	s.wantRows("123456789012345678901.00|x")
	s.write("a.json", `{"n":12345678901234567.89,"v":"x"}`).refuses("value-lost", "as a string")
	s.write("a.json", `{"n":1,"v":1.10}`).refuses("value-lost", "JSON strings")
}

func TestAnAcquisitionKeepsEveryDigitOrRefuses(t *testing.T) {
	for _, tt := range []struct{ file, content, columns, rows string }{
		{"a.csv", "id,n\n1,10.25\n", "id int; n number", "1|10.25"},
		{"a.csv", "id,n\n1,12345678901234567.89\n", "id int; n number", ""},
		{"a.csv", "id,n\n1,12345678901234567.89\n", "id int", "1|12345678901234567.89"},
		{"a.csv", "id,n\n1,12E3\n", "id int", "1|12E3"},
		{"a.json", `{"n":12}`, "n string", "12"},
		{"a.json", `{"n":1.50}`, "n string", ""},
		{"a.json", `{"n":12345678901234567.89}`, "n number", ""},
		{"a.json", `{"n":0.30000000000000004,"o":{"p":[1.5,null]}}`, "", "0.30000000000000004|{'p': [1.5, NULL]}"},
		{"a.json", `{"o":{"n":12345678901234567.89}}`, "", ""},
		{"a.json", `{"n":[1.5, null, 12345678901234567.89]}`, "", ""},
		{"a.json", `[{"n":"a"}, {"n":12345678901234567.89}]`, "", ""},
		{"a.json", `[{"n":"a"}, {"n":{"p":[1234567890123456789e-2]}}]`, "", ""},
		{"a.json", `{"\u00e9/":12345678901234567.89}`, "", ""},
		{"a.json", `{"n":{"p":12345678901234567.89}}`, "n variant", ""},
		{"a.json", `{"n":0.10000000000000000001}`, "n decimal(30,20)", ""},
		{"a.json", `{"n":0.10000000000000000001,"m":0.5,"t":":12345678901234567.89"}`, "n double", "0.1|0.5|:12345678901234567.89"},
	} {
		t.Run(tt.content+tt.columns, func(t *testing.T) {
			s := newSite(t, tt.file, tt.content, contractFile, source{uri: tt.file}.into(expose{columns: tt.columns}))
			if tt.rows == "" {
				s.refuses("value-lost")
				return
			}
			s.build()
			s.wantRows(tt.rows)
		})
	}
}

func TestEachFileOfAGlobIsJudgedAlone(t *testing.T) {
	const strict = "schemaPolicy: strict"
	for name, tt := range map[string]struct{ ext, second, policy, code string }{
		"no header":        {"csv", "a,b\nc,d\n", "", "schema-changed"},
		"an error page":    {"csv", "<html>\n<p>Not found</p>\n", "", "schema-changed"},
		"an error object":  {"json", `{"error":"not found"}`, "", "schema-changed"},
		"no objects":       {"json", `[1, 2]`, "", "data-unreadable"},
		"a column less":    {"csv", "id\n3\n", strict, "schema-changed"},
		"a JSON key fewer": {"json", `{"id":3}`, strict, "schema-changed"},
	} {
		t.Run(name, func(t *testing.T) {
			first := map[string]string{"csv": twoOrders, "json": `{"id":1,"amount":1}`}[tt.ext]
			s := newSite(t, "data/1."+tt.ext, first, "data/2."+tt.ext, tt.second,
				contractFile, source{uri: "data/*." + tt.ext}.into(expose{columns: "id int; amount decimal(9,2)", contract: tt.policy}))
			s.refuses(tt.code, "2."+tt.ext)
			if tt.policy == "" {
				s.write(contractFile, shop(query("FROM raw", "{name: raw, path: 'data/*."+tt.ext+"'}"), expose{})).refuses(tt.code, "2."+tt.ext)
			}
		})
	}
}

func TestAJSONFileOfNoRecordsChangesNothingInAGlob(t *testing.T) {
	s := newSite(t, "data/1.json", "[]", "data/2.json", `[{"id":1,"amount":1}]`, "data/3.json", "\n",
		contractFile, source{uri: "data/*.json"}.into(expose{columns: idAmount, contract: "schemaPolicy: strict"}))
	s.build()
	s.wantRows("1|1.00")
}

func TestAStrictPolicySeesTheTypesOfEachParquetFile(t *testing.T) {
	s := newSite(t, contractFile, source{uri: "*.parquet"}.into(expose{columns: "n double", contract: "schemaPolicy: strict"}))
	s.duck("COPY (SELECT 1.5::DOUBLE AS n) TO '$/1.parquet'; COPY (SELECT 9007199254740993 AS n) TO '$/2.parquet'")
	s.refuses("schema-changed", "in 2.parquet")
}

func TestAYearOfTwoDigitsIsNoFullYear(t *testing.T) {
	build := source{reader: "options: {dateformat: '%d/%m/%Y', timestampformat: '%d/%m/%Y %H:%M'}"}
	s := newSite(t, ordersCSV, "day,at\n01/02/0024,01/02/2024 10:00\n", contractFile, build.into(expose{columns: "day date; at datetime"}))
	s.build()
	s.wantRows("0024-02-01|2024-02-01 10:00:00")
	s.write(ordersCSV, "day,at\n01/02/24,01/02/24 10:00\n").refuses("value-lost", `"01/02/24"`, `"01/02/24 10:00"`, "%y")
}

func TestASpreadsheetsNumbersAreNotTakenAsTheyStand(t *testing.T) {
	s := newSite(t, ordersCSV, "id,amount\n45.000,1\n", contractFile, source{}.into(expose{columns: "id bigint; amount decimal(9,2)"}))
	s.wantWarning(s.build(), "csv-points", "column 1")
	s.wantWarning(s.write(ordersCSV, "id,amount\n45.0,1.250\n").build(), "csv-points", "column 2")
	s.wantRows("45|1.25")
	s.write(ordersCSV, "id,amount\n1.23457E+15,1\n").refuses("value-lost", "all their digits")
}

func TestAFolderOverwritesNoValue(t *testing.T) {
	for ext, content := range map[string]string{"csv": "id,shop,month\n1,a b,1\n", "json": `{"id":1,"shop":"a b","month":1}`} {
		t.Run(ext, func(t *testing.T) {
			columns := expose{columns: "id int; shop string; month int"}
			s := newSite(t, "data/shop=a%20b/month=01/1."+ext, content, contractFile, source{uri: "data/**/*." + ext}.into(columns))
			s.build()
			s.wantRows("1|a b|1")
			s.write("data/shop=x/month=01/2."+ext, content).refuses("data-unreadable", "2."+ext, "column shop")
			s.write(contractFile, source{uri: "data/**/2." + ext}.into(columns)).refuses("data-unreadable", "column shop")
			s.write(contractFile, source{uri: "data/**/2." + ext, reader: "options: {hive_partitioning: false}"}.into(columns)).build()
			s.wantRows("1|a b|1")
		})
	}
}

func TestAFileThatAGlobMissesByCaseIsNamed(t *testing.T) {
	s := newSite(t, "data/a.csv", twoOrders, "data/B.CSV", "id,amount\n3,1\n", contractFile, source{uri: "data/*.csv"}.into(expose{columns: idAmount}))
	s.wantWarning(s.build(), "file-passed-over", "B.CSV")
	if result := s.write(contractFile, source{uri: "data/*.{csv,CSV}"}.into(expose{columns: idAmount})).build(); len(result.Warnings) > 0 {
		t.Error(result.Warnings)
	}
	s.wantRows("3|1.00 1|10.50 2|3.00")
}

func TestWhatTheReaderCannotDoIsExplained(t *testing.T) {
	for options, tt := range map[string]struct{ code, text string }{
		"":                       {"data-unreadable", "save it as UTF-8"},
		"encoding: latin-1":      {"data-unreadable", "Windows-1252"},
		"encoding: windows-1252": {"data-unreadable", "iconv"},
		"ignore_errors: true":    {"reader-option-unsupported", "ignore_errors would drop rows"},
	} {
		t.Run(options, func(t *testing.T) {
			build := source{reader: "options: {" + options + "}"}
			newSite(t, ordersCSV, "id,price\n1,\x805\n", contractFile, build.into(expose{})).refuses(tt.code, tt.text)
		})
	}
}

func TestACorrectedDeadLetterBehindTheCursorIsReported(t *testing.T) {
	build := source{cursor: "day", more: gates("route_to_dlq", "{rule: range, column: amount, min: 0, severity: error}")}
	s := newSite(t, ordersCSV, "day,amount\n2024-01-01,1\n2024-01-01,-2\n", contractFile, build.into(expose{columns: "day date; amount int"}))
	s.wantWarning(s.build(), "gate-failed", "build --full-refresh")
	for _, corrected := range []string{"2024-01-01,2\n", "2024-01-01,1\n2024-01-01,2\n"} {
		s.wantWarning(s.write(ordersCSV, "day,amount\n"+corrected).build(), "cursor-late-rows", "has 1 row")
	}
	s.opts.FullRefresh = true
	s.build()
	s.wantRows("2024-01-01|1 2024-01-01|2")
}

func TestRowsThatLandedAreNeverCalledLate(t *testing.T) {
	const rows = "id,amount,at,paid,ratio,note,more\n1,10.5,2024-01-01T10:00:00+02:00,yes,0.1,\" a,b\",1.50\n2,,,,,\"\",\n"
	for _, format := range []string{"parquet", "csv", "json", "table"} {
		t.Run(format, func(t *testing.T) {
			e := expose{path: "out/orders." + format, table: format == "table", columns: idAmount + "; at timestamptz; paid boolean; ratio float; note string"}
			s := newSite(t, ordersCSV, rows, contractFile, source{cursor: "id"}.into(e))
			if e.table {
				s.withTables()
			}
			s.build()
			if warnings := fmt.Sprint(s.build().Warnings); strings.Contains(warnings, "passes them over") {
				t.Error(warnings)
			}
		})
	}
}
