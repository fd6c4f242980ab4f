package duck_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
)

// fuzzReader reads one file after another in the same database.
type fuzzReader struct {
	db   *sql.DB
	file string
}

func newFuzzReader(f *testing.F) fuzzReader {
	dir := f.TempDir()
	return fuzzReader{openIn(f, dir), filepath.Join(dir, "data")}
}

// read returns the rows as a JSON array, or nil where the file is refused. A hang, or an error that is no refusal, fails the test.
func (r fuzzReader) read(t *testing.T, source duck.Source, content []byte) (list []byte) {
	t.Helper()
	if err := os.WriteFile(r.file, content, 0o666); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	source.Files, source.Origin, source.Exact = []string{r.file}, duck.ByHand, true
	relation, err := duck.Read(ctx, r.db, source)
	if err == nil {
		err = r.db.QueryRowContext(ctx, "SELECT CAST(to_json(coalesce(list(lakepact_row), [])) AS VARCHAR) FROM "+relation.SQL+" lakepact_row").Scan(&list)
	}
	if _, refused := errors.AsType[*diag.Diagnostic](duck.ReadError(err)); refused && !strings.Contains(err.Error(), "INTERNAL") {
		return nil
	}
	if err != nil {
		t.Fatalf("%q: %v", content, err)
	}
	return list
}

func decodeRows(t *testing.T, list []byte) (rows []map[string]any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(list))
	decoder.UseNumber()
	if err := decoder.Decode(&rows); err != nil {
		t.Fatalf("%q: %v", list, err)
	}
	return rows
}

var fuzzColumns = []string{"first", "second", "third"}

// FuzzCSV reads the text as a file, and then its parts between ¦ as the cells of one that encoding/csv writes.
func FuzzCSV(f *testing.F) {
	f.Add("id;at\r\n1;2024-01-02\r\n", uint8(0))
	f.Add(`1¦C:\temp\¦say "hi"¦a,b`+"\n¦¦ 007", uint8(1))
	f.Add(`a;b¦\"¦1.50¦x|y¦é¦#`, uint8(5))
	reader := newFuzzReader(f)
	f.Fuzz(func(t *testing.T, text string, shape uint8) {
		reader.read(t, duck.Source{Format: "csv"}, []byte(text))

		names, cells := fuzzColumns[:1+shape%3], strings.Split(text, "¦")
		records := [][]string{names}
		var want []map[string]any
		for record := range slices.Chunk(cells[:len(cells)-len(cells)%len(names)], len(names)) {
			row := map[string]any{}
			for i, cell := range record {
				if row[names[i]] = cell; cell == "" {
					row[names[i]] = nil
				}
			}
			if records = append(records, record); strings.Join(record, "") != "" {
				want = append(want, row)
			}
		}
		var file bytes.Buffer
		writer := csv.NewWriter(&file)
		if len(names) > 1 {
			writer.Comma = rune(",;\t|"[shape/3%4])
		}
		if err := writer.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		got := reader.read(t, duck.Source{Format: "csv", Expected: names, AsWritten: names}, file.Bytes())
		if got != nil && !slices.EqualFunc(decodeRows(t, got), want, maps.Equal) {
			t.Errorf("%q is read as %s", file.Bytes(), got)
		}
	})
}

// FuzzJSON reads the text as a file, and then values as the records of one that encoding/json writes.
func FuzzJSON(f *testing.F) {
	f.Add(`{"a":1.5,"b":{"c":["2024-01-02"]}}`+"\n"+`{"a":null}`, int64(1), 0.1, false)
	f.Add("10:00", int64(0), 0.0, false)
	f.Add(`2024-01-02¦01-02-24¦"\`, int64(1<<53+1), 1e21, true)
	reader := newFuzzReader(f)
	f.Fuzz(func(t *testing.T, text string, whole int64, fraction float64, asArray bool) {
		reader.read(t, duck.Source{Format: "json"}, []byte(text))

		var records []any
		for part := range strings.SplitSeq(text, "¦") {
			records = append(records, map[string]any{"declared": part, "spelled": part, "whole": whole, "fraction": fraction})
		}
		array, err := json.Marshal(records)
		if err != nil {
			return // JSON has no NaN.
		}
		file := bytes.NewBuffer(array)
		if !asArray {
			file = &bytes.Buffer{}
			for _, record := range records {
				_ = json.NewEncoder(file).Encode(record)
			}
		}
		got := reader.read(t, duck.Source{Format: "json", AsWritten: []string{"declared"}, Spelled: []string{"spelled"}}, file.Bytes())
		if got != nil && !slices.EqualFunc(decodeRows(t, got), decodeRows(t, array), func(a, b map[string]any) bool { return maps.EqualFunc(a, b, sameJSON) }) {
			t.Errorf("%s is read as %s", file.Bytes(), got)
		}
	})
}

// sameJSON compares a number by its value, also where it is read as text to keep its digits.
func sameJSON(got, want any) bool {
	number, isNumber := want.(json.Number)
	if !isNumber {
		return got == want
	}
	exact, _ := new(big.Rat).SetString(number.String())
	read, ok := new(big.Rat).SetString(fmt.Sprint(got))
	return ok && read.Cmp(exact) == 0
}
