package spec_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/model"
)

const currencies = "table: a.b.c\ncolumns: [{name: code, type: string}, {name: label, type: string}, {name: name, type: string}, {name: eu, type: boolean}]\n"

func readCSVSeed(t *testing.T, csv string) (seed *model.Seed, file string, diags diag.List) {
	t.Helper()
	dir := t.TempDir()
	file = write(t, dir, "rows.csv", csv)
	contract, diags := read(filepath.Join(dir, "t.yml"), currencies+"seed: rows.csv", dev())
	if contract != nil {
		seed = contract.Objects[0].Intent.Seed
	}
	return seed, file, diags
}

func TestSeedDigestsAreStevins(t *testing.T) {
	for rows, digest := range map[string]string{
		"[{code: EUR, label: Euro}, {label: Dollar, code: USD}]": "92d497688c6ca542",
		"[{code: EUR, label: null}]":                             "ce87a73ef107fd57",
		`[{code: EUR, label: ""}]`:                               "7a9c86f9f6337a69",

		"[{code: NL, name: Netherlands, eu: true}, {code: NO, name: Norway, eu: false}]": "e5874da7a678ae64",
	} {
		same(t, object(t, "t.yml", currencies+"seed: "+rows).Intent.Seed.Digest, digest)
	}
}

func TestSeedFilesAsPeopleSaveThem(t *testing.T) {
	want := &model.Seed{Source: "rows.csv", Columns: []string{"code", "label"}, Rows: [][]string{{"'EUR'", "'Euro'"}, {"'USD'", "'Dollar'"}}, Digest: "92d497688c6ca542"}
	for _, csv := range []string{
		"code,label\nEUR,Euro\nUSD,Dollar\n",
		"\ufeffcode,label\r\nEUR,Euro\r\nUSD,Dollar",
		"code,label\rEUR,Euro\rUSD,Dollar\r",
		"\n Code , LABEL\n\n\"EUR\",\"Euro\"\n , \nUSD,Dollar\n,\n",
		"code,label,,\nEUR,Euro,,\nUSD,Dollar,,\n",
		"code;label\nEUR;Euro\nUSD;Dollar\n",
		"code\tlabel\nEUR\tEuro\nUSD\tDollar\n",
	} {
		seed, _, diags := readCSVSeed(t, csv)
		same(t, diags, nil)
		same(t, seed, want)
	}
}

func TestSeedCellsStayAsWritten(t *testing.T) {
	seed, _, diags := readCSVSeed(t, "code,label\n\"\", ${x} \n\n5\" pipe,it's\n\"a,\"\"b\"\"\r\nc\",010\n")
	same(t, diags, nil)
	same(t, seed.Rows, [][]string{{"NULL", `' $\{x} '`}, {`'5" pipe'`, `'it\'s'`}, {`'a,"b"\nc'`, "'010'"}})
}

func TestProblemsOfSeedFiles(t *testing.T) {
	for _, p := range []problem{
		{"code,»lable\nEUR,Euro", "unknown-column", `"label"`},
		{"code,»\nEUR,Euro", "unknown-column", `""`},
		{"code,»CODE\nEUR,Euro", "duplicate-name", "twice"},
		{"code,label\n»EUR\n»USD,a,b", "invalid-seed invalid-seed", "3 cells"},
		{"Currencies\n»code,label\nEUR,Euro\nUSD,Dollar", "invalid-seed", "start the file with the column names"},
		{"code,label\n»EUR,\"Euro\nUSD,Dollar\n", "invalid-seed", "not valid CSV"},
		{"code,label\n»5\" pipe,\"a\nb,c\"\n", "invalid-seed", "not valid CSV"},
		{"code,eu\nEUR,»maybe\n\n5\" pipe,»perhaps\n", "invalid-seed invalid-seed", "true or false"},
		{"code,label\n»EUR,Euro\x1a", "invalid-seed", "Ctrl-Z"},
		{"»code,label\nEUR,Euro\x00\x00", "file-encoding", "NUL"},
		{"code,label\nEUR,Euro\n»LABEL, Code\nDollar,USD", "invalid-seed", "a second file"},
		{"»code\ncaf\xe9", "file-encoding", "UTF-8"},
	} {
		t.Run(p.says, func(t *testing.T) {
			_, file, diags := readCSVSeed(t, p.plain())
			p.check(t, file, diags)
		})
	}
}

