package duck

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/lazy"
)

const codeUnreadable = "data-unreadable"

var (
	csvLine    = lazy.Regexp(`CSV Error on Line: (\d+)`)
	csvFile    = lazy.Regexp(`(?m)^\s*file = (.+)$`)
	csvWidth   = lazy.Regexp(`Expected Number of Columns: (\d+) Found: (\d+)`)
	csvSpaces  = lazy.Regexp(`(?m)^Original Line: [ \t\r\n]*^Expected Number`)
	csvCtrlZ   = lazy.Regexp(`Original Line: \s*\x1a`)
	csvColumn  = lazy.Regexp(`Error when converting column ("[^\n]*?")\.`)
	jsonFault  = lazy.Regexp(`Malformed JSON in file "(.+?)", at byte \d+ in (?:line|record/value) (\d+): ([^\n]*?)\.`)
	jsonRecord = lazy.Regexp(`JSON transform error in file "(.+?)", in (?:line|record/value) (\d+)`)
	jsonDepth  = lazy.Regexp(`JSON exceeds maximum recursion depth of (\d+)`)
	errorKind  = lazy.Regexp(`^[A-Za-z ]+ Error: `)
)

// ReadError turns the error of a query that read a faulty CSV or JSON file into a *diag.Diagnostic at
// the file's line. It leaves out the line's text, which may be secret. Any other error comes back as it is.
func ReadError(err error) error {
	if _, done := errors.AsType[*diag.Diagnostic](err); done || err == nil {
		return err
	}
	text := err.Error()
	if strings.Contains(text, "Invalid Input Error: "+joinedFiles) {
		return JoinedFiles("")
	}
	if depth := jsonDepth().FindStringSubmatch(text); depth != nil {
		return diag.Errorf(diag.Pos{}, codeUnreadable, "the JSON nests deeper than %s levels", depth[1]).Fixf("flatten the records, or read them as text")
	}
	if strings.Contains(text, "not latin-1 encoded") {
		return diag.Errorf(diag.Pos{}, codeUnreadable, "the file is not latin-1: it is likely Windows-1252, which adds € and curly quotes, and is not supported").
			Fixf("save it as UTF-8, as iconv -f WINDOWS-1252 -t UTF-8 does, and remove the reader option encoding")
	}
	if line := csvLine().FindStringSubmatch(text); line != nil {
		pos := diag.Pos{}
		pos.Line, _ = strconv.Atoi(line[1])
		if file := csvFile().FindStringSubmatch(text); file != nil {
			pos.File = file[1]
		}
		return csvError(pos, text)
	}
	if file := csvFile().FindStringSubmatch(text); file != nil && strings.Contains(text, "state machine reached an invalid state") {
		return unparsable(file[1])
	}
	if m := jsonFault().FindStringSubmatch(text); m != nil {
		// What DuckDB calls a line is a record, as it skips empty lines. Here it also counts one too many.
		next, _ := strconv.Atoi(m[2])
		return diag.Errorf(diag.Pos{File: m[1]}, codeUnreadable, "the JSON is not valid in record %d: %s", next-1, m[3]).
			Fixf("correct the file, and save it as UTF-8 without a byte-order mark")
	}
	if m := jsonRecord().FindStringSubmatch(text); m != nil {
		return diag.Errorf(diag.Pos{File: m[1]}, codeUnreadable, "record %s repeats a key, or does not have the shape and types of the others", m[2]).
			Fixf("correct the record, or declare its columns in the contract")
	}
	return err
}

