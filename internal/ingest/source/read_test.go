package source

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/model"
)

func options(pairs string) map[string]string {
	parsed := map[string]string{}
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		parsed[name] = value
	}
	return parsed
}

func TestReadsFilesAsSparkDoes(t *testing.T) {
	e := newEngine(t)
	for _, c := range []struct{ name, format, options, schema, content, want string }{
		{"no header and only strings", "csv", "", "", "id,n\n1,\"\"\n", "_c0 string, _c1 string\nid|n\n1|NULL"},
		{"inferred", "csv", "header=true inferSchema=true", "",
			"i,l,w,d,day,at,both,b,s,none\n007,3000000000,99999999999999999999,1,2026-01-02,2026-01-02T03:04:05+01:00,2026-01-02,TRUE,1,\n-1,1,1,2.50,,,2026-01-02 03:00:00,false,x,\n",
			"i int, l bigint, w decimal(20,0), d double, day date, at timestamp, both timestamp, b boolean, s string, none string\n" +
				"7|3000000000|99999999999999999999|1.0|2026-01-02|2026-01-02 02:04:05|2026-01-02 00:00:00|true|1|NULL\n-1|1|1|2.5|NULL|NULL|2026-01-02 03:00:00|false|x|NULL"},
		{"options", "csv", "HEADER=true delimiter=; nullValue=NA comment=# dateFormat=dd.MM.yyyy", "a string, day date", "a;day\n#x\nNA;31.01.2026\n\"\";\n", "a string, day date\nNULL|2026-01-31\n|NULL"},
		{"a header in another order", "csv", "header=true", "first string, last string", "LAST,first\nNg,Al\n", "first string, last string\nAl|Ng"},
		{"a schema that renames", "csv", "header=true", "id int, name string", "id,Full Name\n1,Al\n",
			"id int, name string\n1|Al\nheader-renamed: the header lacks name, so the columns of read.schema are read by position"},
		{"a header that does not line up", "csv", "header=true", "id int, name string", "x,id\nAl,1\n", "error: do not line up"},
		{"permissive", "csv", "", "a int, b decimal(4,2)", "1,1.005\n1.5,2\n",
			"a int, b decimal(4,2)\n1|1.01\nNULL|2.00\nvalue-malformed: column a holds a value that is no int, in 1 of the rows, starting in data: it is read as NULL" +
				"\nvalue-rounded: column b is read as decimal(4,2), which rounds 1 of its values, starting in data"},
		{"dropping", "csv", "mode=DROPMALFORMED", "a int, b int", "1,1\nx,2\n",
			"a int, b int\n1|1\nvalue-malformed: column a holds a value that is no int, in 1 of the rows, starting in data: those rows are dropped"},
		{"failing", "csv", "mode=FAILFAST", "a int, b int", "1,1\nx,2\n", "error: column a holds a value that is no int"},
		{"a spreadsheet's day number", "csv", "", "day date, at timestamp", "45323,45323\n2024,2024-2-1\n",
			"day date, at timestamp\nNULL|NULL\n2024-01-01|2024-02-01 00:00:00\nvalue-malformed: column day holds a value that is no date, in 1 of the rows, starting in data: it is read as NULL"},
		{"a comma that may be decimal", "csv", "sep=;", "n decimal(9,3)", "0,125\n",
			"n decimal(9,3)\n125.000\ncsv-points: column n has numbers written as 1,234, and the comma is read as grouping thousands, as in Spark"},
		{"a point that may group", "csv", "sep=;", "n double", "45.000\n7\n",
			"n double\n45.0\n7.0\ncsv-points: column n has numbers written as 1.234, and the point is read as a decimal point, as in Spark"},
		{"marks that other cells settle", "csv", "sep=;", "n decimal(9,3)", "1,250\n1.250\n0.5\n", "n decimal(9,3)\n1250.000\n1.250\n0.500"},
		{"semicolons", "csv", "header=true", "", "a;b\n1,5;2\n", `error: sep: ";"`},
		{"a title", "csv", "header=true", "", "Orders\na,b\n1,2\n3,4\n", "error: skipRows"},
		{"a padded title", "csv", "header=true", "", "Report,May,\nid,a,b\n",
			"Report string, May string, _c2 string\nid|a|b\nheader-unnamed: the header of data ends in an empty cell and the next line does not, so it may be a title"},
		{"a separator at each end of line", "csv", "header=true", "", "a,b,\n1,2,\n", "a string, b string, _c2 string\n1|2|NULL"},
		{"a header that no option names", "csv", "", "id string, a string", "ID,a\nk,x\n", "error: header: true"},
		{"a row that looks like one", "csv", "header=false", "id string, a string", "id,a\n", "id string, a string\nid|a"},
		{"Windows-1252", "csv", "encoding=ISO-8859-1", "", "1,\x80 5\n", "error: data: the file is not latin-1: it is likely Windows-1252"},
		{"a long row", "csv", "", "", "1,a\n2," + strings.Repeat("x", 2_200_000) + "\n", "error: longer than 2 MB"},
		{"NULs at the end", "csv", "", "", "1,a\n2,b\x00\x00", "error: ends in NUL"},
		{"Ctrl-Z at the end", "text", "", "", "a\nb\x1a", "error: ends in a Ctrl-Z"},
		{"UTF-16 ends in NUL", "csv", "encoding=UTF-16", "", "\xff\xfe1\x00,\x00a\x00\n\x00", "_c0 string, _c1 string\n1|a"},
		{"a long line", "text", "", "", "a\n" + strings.Repeat("x", 2_200_000) + "\n", "error: wholetext"},
		{"a skipped title", "csv", "header=true skipRows=1", "", "Orders\na,b\n1,2\n", "a string, b string\n1|2"},
		{"blank lines", "csv", "header=true", "", "\r\n\r\na,b\r\n1,2\r\n\r\n3,4\r\n", "a string, b string\n1|2\n3|4"},
		{"rows of separators", "csv", "header=true", "", "a,b\n1,2\n,\n",
			"a string, b string\n1|2\nNULL|NULL\nrows-blank: 1 of the rows hold only separators, and are read as rows of NULL, as in Spark"},
		{"a space after each separator", "csv", "header=true", "", "a, b\n1, x\n",
			"a string, b string\n1| x\ncsv-spaces: a space follows each separator in data, and is read as part of any text, as in Spark"},
		{"spaces that are dropped", "csv", "header=true ignoreLeadingWhiteSpace=true", "", "a, b\n1, x\n", "a string, b string\n1|x"},
		{"spaces that are meant", "csv", "header=true ignoreLeadingWhiteSpace=false", "", "a, b\n1, x\n", "a string, b string\n1| x"},
		{"joined files", "csv", "header=true", "", "a,b\n1,2\na,b\n3,4\n", "error: a second file starts"},
		{"joined in another order", "csv", "header=true", "", "a,b,c\n1,2,3\nC,a,b\n3,1,2\n", "error: a second file starts"},
		{"joined rows", "csv", "", "", "x,1\n\ufeffy,2\n", "error: a second file starts"},
		{"a Git LFS pointer", "text", "", "", "version https://git-lfs.github.com/spec/v1\n", "error: git lfs pull"},
		{"a ragged row", "csv", "header=true", "", "a,b\n1,2\n3,4,5\n6,7\n", "error: data:3"},
		{"escaped quotes", "csv", "", "", `1,"a \"b\""` + "\n", "_c0 string, _c1 string\n1|a \"b\""},
		{"a backslash that escapes nothing", "csv", "", "", `a\b,"C:\new"` + "\n", "_c0 string, _c1 string\n" + `a\b|C:\new`},
		{"backslashes of both kinds", "csv", "", "", `"\"","C:\new"` + "\n", "error: stands for itself"},
		{"a backslash and doubled quotes", "csv", "", "", `"a""b","C:\new"` + "\n", `error: escape: '"'`},
		{"a space before a quote", "csv", "", "", `"a, ", "b"` + "\n", "error: ignoreLeadingWhiteSpace"},
		{"a space before a quote, declared", "csv", "ignoreLeadingWhiteSpace=true", "", `"a, ", "b"` + "\n", "_c0 string, _c1 string\na, |b"},
		{"doubled quotes", "csv", "", "", `1,"a ""b"""` + "\n", `error: escape: '"'`},
		{"doubled quotes, declared", "csv", `escape="`, "", `1,"a ""b"""` + "\n", "_c0 string, _c1 string\n1|a \"b\""},
		{"a line break", "csv", "", "", "1,\"a\nb\"\n", "error: multiLine"},
		{"a line break, declared", "csv", "multiLine=true", "", "1,\"a\nb\"\n", "_c0 string, _c1 string\n1|a\nb"},
		{"one column", "csv", "header=true", "", "a\n1\n\n2\n", "a string\n1\n2"},
		{"only a header", "csv", "header=true inferSchema=true", "", "a,,b\n", "a string, _c1 string, b string"},
		{"an unknown option", "csv", "heder=true", "", "a\n", "error: write header"},

		{"rows under a key", "json", "", "id int", `{"data":[{"id":1}]}`, "error: none of the columns"},
		{"a key in another case", "json", "", "id int, n int", `{"id":1,"N":2}`, `error: the key "N"`},
		{"a key that is left out", "json", "", "id int, n int", `{"id":1}`, "id int, n int\n1|NULL"},
		{"nested too deep", "json", "", "", `{"a":` + strings.Repeat("[", 129) + strings.Repeat("]", 129) + "}", "error: data: the JSON nests deeper than 128 levels"},
		{"an inner key in another case", "json", "", "l array<struct<zip:string>>", `{"l":[{"Zip":"1"}]}`, `error: "Zip", which Spark does not take for the column l.zip`},
		{"a repeated inner key", "json", "", "", `{"a":{"x":1,"x":2}}`, "error: repeats a key"},
		{"one in an array", "json", "", "", `{"a":[{"b":{"x":1}},{"b":{"x":1,"x":2}}]}`, "error: repeats a key"},
		{"one that is kept as text", "json", "", "a string, b struct<x:int>", `{"a":{"x":1,"x":2},"b":{"x":3}}`, "a string, b struct<x:int>\n" + `{"x":1,"x":2}|{"x":3}`},
		{"rounded JSON", "json", "", "s struct<n:array<decimal(4,2)>,t:string>", `{"s":{"n":[1.005]}}` + "\n" + `{"s":{"n":[1.500,"2",null],"t":"x"}}`,
			"s struct<n:array<decimal(4,2)>,t:string>\n" + `{"n":[1.01],"t":null}` + "\n" + `{"n":[1.50,2.00,null],"t":"x"}` +
				"\nvalue-rounded: column s is read as struct<n:array<decimal(4,2)>,t:string>, which rounds 1 of its values, starting in data"},
		{"a repeated key", "json", "", "", `{"id":1,"id":2}`, "error: repeats a key"},
		{"a broken record after empty lines", "json", "", "", "{\"id\":1}\n\n\n{\"id\":}\n{\"id\":3}\n", "error: not valid in record 2"},
		{"inferred JSON", "json", "", "", `{"z":1,"d":1,"day":"2026-01-02","mix":1.50,"o":{"b":[1],"a":null}}` + "\n\n" + `[{"d":2.50,"mix":{"k":1.0},"t":true}]`,
			"d double, day string, mix string, o struct<a:string,b:array<bigint>>, t boolean, z bigint\n" +
				`1.0|2026-01-02|1.50|{"a":null,"b":[1]}|NULL|1` + "\n" + `2.5|NULL|{"k":1.0}|NULL|true|NULL`},
		{"declared JSON", "json", "", "n decimal(30,20), id bigint, at timestamp, m map<string,int>, s string",
			`{"n":1.23456789012345678901,"id":9007199254740993,"at":"2026-01-02T00:00:00Z","m":{"a":1},"s":"x: 1.50"}` + "\n" + `{"at":60,"m":{"a":"1"}}`,
			"n decimal(30,20), id bigint, at timestamp, m map<string,int>, s string\n" +
				`1.23456789012345678901|9007199254740993|2026-01-02 00:00:00|{"a":1}|x: 1.50` + "\n" + `NULL|NULL|1970-01-01 00:01:00|{"a":null}|NULL` +
				"\nvalue-malformed: column m holds a value that is no map<string,int>, in 1 of the rows, starting in data: it is read as NULL"},
		{"a whole number past BIGINT", "json", "", "", `{"n":123456789012345678901234}`, "error: column n holds a value"},
		{"one just past it", "json", "", "", `{"n":9223372036854775808}`, "error: column n holds a value"},
		{"the largest that fits", "json", "", "", `{"n":9223372036854775807,"d":0.10,"l":[null]}`, "d double, l array<string>, n bigint\n0.1|[null]|9223372036854775807"},
		{"pretty JSON", "json", "", "", "[\n{\"a\": 1}\n]", "error: multiLine"},
		{"pretty JSON, declared", "json", "multiLine=true", "", " [\n{\"a\": 1},\n {\"a\": 2}\n]", "a bigint\n1\n2"},
		{"no objects", "json", "", "a int", "1\n", "error: not objects"},
		{"keys that differ in case", "json", "", "", `{"l":[{"a":1,"A":2}]}`, "error: only in case"},
		{"an empty array", "json", "", "", "[]", "no rows"},

		{"lines", "text", "", "", "a,\"b\r\n\r\n c\r\n", "value string\na,\"b\n\n c"},
		{"mixed line ends", "text", "", "", "a\n\nb\r\nc\rd\n", "error: line endings"},
		{"a whole text", "text", "wholetext=true", "", "a\nb", "value string\na\nb"},
		{"another format", "orc", "", "", "x", "error: the format orc cannot be read"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := &model.FileSource{Path: "data", Reading: model.Reading{Format: c.format, Options: options(c.options), Schema: fields(t, c.schema)}}
			expect(t, outcome(t, s, project(t, e, "data", c.content)), c.want)
		})
	}
}

func TestParquet(t *testing.T) {
	opts := project(t, newEngine(t))
	db, err := duck.Open(t.Context(), duck.Config{Dirs: opts.Roots})
	check(t, err)
	defer db.Close()
	check(t, writeParquet(t.Context(), db, "SELECT 1.50 AS n, 300 AS id, [{'a': 1}] AS l", filepath.Join(opts.Roots[0], "a.parquet")))
	read := func(schema string) string {
		return outcome(t, &model.FileSource{Path: "*.parquet", Reading: model.Reading{Format: "parquet", Schema: fields(t, schema)}}, opts)
	}
	expect(t, read(""), "n decimal(3,2), id int, l array<struct<a:int>>\n"+`1.50|300|[{"a":1}]`)
	expect(t, read("ID bigint"), "ID bigint\n300")
	expect(t, read("id tinyint"), "error: column id holds a value that is no tinyint")
}