func TestSeedValuesAreLiteralsOfTheirType(t *testing.T) {
	for _, c := range [][3]string{
		{"int", "010", "10"}, {"tinyint", "-128", "-128"}, {"tinyint", "128", ""}, {"int", "1,000", ""}, {"int", "1.5", ""}, {"int", "1); DROP", ""},
		{"decimal(4,2)", "+01.5", "1.50"}, {"decimal(4,2)", "1.235", ""}, {"decimal(4,2)", "100", ""}, {"decimal(4,2)", "1,5", ""},
		{"decimal(6,2)", "-1.23450E+03", "-1234.50"}, {"decimal(2,2)", ".5", "0.50"}, {"decimal(2,0)", "10.", "10"}, {"decimal(4,2)", "1e99999999", ""}, {"int", " ", "NULL"},
		{"decimal(20,0)", "1.23457E+15", ""}, {"decimal(20,0)", "1E+15", ""}, {"decimal(20,0)", "1e+05", "100000"},
		{"double", "0.1", "0.1e0"}, {"double", "1E-3", "1E-3"}, {"float", "1e39", ""}, {"double", "0x1p2", ""},
		{"boolean", "Yes", "TRUE"}, {"boolean", "0", "FALSE"}, {"boolean", "y", ""},
		{"varchar(2)", "né", "'né'"}, {"varchar(2)", "née", ""},
		{"date", "2024-02-29", "DATE '2024-02-29'"}, {"date", "2023-02-29", ""}, {"date", "01/02/2024", ""},
		{"timestamp", "2024-01-02T03:04+01:00", "TIMESTAMP '2024-01-02 03:04:00+01:00'"}, {"timestamp", "2024-01-02 25:00", ""},
		{"timestamp_ntz", "2024-01-02", "TIMESTAMP_NTZ '2024-01-02 00:00:00'"}, {"timestamp_ntz", "2024-01-02 03:04:05Z", ""},
	} {
		contract, diags := read("t.yml", fmt.Sprintf("table: a.b.c\ncolumns: [{name: v, type: %q}]\nseed: [v: %q]", c[0], c[1]), dev())
		got := ""
		if contract != nil {
			got = contract.Objects[0].Intent.Seed.Rows[0][0]
		}
		if !strings.EqualFold(got, c[2]) {
			t.Errorf("%s %q gives %q, want %q: %v", c[0], c[1], got, c[2], diags)
		}
	}
}

func TestProblemsOfSeeds(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "outside.csv", "id\n1")
	write(t, dir, "project/empty.csv", "id\n")
	write(t, dir, "project/full.csv", "id\n"+strings.Repeat("1\n", 1000))
	write(t, dir, "project/long.csv", "id\n"+strings.Repeat("1\n", 1001))
	ctx := dev()
	ctx.Dir = filepath.Join(dir, "project")
	checkProblems(t, filepath.Join(ctx.Dir, "tables", "t.yml"), ctx, []problem{
		{head + "seed: ../full.csv", "", ""},
		{head + "seed: »../long.csv", "seed-too-large", "1000"},
		{head + "seed: »../empty.csv", "invalid-seed", "no rows"},
		{head + "seed: »[]", "invalid-seed", "no rows"},
		{head + "seed: »missing.csv", "file-unreadable", "relative to the spec"},
		{head + "seed: »../../outside.csv", "outside-project", "move"},
		{head + "seed: [»1]", "wrong-type", "row"},
		{head + "seed: [id: »[1]]", "invalid-seed", "plain values"},
		{head + "seed: [id: »null]", "invalid-seed", "cannot be null"},
		{head + "seed: [{id: 1, »a: 1}, {»b: 2}]", "unknown-column unknown-column", `"b"`},
		{head + "- {name: a, type: int}\nseed: »[a: 1]", "invalid-seed", `no values for "id"`},
		{head + "- {name: a, type: binary}\nseed: [{id: 1, »a: x}]", "invalid-seed", "binary"},
		{head + "- {name: a, type: long, identity: always}\nseed: [{id: 1, »a: 1}]", "invalid-seed", "by_default"},
		{head + "- {name: a, type: int, mask: a.b.m}\nseed: [{id: 1, a: »secret}]", "invalid-seed", "the value does not fit"},
		{head + "constraints: [primary_key: [id]]\nseed: [id: 1, id: »01]", "invalid-seed", "same primary key"},
	})
}
