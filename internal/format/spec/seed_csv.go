package spec

import (
	"cmp"
	"encoding/csv"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/lazy"
	"github.com/lakepact/lakepact/internal/yamldoc"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// decode returns a file's text without a byte-order mark, and with LF for every line end.
func (v *values) decode(file string, data []byte) (string, bool) {
	if data = yamldoc.Decode(data); !utf8.Valid(data) || slices.Contains(data, 0) {
		v.diags.Errorf(diag.Pos{File: file, Line: 1, Col: 1}, "file-encoding", "the file's encoding is not UTF-8, or it holds a NUL").Fixf("save it as UTF-8 text")
		return "", false
	}
	return lineEnds.Replace(string(data)), true
}

func (r *reader) csvSeed(written string, pos diag.Pos) grid {
	path := resolvePath(filepath.Dir(r.file), written)
	if !r.inProject(path) {
		r.diags.Errorf(pos, "outside-project", "the seed %s is outside the project", written).Fixf("move the file into the project's folder")
		return grid{}
	}
	data, problem := yamldoc.ReadBytes(path)
	if problem != nil {
		r.diags.Errorf(pos, problem.Code, "the seed %s: %s", path, problem.Text).Fixf("%s; it is relative to the spec", problem.Fix)
		return grid{}
	}
	text, ok := r.decode(path, data)
	if !ok {
		return grid{}
	}
	return r.parseCSV(path, text)
}

// inProject reports whether a file is under the spec's folder or the project's, which for a
// spec outside any project is the working directory. Links are followed.
func (r *reader) inProject(path string) bool {
	return fspath.Holds([]string{r.ctx.Dir, filepath.Dir(r.file)}, path)
}

// separator returns a comma, unless the header has none and splits at a semicolon, a tab or a bar instead.
func (r *reader) separator(text string) rune {
	header, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if i := strings.IndexAny(header, ";\t|"); i >= 0 && !strings.Contains(header, ",") && r.columnNamed(strings.Trim(header, `"`)) == nil {
		return rune(header[i])
	}
	return ','
}

func newCSVReader(text string, separator rune) *csv.Reader {
	records := csv.NewReader(strings.NewReader(text))
	records.Comma, records.FieldsPerRecord = separator, -1
	return records
}

// parseCSV stops one row past the limit.
func (r *reader) parseCSV(path, text string) (g grid) {
	separator := r.separator(text)
	if strings.Count(text, string(separator)) > maxSeedCells {
		r.diags.Errorf(diag.Pos{File: path}, "seed-too-large", "a seed has at most %d rows and %d cells", maxSeedRows, maxSeedCells).Fixf("load the rows with a build instead")
		return g
	}
	if before, ends := strings.CutSuffix(strings.TrimRight(text, "\n"), "\x1a"); ends {
		r.diags.Errorf(diag.Pos{File: path, Line: 1 + strings.Count(before, "\n"), Col: 1}, "invalid-seed", "the file ends in a Ctrl-Z, which old Windows programs add").Fixf("remove it")
		return g
	}
	defer r.nameSlips(text, len(r.diags))
	records := newCSVReader(text, separator)
	for read := 0; read <= maxSeedRows+1; {
		row, err := readRow(records, path, text)
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			r.diags.Errorf(diag.Pos{File: path, Line: parse.StartLine, Col: 1}, "invalid-seed", "the row is not valid CSV: %v", parse.Err).
				Fixf("put the whole cell in quotes, right after the comma, and double each quote inside it")
		}
		if err != nil {
			break
		}
		if !slices.ContainsFunc(row, func(c cell) bool { return strings.TrimSpace(c.text) != "" }) {
			continue
		}
		if read++; !r.addRow(&g, row) {
			break
		}
	}
	g.dropBlankColumns()
	r.warnOfSpaces(g, text, separator)
	r.warnOfPoints(g, separator)
	return g
}

// nameSlips gives the first new error the fix for what an editor or a merge left on its line.
func (r *reader) nameSlips(text string, before int) {
	if found := r.diags[before:].Of(diag.Error); len(found) > 0 {
		found[0].Fix = cmp.Or(yamldoc.Slip([]byte(text), found[0].Line), found[0].Fix)
	}
}

var groupedByPoint = lazy.Regexp(`^ *-?[1-9]\d{0,2}\.\d{3} *$`)

