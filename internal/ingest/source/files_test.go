package source

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/model"
)

var withHeader = model.Reading{Format: "csv", Options: options("header=true")}

func TestChoosesFiles(t *testing.T) {
	opts := project(t, nil, "in/a.csv", "x", "in/b[1].csv", "x", "in/old/c.csv", "x", "in/_SUCCESS", "x", "in/.tmp/d.csv", "x", "in/empty.csv", "", "lake/raw/e.csv", "x")
	root := opts.Roots[0]
	opts.Storage = map[string]string{"s3://b/": root, "s3://b/raw/": filepath.Join(root, "lake/raw")}
	check(t, os.Symlink(project(t, nil, "f.csv", "x").Roots[0], filepath.Join(root, "out")))
	for name, c := range map[string]struct {
		model.FileSource
		want string
	}{
		"a folder":             {model.FileSource{Path: "./in/"}, "in/a.csv in/b[1].csv "},
		"all its folders":      {model.FileSource{Path: "in", Reading: model.Reading{Options: options("recursiveFileLookup=true")}}, "in/a.csv in/b[1].csv in/old/c.csv "},
		"incremental":          {model.FileSource{Path: "in", Incremental: true}, "in/a.csv in/b[1].csv in/old/c.csv "},
		"only folders":         {model.FileSource{Path: "lake"}, "error: recursiveFileLookup"},
		"a file with brackets": {model.FileSource{Path: "in/b[1].csv"}, "in/b[1].csv "},
		"a glob":               {model.FileSource{Path: "in/*.csv"}, "in/a.csv in/b[1].csv "},
		"a glob of folders":    {model.FileSource{Path: "*n/o*"}, "in/old/c.csv "},
		"a mapped prefix":      {model.FileSource{Path: "s3://b/in/old/"}, "s3://b/in/old/c.csv "},
		"the longest prefix":   {model.FileSource{Path: "s3://b/raw"}, "s3://b/raw/e.csv "},
		"another bucket":       {model.FileSource{Path: "s3://bb/in"}, "error: under the target's storage"},
		"out of the mapping":   {model.FileSource{Path: "s3://b/raw/../../in"}, "error: is not a plain file of the project"},
		"out of the project":   {model.FileSource{Path: "out"}, "error: is not a plain file of the project"},
		"nothing":              {model.FileSource{Path: "inn"}, "error: there is nothing at inn"},
		"a pattern":            {model.FileSource{Path: "in", Pattern: `[ac]\.`}, "in/a.csv "},
		"at any depth":         {model.FileSource{Path: "in", Pattern: `^[ac]`, Recursive: true, PatternOnName: true}, "in/a.csv in/old/c.csv "},
		"no match":             {model.FileSource{Path: "in", Pattern: `z`}, "error: none of the 2 files"},
		"too many":             {model.FileSource{Path: "in", Pattern: `a`, MaxListed: 1}, "error: more than 1 files"},
		"candidates":           {model.FileSource{Path: "in", Only: []string{"old/c.csv", "in/a.csv"}}, "in/a.csv in/old/c.csv "},
		"an absent candidate":  {model.FileSource{Path: "in", Only: []string{"z.csv"}}, "error: names z.csv"},
	} {
		t.Run(name, func(t *testing.T) {
			files, err := Files(t.Context(), &c.FileSource, opts)
			got := ""
			for _, file := range files {
				got += file.Path + " "
			}
			if err != nil {
				got = "error: " + err.Error()
			}
			expect(t, got, c.want)
		})
	}
}

func TestIncrementalFilesAreReadOnce(t *testing.T) {
	opts := project(t, newEngine(t), "in/1.csv", "first,last\nAl,Ng\n")
	s := &model.FileSource{Path: "in", Reading: withHeader, Incremental: true}
	batch, err := Open(t.Context(), s, opts)
	check(t, err)
	check(t, batch.Release())
	opts.Loaded = func(file File) bool { return slices.Contains(batch.Files, file) }
	expect(t, outcome(t, s, opts), "no rows")

	check(t, os.WriteFile(filepath.Join(opts.Roots[0], "in/2.csv"), []byte("first,last\nBo,Li\n"), 0o644))
	check(t, os.WriteFile(filepath.Join(opts.Roots[0], "in/3.csv"), []byte("last,first\nWu,Cy\n"), 0o644))
	expect(t, outcome(t, s, opts), "first string, last string\nBo|Li\nCy|Wu")
}

func TestNewFilesKeepTheTypesOfEarlierOnes(t *testing.T) {
	opts := project(t, newEngine(t), "in/2.csv", "code,amount,n,bad\n007,,1.5,x\n")
	opts.Landed = fields(t, "code string, amount double, n int, bad int")
	s := &model.FileSource{Path: "in", Reading: model.Reading{Format: "csv", Options: options("header=true inferSchema=true")}, Incremental: true}
	expect(t, outcome(t, s, opts), "code string, amount double, n double, bad string\n007|NULL|1.5|x")
}