func csvError(pos diag.Pos, text string) *diag.Diagnostic {
	if csvSpaces().MatchString(text) {
		return diag.Errorf(pos, codeUnreadable, "this line holds only spaces").Fixf("remove it")
	}
	if csvCtrlZ().MatchString(text) {
		return diag.Errorf(pos, codeUnreadable, "this line holds a Ctrl-Z, with which old Windows programs end a file").Fixf("remove it")
	}
	if width := csvWidth().FindStringSubmatch(text); width != nil {
		found := "has " + width[2]
		if expected, _ := strconv.Atoi(width[1]); width[2] == strconv.Itoa(expected+1) {
			found = "has more" // DuckDB stops counting at the first cell too many.
		}
		return diag.Errorf(pos, codeUnreadable, "the header has %s cells, and this row %s", width[1], found).
			Fixf("give every row as many cells as the header, and put a cell that holds the separator in double quotes")
	}
	if column := csvColumn().FindStringSubmatch(text); column != nil {
		return diag.Errorf(pos, codeUnreadable, "column %s holds a value of another type or format than the rest", column[1]).
			Fixf("declare the column's type in the contract, or set the reader option dateformat or timestampformat")
	}
	switch {
	case strings.Contains(text, "Invalid unicode"):
		return diag.Errorf(pos, codeUnreadable, "the file is not UTF-8").Fixf("save it as UTF-8, or set the reader option encoding to latin-1 or utf-16")
	case strings.Contains(text, "unterminated quote"):
		return diag.Errorf(pos, codeUnreadable, "a quoted cell does not end at a separator").Fixf(`close the quote, and write a quote inside a cell as ""`)
	case strings.Contains(text, "Maximum line size"):
		return rowTooLong(pos)
	default:
		return diag.Errorf(pos, codeUnreadable, "the row is not valid CSV").Fixf("correct the row")
	}
}

func rowTooLong(pos diag.Pos) *diag.Diagnostic {
	return diag.Errorf(pos, codeUnreadable, "the row is longer than the reader's limit, which is 2 MB by default").Fixf("look for an unclosed quote, or raise the reader option max_line_size")
}

// otherLineEnding returns the first line of a plain file that ends otherwise than those before it, outside quotes, or 0.
func otherLineEnding(path string) int {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	quotes, endings := 0, map[bool]bool{}
	for n, lines := 1, bufio.NewReader(file); ; n++ {
		line, err := lines.ReadString('\n')
		if err != nil || !utf8.ValidString(line) {
			return 0
		}
		if quotes += strings.Count(line, `"`); quotes%2 == 0 {
			endings[strings.HasSuffix(line, "\r\n")] = true
		}
		if len(endings) > 1 {
			return n
		}
	}
}

// Reason returns DuckDB's own account of an error, without the statement that it quotes.
func Reason(err error) string {
	text, _, _ := strings.Cut(err.Error(), "\nLINE ")
	return strings.Join(strings.Fields(errorKind().ReplaceAllString(text, "")), " ")
}

// blame gives any failure to look at the files a place.
func (s Source) blame(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if located, ok := errors.AsType[*diag.Diagnostic](ReadError(err)); ok {
		located.File = cmp.Or(located.File, s.Files[0])
		return located
	}
	first, _, _ := strings.Cut(err.Error(), "\n")
	problem := diag.Errorf(diag.Pos{File: s.Files[0]}, codeUnreadable, "cannot read the data: %s", Reason(errors.New(first)))
	switch {
	case strings.Contains(first, "sniffing"):
		return unparsable(s.Files[0])
	case strings.Contains(first, "does not support the encoding"):
		return problem.Fixf("save the file as UTF-8, as iconv -t UTF-8 does, and remove the reader option encoding; only utf-8, utf-16 and latin-1 are read")
	default:
		return problem.Fixf("check the file's format and the reader options")
	}
}

func unparsable(file string) *diag.Diagnostic {
	if line := otherLineEnding(file); line > 0 {
		return diag.Errorf(diag.Pos{File: file, Line: line}, codeUnreadable, "the file mixes LF and CRLF line endings: this line does not end as the first does").
			Fixf("give every line the same ending, as dos2unix does")
	}
	return diag.Errorf(diag.Pos{File: file}, codeUnreadable, "the file cannot be read as CSV: most likely it mixes LF and CRLF line endings, or leaves a quote open").
		Fixf("give every line the same ending and close every quote, or set the reader options delim, quote and encoding")
}