// warnOfPoints is for a column in which every point may group thousands. Spreadsheets that write 45.000 for 45000
// separate by semicolons or tabs; in other files only the declared type raises the doubt.
func (r *reader) warnOfPoints(g grid, separator rune) {
	for i, name := range g.header {
		first := slices.IndexFunc(g.rows, func(row []cell) bool { return strings.Contains(row[i].text, ".") })
		settles := func(row []cell) bool {
			return strings.Contains(row[i].text, ".") && !groupedByPoint().MatchString(row[i].text)
		}
		if first < 0 || slices.ContainsFunc(g.rows, settles) {
			continue
		}
		column := r.columnNamed(name.text)
		if column != nil && column.Type.IsNumeric() && !column.Type.IsInteger() && (separator == ';' || separator == '\t' || column.Coarse()) {
			r.diags.Warnf(g.rows[first][i].pos, "csv-points", "the column %q has numbers written as 1.234, and the point is read as a decimal point", column.Name).
				Fixf("remove the points if they group thousands; otherwise write one of the numbers with a zero more or less at its end")
		}
	}
}

// warnOfSpaces points at the first text that keeps the space which its author put after every separator.
func (r *reader) warnOfSpaces(g grid, text string, separator rune) {
	header, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if !strings.Contains(header, string(separator)+" ") {
		return
	}
	for _, row := range g.rows {
		for i, c := range row {
			if !strings.HasPrefix(c.text, " ") {
				continue
			}
			if column := r.columnNamed(g.header[i].text); column != nil && column.Type.IsText() {
				r.diags.Warnf(c.pos, "seed-spaces", "the space after the separator is part of the text").Fixf("remove the spaces after the separators")
				return
			}
		}
	}
}

// dropBlankColumns drops the last columns where they have neither a name nor a value, as a spreadsheet may add.
func (g *grid) dropBlankColumns() {
	for last := len(g.header) - 1; last >= 0 && g.header[last].text == ""; last-- {
		if slices.ContainsFunc(g.rows, func(row []cell) bool { return !row[last].null }) {
			return
		}
		g.header = g.header[:last]
		for i := range g.rows {
			g.rows[i] = g.rows[i][:last]
		}
	}
}

// readRow takes a quote inside a bare cell, as in 5" pipe, for text. Only that row is read
// leniently, as a lenient reader lets a quote that is never closed swallow the rows after it.
func readRow(records *csv.Reader, path, text string) ([]cell, error) {
	start, linesBefore := records.InputOffset(), 0
	record, err := records.Read()
	if parse, ok := errors.AsType[*csv.ParseError](err); ok && errors.Is(err, csv.ErrBareQuote) {
		records, linesBefore = newCSVReader(strings.TrimLeft(text[start:records.InputOffset()], "\n"), records.Comma), parse.StartLine-1
		records.LazyQuotes = true
		if record, err = records.Read(); err != nil || strings.HasSuffix(record[len(record)-1], "\n") {
			return nil, parse
		}
	}
	if err != nil {
		return nil, err
	}
	row := make([]cell, len(record))
	for i, value := range record {
		line, col := records.FieldPos(i)
		row[i] = cell{text: value, null: value == "", pos: diag.Pos{File: path, Line: linesBefore + line, Col: col}}
	}
	return row, nil
}

// asNames returns a row's texts without their order, letter case and spaces, in which two files' headers may differ.
func asNames(row []cell) []string {
	names := make([]string, len(row))
	for i, c := range row {
		names[i] = strings.ToLower(strings.TrimSpace(c.text))
	}
	slices.Sort(names)
	return names
}

// addRow reports false where the header is likely a title, which no further row would fit either.
func (r *reader) addRow(g *grid, row []cell) bool {
	switch {
	case g.header == nil:
		for _, name := range row {
			g.header = append(g.header, cell{text: strings.TrimSpace(name.text), pos: name.pos})
		}
		if !slices.ContainsFunc(g.header, func(name cell) bool { return r.columnNamed(name.text) != nil }) && len(row) > 1 {
			r.diags.Errorf(row[0].pos, "invalid-seed", "the first row names no column of the table").Fixf("start the file with the column names, and remove any title above them")
			return false
		}
	case len(row) != len(g.header):
		r.diags.Errorf(row[0].pos, "invalid-seed", "the row has %d cells, and the header on line %d has %d", len(row), g.header[0].pos.Line, len(g.header)).
			Fixf("start the file with the column names, and quote a cell that holds a comma")
		return r.columnNamed(g.header[0].text) != nil
	case strings.HasPrefix(row[0].text, "\ufeff") || len(row) > 1 && slices.Equal(asNames(row), asNames(g.header)):
		r.diags.Errorf(row[0].pos, "invalid-seed", "a second file starts here, with its header or its byte-order mark").Fixf("keep only its rows")
	default:
		g.rows = append(g.rows, row)
	}
	return true
}
