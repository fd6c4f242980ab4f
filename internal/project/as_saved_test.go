package project

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/lakepact/lakepact/internal/yamldoc"
)

func inUTF16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestEveryFileReadsTheSameAsWindowsSavesIt(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for _, folder := range []string{"fluid", "specs", "bundle", "ingestion", "odcs"} {
		files, dir := sample(t, folder), t.TempDir()
		read := func(saved func(string) string) (*Project, string) {
			for name, text := range files {
				save(t, dir, tree{name: saved(text)})
			}
			p, diags := Load(Options{Paths: []string{dir}, BundleFilesOnly: true})
			if err := diags.Err(); err != nil {
				t.Fatal(err)
			}
			objects, _ := json.Marshal(p.Desired())
			return p, string(objects)
		}
		want, wantObjects := read(strings.Clone)
		for name, saved := range map[string]func(string) string{
			"Notepad":    func(text string) string { return "\ufeff" + crlf(text) },
			"PowerShell": func(text string) string { return inUTF16(crlf(text)) },
		} {
			if got, objects := read(saved); objects != wantObjects || !reflect.DeepEqual(got.Plans, want.Plans) || got.Files != want.Files {
				t.Errorf("%s from %s:\n%s\nwant\n%s", folder, name, objects, wantObjects)
			}
		}
	}
}

func TestAGarbledContractIsNotPassedOver(t *testing.T) {
	const other = "table: c.s.t\ncolumns: [{name: id, type: int}]\n"
	for name, c := range map[string]struct{ text, code string }{
		"empty.fluid.yaml":  {"", "not-a-contract"},
		"pointer.odcs.yaml": {"version https://git-lfs.github.com/spec/v1\nsize 12\n", "file-unreadable"},
		"marked.yaml":       {"\ufefffluidVersion: [0.7.6\n", "yaml-syntax"},
		"wide.yaml":         {inUTF16("id: a\nfluidVersion: [0.7.6\n"), "yaml-syntax"},
		"cut.json":          {`{"kind": "DataContract", "id": `, "yaml-syntax"},
	} {
		dir := t.TempDir()
		save(t, dir, tree{name: c.text, "other.yml": other})
		if diags := loadAll(dir); len(diags) != 1 || diags[0].Code != c.code {
			t.Errorf("%s: got %v, want %s", name, diags, c.code)
		}
	}
}

func TestAMisnamedProjectFileIsNotPassedOver(t *testing.T) {
	for _, name := range []string{"lakepact.yaml", "Stevin.YAML"} {
		dir := t.TempDir()
		save(t, dir, tree{name: "targets: {dev: {engine: local}}", "t.yml": "table: c.s.t\ncolumns: [{name: id, type: int}]\n"})
		if diags := loadAll(dir); len(diags) != 1 || diags[0].Code != "project-file-name" {
			t.Errorf("%s: got %v", name, diags)
		}
	}
}

func TestAJSONContractFromPowerShellIsFound(t *testing.T) {
	doc, _ := yamldoc.Parse("", []byte(sample(t, "odcs")["shop.odcs.yaml"]))
	text, _ := doc.MarshalJSON()
	dir := t.TempDir()
	save(t, dir, tree{"shop.json": inUTF16(strings.Replace(string(text), "Café", `\ud83d\ude00`, 1))})
	p, diags := Load(Options{Paths: []string{dir}})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	if objects, _ := json.Marshal(p.Desired()); !strings.Contains(string(objects), "😀 guests") {
		t.Errorf("got %s", objects)
	}
}

func TestSeedsAndSQLAsPeopleTypeThem(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"rates.csv", "code, name\nNO, Krone\n", "rates.csv:2:4: the space after the separator is part of the text [seed-spaces]"},
		{"rates.csv", "code,name\nNO,Krone\ncode,name\nCH,Franc\n", "rates.csv:3:1: a second file starts here"},
		{"rates.csv", "code,name\nNO,Krone\n\ufeffCH,Franc\n", "rates.csv:3:1: a second file starts here"},
		{"rates.csv", "Rates,,\ncode,name,units\nNO,Krone,1\n", "remove any title"},
		{"rates.csv", "code\trate\nCH\t45.000\n", "has numbers written as 1.234"},
		{"rates.csv", "code;rate\nNO;7\nCH;45.000\n", "rates.csv:3:4: the column \"rate\" has numbers written as 1.234"},
		{"rates.csv", "code,name\r\nNO,Krone\r\n\x1a", "Ctrl-Z"},
		{"rates.csv", "```csv\ncode,name\nNO,Krone\n```\n", "Markdown"},
		{"big.sql", "CREATE VIEW c.s.v COMMENT ‘a’ AS SELECT 1", "curly quotes"},
		{"big.sql", "CREATE VIEW c.s.v AS SELECT 1\r\n\x1a", "Ctrl-Z"},
	} {
		files, dir := sample(t, "specs"), t.TempDir()
		files["tables/"+c.file] = c.text
		save(t, dir, files)
		if diags := loadAll(dir); len(diags) != 1 || !strings.Contains(diags[0].Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.text, diags, c.want)
		}
	}
}
