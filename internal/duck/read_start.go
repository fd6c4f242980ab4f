package duck

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/lazy"
	"github.com/lakepact/lakepact/internal/lists"
)

func startOf(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil // Reading it says why.
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 256))
	return start
}

func endOf(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil // Reading it says why.
	}
	defer file.Close()
	_, _ = file.Seek(-8, io.SeekEnd) // A shorter file is read from its start.
	end, _ := io.ReadAll(io.LimitReader(file, 8))
	return end
}

// checkBytes refuses what can be told from a file's two ends.
func (s Source) checkBytes(file string) error {
	if err := CheckStart(file, s.Format, s.has("encoding")); err != nil || s.Format != "csv" {
		return err
	}
	// A packed file, and one in UTF-16, rightly ends in a zero byte.
	packed := s.has("compression") || lists.ContainsFold([]string{".gz", ".zst"}, filepath.Ext(file))
	if !packed && !strings.EqualFold(s.text("encoding"), "utf-16") && s.Origin != ByBuild {
		if err := CheckEnd(file); err != nil {
			return err
		}
	}
	if s.has("max_line_size") || s.has("maximum_line_size") || s.has("buffer_size") {
		return nil
	}
	return CheckFirstLines(file)
}

// CheckEnd refuses the bytes after a file's text that would become part of its last value.
func CheckEnd(path string) error {
	switch end := bytes.TrimRight(endOf(path), "\r\n"); {
	case bytes.HasSuffix(end, []byte{0}):
		return diag.Errorf(diag.Pos{File: path}, codeUnreadable, "the file ends in NUL bytes, as one does that was padded or not written to its end").
			Fixf("check that no row is missing, and remove them")
	case bytes.HasSuffix(end, []byte{0x1a}):
		return diag.Errorf(diag.Pos{File: path}, codeUnreadable, "the file ends in a Ctrl-Z, which old Windows programs add").Fixf("remove it")
	default:
		return nil
	}
}

// CheckStart refuses a data file that starts as something else, which DuckDB would misread or blame on another cause.
// encoded says that an option names the file's encoding.
func CheckStart(path, format string, encoded bool) error {
	start := startOf(path)
	starts := func(text string) bool { return bytes.HasPrefix(start, []byte(text)) }
	refuse := func(cause, fix string) error {
		return diag.Errorf(diag.Pos{File: path, Line: 1}, codeUnreadable, "%s", cause).Fixf("%s", fix)
	}
	isUTF16 := starts("\xff\xfe") || starts("\xfe\xff") || len(start) >= 4 && (start[0]|start[2] == 0 || start[1]|start[3] == 0)
	switch {
	case starts("version https://git-lfs"):
		return refuse("the file is only a Git LFS pointer", "fetch it with git lfs pull")
	case starts("PK\x03\x04"), starts("\xd0\xcf\x11\xe0"):
		return refuse("the file is a workbook or a zip archive, not text", "save the sheet as CSV UTF-8, or unpack the archive")
	case isUTF16 && format != "csv":
		return refuse("the file is UTF-16", "save it as UTF-8 without a byte-order mark")
	case isUTF16 && !encoded:
		return refuse("the file is UTF-16", "save it as UTF-8, or set the reader option encoding: utf-16")
	case starts("\ufeff\ufeff"):
		return refuse("the file starts with two byte-order marks", "save it as UTF-8 without one")
	case starts("```") && format != "text":
		return refuse("the file starts with a code fence, which came from Markdown", "remove the lines with ```")
	default:
		return nil
	}
}

// CheckFirstLines refuses a CSV file that starts with a line far past DuckDB's limit, on which its sniffer would spend seconds.
func CheckFirstLines(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return nil //nolint:nilerr // Reading it says why.
	}
	defer file.Close()
	lines, read := bufio.NewScanner(file), 0
	lines.Buffer(nil, 8<<20)
	for read < 1000 && lines.Scan() {
		read++
	}
	if !errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil
	}
	// Lines that end in CR alone are one line to the scanner.
	if next, _ := io.ReadAll(io.LimitReader(file, 4<<20)); bytes.ContainsAny(next, "\r\n") || len(next) < 4<<20 {
		return nil
	}
	return rowTooLong(diag.Pos{File: path, Line: read + 1})
}

// spacedLine may be cut anywhere, as only the start of a file is read.
var spacedLine = lazy.Regexp(`^[^,;\n]+([,;] [^,;\n]+)+(\n|[,;]? ?$)`)

// StartsSpaced reports whether a file was typed with a space after each separator. DuckDB drops it from names, numbers and dates only.
func StartsSpaced(file, delimiter string) bool {
	return (delimiter == "," || delimiter == ";") && spacedLine().Match(startOf(file))
}

func (s Source) warnOfSpaces(file string, l layout, notes *diag.List) {
	if s.Origin == ByHand && l.SkipRows == 0 && len(l.Columns) > 1 && StartsSpaced(file, l.Delimiter) {
		notes.Warnf(diag.Pos{File: file, Line: 1}, "csv-spaces", "a space follows each separator, and is read as part of any text").Fixf("remove those spaces")
	}
}