func TestPlainFilesKeepThemToo(t *testing.T) {
	opts := project(t, newEngine(t), "a.csv", "n,code\n", "b.csv", "n,code\n,007\n", "a.json", `{"n":null,"code":7,"l":[],"s":{"a":null,"b":1},"tags":[5]}`)
	opts.Landed = fields(t, "n int, code string, l array<bigint>, s struct<a:double,b:bigint>, tags array<string>")
	read := func(path model.Secretive, format, given string) string {
		return outcome(t, &model.FileSource{Path: path, Reading: model.Reading{Format: format, Options: options(given)}}, opts)
	}
	expect(t, read("a.csv", "csv", "header=true inferSchema=true"), "n int, code string")
	expect(t, read("b.csv", "csv", "header=true inferSchema=true"), "n int, code string\nNULL|007")
	expect(t, read("a.json", "json", ""), "code string, l array<bigint>, n int, s struct<a:double,b:bigint>, tags array<string>\n"+`7|[]|NULL|{"a":null,"b":1}|["5"]`)
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	opts := project(t, newEngine(t), "d/v=007/a.csv", "id,v\n1,a\n", "e/v=007/a.csv", "id,v\n1,7\n", "f/a.csv", "id\n1\n", "f/B.CSV", "id\n2\n", "g/a", "{}", "g/b", strings.Repeat("[", 200)+strings.Repeat("]", 200))
	read := func(path model.Secretive) string {
		return outcome(t, &model.FileSource{Path: path, Reading: withHeader}, opts)
	}
	expect(t, read("d"), "id string, v int\n1|7\ncolumn-replaced: d/v=007/a.csv has other values for v than its folder's name, which replaces them, as in Spark")
	expect(t, read("e"), "id string, v int\n1|7")
	expect(t, read("f/*.csv"), "id string\n1\nfile-passed-over: f/*.csv misses files only by letter case, such as f/B.CSV")
	expect(t, outcome(t, &model.FileSource{Path: "g", Reading: model.Reading{Format: "json"}}, opts), "error: g/b: the JSON nests")
}

func TestHintsAndPartitionFolders(t *testing.T) {
	opts := project(t, newEngine(t), "in/day=2026-01-02/shop=a%20b/1.json", `{"n": 1, "o": {"p": 1.50}}`, "in/day=2026-01-03/shop=__HIVE_DEFAULT_PARTITION__/1.json", `{"n": 2}`)
	s := &model.FileSource{Path: "in", Reading: model.Reading{Format: "json"}, Incremental: true, Hints: fields(t, "n int")}
	expect(t, outcome(t, s, opts), "n int, o string, day string, shop string\n"+`1|{"p":1.50}|2026-01-02|a b`+"\n2|NULL|2026-01-03|NULL")
}

func TestQueries(t *testing.T) {
	opts := project(t, newEngine(t))
	query := func(sql, notebook string) string {
		parsed, err := dbsql.ParseQuery(sql)
		check(t, err)
		return outcome(t, &model.QuerySource{Query: parsed, Notebook: notebook}, opts)
	}
	expect(t, query("SELECT 1 AS n", ""), "n int\n1")
	expect(t, query("SELECT * FROM main.default.absent", "./features.py"), "error: run ./features.py first")
	expect(t, outcome(t, &model.QuerySource{SQL: "SELECT 2 AS n -- as written;"}, opts), "n int\n2")
}

type keeper struct{ engine.Engine }

func (keeper) Secret(_ context.Context, scope, key string) (string, error) {
	if key != "folder" {
		return "", errors.New("not found")
	}
	return scope, nil
}

func TestTheWorkspaceKeepsSecretsUnlessOverridden(t *testing.T) {
	opts := project(t, keeper{}, "kept/a.csv", "x", "other/b.csv", "x")
	first := func(path model.Secretive) string {
		files, err := Files(t.Context(), &model.FileSource{Path: path}, opts)
		if err != nil {
			return "error: " + err.Error()
		}
		return files[0].Path
	}
	opts.LookupEnv = environment("CONTRACTFORGE_SECRET_KEPT_FOLDER", "other", "CONTRACTFORGE_SECRET_KEPT_ABSENT", "other")
	expect(t, first("{{ secret:kept/folder }}"), "{{ secret:kept/folder }}/a.csv")
	expect(t, first("{{ secret:kept/absent }}"), "error: cannot read the secret kept/absent")
	opts.LookupEnv = environment("CONTRACTFORGE_SECRET_KEPT_FOLDER", "other", allowOverride, "1")
	expect(t, first("{{ secret:kept/folder }}"), "{{ secret:kept/folder }}/b.csv")
}
