package source

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
)

// findFile gives a place to a fault for which DuckDB names none: the first file that has it when it is read alone.
func (s *scan) findFile(ctx context.Context, read func(*scan, context.Context) (table, error), err error) error {
	d, ok := errors.AsType[*diag.Diagnostic](err)
	for i := 0; ok && d.Code == "data-unreadable" && d.File == "" && i < len(s.paths); i++ {
		// Some faults leave a DuckDB unusable.
		db, unopened := s.openDuck(ctx, s.paths[i])
		if unopened != nil {
			break
		}
		_, again := read(&scan{reader: s.reader, wanted: s.wanted, db: db, files: s.files[i : i+1], paths: s.paths[i : i+1]}, ctx)
		_ = db.Close()
		if same, found := errors.AsType[*diag.Diagnostic](duck.ReadError(again)); found && same.Text == d.Text {
			d.File = s.paths[i]
		}
	}
	return err
}

// nameOf returns what the source calls a file.
func (s *scan) nameOf(path string) string {
	if i := slices.Index(s.paths, path); i >= 0 {
		return s.files[i].Path
	}
	return path
}

// sparkWords respells the fixes of package duck, which name DuckDB's options.
var sparkWords = strings.NewReplacer("option skipRows", "option skipRows", "option skip", "option skipRows", "options delim,", "options sep,", "latin-1", "ISO-8859-1",
	", in the file or with the reader option names", "")

// explain names a faulty file as the source does.
func (s *scan) explain(err error) error {
	d, ok := err.(*diag.Diagnostic) //nolint:errorlint // Only one that is not wrapped can be edited in place.
	if !ok {
		return err
	}
	if strings.HasPrefix(d.File, s.Scratch) || s.secrets.redact(d.File) != d.File {
		d.File = s.nameOf(d.File)
	}
	if d.Fix = sparkWords.Replace(d.Fix); strings.Contains(d.Fix, "max_line_size") {
		d.Text, d.Fix = "the line is longer than 2 MB, the limit for a file on this machine", "look for an unclosed quote, or load the file from a volume or cloud storage"
		if s.Format == "text" {
			d.Fix = "break the line, or read the file as one value with the option wholetext: true"
		}
	}
	return d
}
