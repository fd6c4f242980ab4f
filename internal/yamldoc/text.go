package yamldoc

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/lazy"
)

// ReadBytes reads a user's file, refusing one over MaxBytes.
func ReadBytes(path string) ([]byte, *diag.Diagnostic) { return ReadAtMost(path, MaxBytes) }

// ReadAtMost reads a file, refusing one over limit, which is a whole number of MiB.
func ReadAtMost(path string, limit int64) ([]byte, *diag.Diagnostic) {
	unreadable := func(err error) *diag.Diagnostic {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return diag.Errorf(diag.Pos{File: path}, "file-unreadable", "cannot read the file: %v", err).Fixf("check its path and permissions")
	}
	file, err := fspath.Open(path)
	if err != nil {
		return nil, unreadable(err)
	}
	defer file.Close()
	if fspath.Strays(path) {
		return nil, diag.Errorf(diag.Pos{File: path}, "path-outside-project", "a link leads to this file, outside the project").Fixf(fspath.OutsideFix)
	}
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, tooLarge(path, limit)
	}
	// A pipe has no size.
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if int64(len(data)) > limit {
		return nil, tooLarge(path, limit)
	}
	return data, nil
}

func tooLarge(path string, limit int64) *diag.Diagnostic {
	return diag.Errorf(diag.Pos{File: path}, "file-too-large", "the file is larger than %d MiB", limit>>20).Fixf("split it")
}

// Decode returns a file's content as its byte-order mark says, and without that mark.
func Decode(data []byte) []byte {
	// Neither decoder fails: the one for UTF-16 replaces what is broken, and Nop leaves it to be refused.
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data
}

// slips are what editors, chats and merges leave in a line, and what to do about it.
var slips = []struct {
	pattern func() *regexp.Regexp
	fix     string
}{
	{lazy.Regexp(`^(<{7}|={7}|>{7})`), "finish the merge: the file holds a conflict marker"},
	{lazy.Regexp("^```"), "remove the lines with ```, which came from Markdown"},
	{lazy.Regexp(`^%YAML`), "remove the %YAML line"},
	{lazy.Regexp(`^version https://git-lfs`), "fetch the file with git lfs pull: this is only its pointer"},
	{lazy.Regexp(`\x{FEFF}`), "remove the byte-order mark inside the file, which joining two files leaves"},
	{lazy.Regexp(`\x1a`), "remove the Ctrl-Z, with which old Windows programs end a file"},
	{lazy.Regexp(`^ *\x{A0}|[:-]\x{A0}`), "replace the no-break spaces, which came from a web page, with plain ones"},
	{lazy.Regexp(`^ *[–—] `), "start each item with a plain hyphen, not a dash"},
	{lazy.Regexp(`(^|[\s\[({])[“‘]`), "replace the curly quotes with straight ones"},
}

// Slip returns the fix for a slip on the line of an error, or else on the one before it. It is "" where there is none.
func Slip(data []byte, line int) string {
	var before, at []byte
	for text := range bytes.Lines(data) {
		if line--; line < 0 {
			break
		}
		before, at = at, text
	}
	for _, text := range [][]byte{at, before} {
		for _, slip := range slips {
			if slip.pattern().Match(text) {
				return slip.fix
			}
		}
	}
	return ""
}

// Growth counts the text that aliases, references and variables bring into one file.
type Growth struct{ bytes int }

// Add reports whether there is still room after the text, and says so in diags the first time that there is not.
func (g *Growth) Add(text string, pos diag.Pos, diags *diag.List) bool {
	if g.bytes > MaxText {
		return false
	}
	if g.bytes += len(text); g.bytes > MaxText {
		diags.Errorf(pos, "text-too-large", "the file grows past %d MiB with its aliases, references and variables filled in", MaxText>>20).
			Fixf("repeat less text, or split the file")
	}
	return g.bytes <= MaxText
}
