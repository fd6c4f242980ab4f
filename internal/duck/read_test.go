package duck_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/duck"
)

// readAll writes the contents to files, and returns their rows as JSON or the error.
func readAll(t *testing.T, source duck.Source, contents ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i, content := range contents {
		source.Files = append(source.Files, filepath.Join(dir, fmt.Sprintf("%d.%s", i, source.Format)))
		if err := os.WriteFile(source.Files[i], []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	db := openIn(t, dir)
	relation, err := duck.Read(t.Context(), db, source)
	var rows string
	if err == nil {
		// An aggregate alone would not keep the order of the files.
		err = db.QueryRow("SELECT coalesce(string_agg(j, ' ' ORDER BY n), '') FROM (SELECT to_json(r) AS j, row_number() OVER () AS n FROM " + relation.SQL + " r)").Scan(&rows)
	}
	if err != nil {
		return strings.ReplaceAll(duck.ReadError(err).Error(), dir+string(filepath.Separator), "")
	}
	return rows
}

func TestCSVAsPeopleSaveItReadsLikeACleanFile(t *testing.T) {
	const want = `{"id":1,"name":"a"} {"id":2,"name":"b"}`
	for name, content := range map[string]string{
		"clean":           "id,name\n1,a\n2,b\n",
		"spreadsheet":     "\ufeffid;name\r\n1;a\r\n2;b\r\n",
		"tabs":            "id\tname\n1\ta\n2\tb",
		"title":           "Sales\n\nid,name\n1,a\n2,b\n",
		"blank lines":     "id,name\n\n1,a\n\n2,b\n\n",
		"quoted":          "\"id\",\"name\"\n\"1\",\"a\"\n\"2\",\"b\"\n",
		"spaces in names": "id, name \n1,a\n2,b\n",
	} {
		if got := readAll(t, duck.Source{Format: "csv"}, content); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestCSVIsNeverMisreadInSilence(t *testing.T) {
	many := strings.Repeat("1,a\n", 25_000)
	for name, tt := range map[string]struct{ content, want string }{
		"short row":          {"id,name,n\n1,a,1\n2,b\n3,c,3\n", "0.csv:3:1: the header has 3 cells, and this row has 2"},
		"long row":           {"id,name\n1,a\n2,b,x\n3,c\n", "0.csv:3:1: the header has 2 cells, and this row has more"},
		"long rows to end":   {"id,name\n1,a\n2,b,x\n3,c,y\n4,d,z\n", "0.csv:3:1:"},
		"all rows long":      {"id,name\n1,a,x\n2,b,y\n", "0.csv:2:1:"},
		"long row far down":  {"id,name\n" + many + "2,b,x\n", "0.csv:25002:1:"},
		"title and footer":   {"Sales\nid,name\n1,a\n2,b\nEnd\n", "the header has"},
		"no header":          {"1,a\n2,b\n", "looks like data"},
		"padded title":       {"Sales,,\nid,name,n\n1,a,1\n", "looks like a title"},
		"latin-1":            {"id,name\n1,caf\xe9\n", "not UTF-8"},
		"hash in front":      {"id,name\n#1,a\n2,b\n", `{"id":"#1","name":"a"}`},
		"apostrophes":        {"id,name\n1,'a'\n2,'b'\n", `"name":"'a'"`},
		"quote far down":     {"id,name\n" + many + "2,\"b,c\"\n", `{"id":2,"name":"b,c"}`},
		"fraction far down":  {"id,name\n" + many + "1.5,b\n", `{"id":1.5,"name":"b"}`},
		"day or month":       {"id,day\n1,01/02/2024\n", `"day":"01/02/2024"`},
		"with a time":        {"id,at\n1,01/02/2024 10:00:00\n", `"at":"01/02/2024 10:00:00"`},
		"two-digit year":     {"id,day\n1,01-02-24\n", `"day":"01-02-24"`},
		"decimal comma":      {"id;n\n1;1.234,5\n", `"n":"1.234,5"`},
		"leading zeros":      {"id,zip\n1,007\n", `"zip":"007"`},
		"a long number":      {"id,n\n1,9007199254740993\n2,0.5\n", `"n":"9007199254740993"`},
		"zeros far down":     {"id,name\n" + many + "007,b\n", `{"id":"007","name":"b"}`},
		"a time far down":    {"id,at\n" + strings.Repeat("1,2024-01-01\n", 25_000) + "2,2024-01-01 10:00:00\n", `"at":"2024-01-01 10:00:00"`},
		"a zone far down":    {"id,at\n" + strings.Repeat("1,10:00:00\n", 25_000) + "2,10:00:00+02\n", `"at":"10:00:00+02"`},
		"joined exports":     {"id,name\n" + strings.Repeat("1,a\n", 500) + "id,name,n\n" + strings.Repeat("2,b,2\n", 600), "cells"},
		"a repeated name":    {"id,name,NAME\n1,a,b\n", "columns 2 and 3 the same name"},
		"a numbered name":    {"id,name,name_1\n1,a,b\n", `"name_1":"b"`},
		"a code with an E":   {"id,code\n1,12E3\n", `"code":"12E3"`},
		"a long fraction":    {"id,n\n1,12345678901234567.89\n", `"n":"12345678901234567.89"`},
		"mixed endings":      {"id,name\n1,a\r\n2,b\n3,c\r\n", "0.csv:2:1: the file mixes LF and CRLF"},
		"a line of spaces":   {"id,name\r\n1,a\r\n  \r\n2,b\r\n", "0.csv:3:1: this line holds only spaces"},
		"a Ctrl-Z":           {"id,name\r\n1,a\r\n\x1a\r\n2,b\r\n", "0.csv:3:1: this line holds a Ctrl-Z"},
		"a final Ctrl-Z":     {"id,name\r\n1,a\x1a", "ends in a Ctrl-Z"},
		"final NULs":         {"id\n1\n\x00\x00\n", "ends in NUL bytes"},
		"a zone's initials":  {"id,at\n1,2024-07-02 12:00:00 BST\n", `"at":"2024-07-02 12:00:00 BST"`},
		"escaped quotes":     {"id,a,b\n" + `1,"\"q\" \\n",C:\temp`, `{"id":1,"a":"\"q\" \\n","b":"C:\\temp"}`},
		"an idle backslash":  {"id,a\n" + `1,"\"q\""` + "\n" + `2,"C:\temp"`, "needs no escape"},
		"one on a new line":  {"id,a\n" + `1,"\"q\"` + "\n" + `C:\temp"`, "needs no escape"},
		"one far down":       {"id,a\n" + `1,"\"q\""` + "\n" + many + `2,"a\nb"`, "needs no escape"},
		"one before a quote": {"id,a\n" + `1,"C:\temp\"` + "\n2,y\n" + `3,",x"`, `{"id":1,"a":"C:\\temp\\"} {"id":2,"a":"y"} {"id":3,"a":",x"}`},
		"a code fence":       {"```csv\nid,name\n1,a\n```\n", "code fence"},
		"mixed far down":     {"id,name\r\n" + strings.Repeat("1,a\r\n", 25_000) + "2,b\n3,c\n4,d\r\n", "0.csv:25002:1: the file mixes LF and CRLF"},
		"a line too long":    {"id,name\n1,a\n2," + strings.Repeat("b", 2_100_000) + "\n", "longer than the reader's limit"},
		"one open quote":     {"id,name\n1,\"Lovelace, ", "leaves a quote open"},
		"UTF-16":             {"\xff\xfei\x00d\x00\n\x001\x00\n\x00", "set the reader option encoding: utf-16"},
		"UTF-16, unmarked":   {"\x00i\x00d\x00\n\x001\x00\n", "the file is UTF-16"},
		"a workbook":         {"PK\x03\x04\x14\x00", "a workbook"},
		"a Git LFS pointer":  {"version https://git-lfs.github.com/spec/v1\nsize 12\n", "git lfs pull"},
		"two marks":          {"\ufeff\ufeffid,name\n1,a\n", "byte-order mark"},
		"one column":         {"name\nAda Lovelace\n", `{"name":"Ada Lovelace"}`},
	} {
		if got := readAll(t, duck.Source{Format: "csv"}, tt.content); !strings.Contains(got, tt.want) {
			t.Errorf("%s: got %s, want %s", name, got[max(0, len(got)-300):], tt.want)
		}
	}
}

func TestReadingFollowsTheSource(t *testing.T) {
	byHand := duck.Source{Format: "csv", Origin: duck.ByHand, Expected: []string{"a"}}
	for name, tt := range map[string]struct {
		source   duck.Source
		contents []string
		want     string
	}{
		"files unite by name": {
			duck.Source{Format: "csv"}, []string{"a,b\n1,x\n", "", "B;a;c\ny;2.5;z\n"}, `{"a":1.0,"b":"x","c":null} {"a":2.5,"b":"y","c":"z"}`,
		},
		"a file of no rows changes no type": {duck.Source{Format: "csv"}, []string{"a,b\n1,x\n", "a,b\n", "a,b\n,y\n"}, `{"a":1,"b":"x"} {"a":null,"b":"y"}`},
		"as written":                        {duck.Source{Format: "csv", AsWritten: []string{"A"}}, []string{"a,b\n1.50,2\n"}, `{"a":"1.50","b":2}`},
		"options": {
			duck.Source{Format: "csv", Options: map[string]any{"header": false, "names": []any{"a", "b"}, "sep": "|", "encoding": "latin-1", "dateformat": "%d/%m/%Y"}},
			[]string{"caf\xe9|01/02/2024\n"}, `{"a":"café","b":"2024-02-01"}`,
		},
		"a title of two cells": {duck.Source{Format: "csv", Expected: []string{"a"}}, []string{"Exported,today\na,b,c\n1,2,3\n"}, `{"a":1,"b":2,"c":3}`},
		"JSON lines and arrays": {
			duck.Source{Format: "json"}, []string{`{"a":1}` + "\n", `[{"b":"01-02-2024","a":2}]`}, `{"a":1,"b":null} {"a":2,"b":"01-02-2024"}`,
		},
		"JSON times are not guessed": {duck.Source{Format: "json"}, []string{`{"a":"01-02-2024 10:00:00"}`}, `{"a":"01-02-2024 10:00:00"}`},
		"JSON as written":            {duck.Source{Format: "json", AsWritten: []string{"a"}}, []string{`{"a":"2024-01-01T10:00:00+02:00"}`}, `{"a":"2024-01-01T10:00:00+02:00"}`},
		"JSON keys in two cases":     {duck.Source{Format: "json"}, []string{`{"a":1}` + "\n" + `{"A":2}`}, "differ only in case"},
		"JSON keys in two files":     {duck.Source{Format: "json"}, []string{`{"a":1}`, `{"A":2}`}, "differ only in case"},
		"JSON keys with a number":    {duck.Source{Format: "json"}, []string{`{"a":1,"A_1":2}`}, `{"a":1,"A_1":2}`},
		"JSON text stays text": {
			duck.Source{Format: "json"}, []string{`{"a":{"d":"01-02-24"},"u":"0B7C2F4E-1111-4222-8333-944455566677"}`}, `{"a":{"d":"01-02-24"},"u":"0B7C2F4E-1111-4222-8333-944455566677"}`,
		},
		"JSON keeps a spelling":   {duck.Source{Format: "json", Spelled: []string{"a", "b"}}, []string{`{"a":"10:00","b":"2024-1-2"}`}, `{"a":"10:00","b":"2024-1-2"}`},
		"JSON keeps a fine time":  {duck.Source{Format: "json"}, []string{`{"a":"10:00:00.1234567"}`}, `{"a":"10:00:00.1234567"}`},
		"JSON keeps every digit":  {duck.Source{Format: "json"}, []string{`{"b":123456789012345678901}`}, `{"b":"123456789012345678901"}`},
		"JSON lines with a mark":  {duck.Source{Format: "json"}, []string{"\ufeff{\"a\":1}\n"}, `{"a":1}`},
		"JSON nested too deep":    {duck.Source{Format: "json"}, []string{`{"a":` + strings.Repeat("[", 129) + strings.Repeat("]", 129) + "}"}, "0.json: the JSON nests deeper than 128 levels"},
		"JSON record too large":   {duck.Source{Format: "json", Options: map[string]any{"format": "newline_delimited"}}, []string{`{"a":"` + strings.Repeat("x", 40<<20) + `"}`}, "maximum_object_size"},
		"JSON with a mark":        {duck.Source{Format: "json"}, []string{"\ufeff[{\"a\":1}]"}, "byte-order mark"},
		"UTF-16 by its option":    {duck.Source{Format: "csv", Options: map[string]any{"encoding": "utf-16"}}, []string{"\xff\xfea\x00\t\x00b\x00\n\x001\x00\t\x00\xe9\x00\n\x00"}, `{"a":1,"b":"é"}`},
		"joined files":            {duck.Source{Format: "csv", Origin: duck.ByHand}, []string{"\ufeffa,b\n1,x\n\ufeffa,b\n2,y\n"}, "a second file starts"},
		"joined rows":             {duck.Source{Format: "csv", Origin: duck.ByHand}, []string{"a,b\nx,1\n\ufeffy,2\n"}, "a second file starts"},
		"a header in capitals":    {byHand, []string{"id,a\n1,x\nID, A\n2,y\n"}, "a second file starts"},
		"a header in new order":   {byHand, []string{"id,a,b\n1,x,y\nb,id,a\ny,2,x\n"}, "a second file starts"},
		"a header after an index": {byHand, []string{",a,b\n0,x,y\n,a,b\n0,x,y\n"}, "a second file starts"},
		"cells like two names":    {byHand, []string{"a,b,c\nb,a,x\n"}, `{"a":"b","b":"a","c":"x"}`},
		"a mark in one column":    {byHand, []string{"a\nx\n\ufeffa\ny\n"}, "a second file starts"},
		"blanks in one column":    {byHand, []string{"a\n1\n\n2\n\n"}, `{"a":1} {"a":2}`},
		"a build's NULL":          {duck.Source{Format: "csv", Origin: duck.ByBuild}, []string{"a\n1\n\n"}, `{"a":1} {"a":null}`},
		"one declared column":     {byHand, []string{"\ufeffA\r\nSmith; John\r\nDoe; Jane\r\n"}, `{"A":"Smith; John"} {"A":"Doe; Jane"}`},
		"a bar in one column":     {byHand, []string{"a\nx\ny|z\n"}, `{"a":"x"} {"a":"y|z"}`},
		"a comma in one column":   {byHand, []string{"a\nSmith, John\nDoe, Jane\n"}, "the header has 1 cells"},
		"a title like a column":   {byHand, []string{"a\na;b\n1;2\n"}, "the header has 1 cells"},
		"a cell like its name":    {duck.Source{Format: "csv", Origin: duck.ByHand, Expected: []string{"a"}}, []string{"a,b,c\nx,b,1\na,y,2\n"}, `{"a":"x","b":"b","c":1} {"a":"a","b":"y","c":2}`},
		"JSON with an empty key":  {duck.Source{Format: "json"}, []string{`{"a":1}`, `{"a":1,"":2}`}, `1.json: a record has the key ""`},
		"JSON of no records":      {duck.Source{Format: "json"}, []string{"[]"}, ""},
		"JSON of no objects":      {duck.Source{Format: "json"}, []string{"[1, 2]"}, "0.json: the JSON holds values that are not objects"},
	} {
		if got := readAll(t, tt.source, tt.contents...); got != tt.want && (strings.HasPrefix(tt.want, "{") || tt.want == "" || !strings.Contains(got, tt.want)) {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}

func TestWhatMayBeMeantOtherwiseIsReadWithAWarning(t *testing.T) {
	dir := t.TempDir()
	db, file := openIn(t, dir), filepath.Join(dir, "a.csv")
	for content, warnings := range map[string]int{
		"id, name\n1, a\n": 1, "id,name\n1, a\n": 0,
		"id;n\n1;45.000\n2;3\n": 1, "id;n\n1;45.000\n2;0.125\n": 0, "id,n\n1,45.000\n": 0,
		"id\tn\n1\t45.000\n": 1, "id,whole\n1,45.000\n": 1, "whole\n45.000\n": 1, "id,whole\n1,45.0\n": 0,
	} {
		if err := os.WriteFile(file, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		relation, err := duck.Read(t.Context(), db, duck.Source{Files: []string{file}, Format: "csv", Origin: duck.ByHand, Coarse: []string{"whole"}})
		if err != nil || len(relation.Notes) != warnings {
			t.Errorf("%q: %v, %v", content, relation, err)
		}
	}
}

func TestDeepJSONIsReadWhole(t *testing.T) {
	for _, levels := range []int{8, 120} {
		for opening, closing := range map[string]string{`{"a":`: "}", "[": "]"} {
			record := `{"t":` + strings.Repeat(opening, levels) + "1.5" + strings.Repeat(closing, levels) + "}"
			if got := readAll(t, duck.Source{Format: "json", Exact: true}, record); got != record {
				t.Errorf("got %s, want %s", got, record)
			}
		}
	}
}

func TestTheSQLForADeepStructStaysShort(t *testing.T) {
	deep, err := duck.ParseType(strings.Repeat("STRUCT(a ", 8) + "DOUBLE" + strings.Repeat(")", 8))
	if err != nil {
		t.Fatal(err)
	}
	if c, err := duck.Convert("x", "JSON", deep); err != nil || len(c.Lost) > 100_000 {
		t.Errorf("got %d bytes, %v", len(c.Lost), err)
	}
}

func TestAHugeLineIsRefusedBeforeDuckDBReadsIt(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a.csv")
	for piece, refused := range map[string]bool{"xxxxxxxx": true, "1,xxxxx\r": false, "1,xxxxx\n": false} {
		if err := os.WriteFile(file, []byte("a,b\n"+strings.Repeat(piece, 2<<20)), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := duck.CheckFirstLines(file); strings.Contains(fmt.Sprint(err), "a.csv:2:1: the row is longer") != refused {
			t.Errorf("%q: got %v", piece, err)
		}
	}
}

func TestSpacesAreFoundWhereverALongHeaderIsCut(t *testing.T) {
	file := filepath.Join(t.TempDir(), "data.csv")
	for pad := range len(", name") {
		header := strings.Repeat("x", pad+1) + strings.Repeat(", name", 100)
		if err := os.WriteFile(file, []byte(header+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		if !duck.StartsSpaced(file, ",") {
			t.Errorf("missed after a first name of %d letters", pad+1)
		}
	}
}
