// Package diag holds located diagnostics: what is wrong, where, and how to fix it.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Pos is a place in a user's file. Lines and columns count from 1; 0 means unknown.
type Pos struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Col  int    `json:"column,omitempty"`
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, max(p.Col, 1))
}

// Severity says whether a diagnostic stops the work.
type Severity string

// The severities. Only Error stops the work; --strict also stops on Warning.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Usage is the code of an error in a command's arguments.
const Usage = "usage"

// Diagnostic is one finding. A *Diagnostic is also an error, for work that stops at its first.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	// Code is stable, so that scripts can match it.
	Code string `json:"code"`
	Pos
	Text string `json:"message"`
	Fix  string `json:"fix,omitempty"`
}

// Errorf returns an error diagnostic.
func Errorf(pos Pos, code, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Error, Code: code, Pos: pos, Text: fmt.Sprintf(format, args...)}
}

// Fixf sets the fix and returns d.
func (d *Diagnostic) Fixf(format string, args ...any) *Diagnostic {
	d.Fix = fmt.Sprintf(format, args...)
	return d
}

// Suggest sets a "did you mean" fix where word is close to a known one, and else lists them.
func (d *Diagnostic) Suggest(word string, known []string) *Diagnostic {
	if near, ok := Closest(word, known); ok {
		return d.Fixf("did you mean %q?", near)
	}
	if len(known) == 0 {
		return d
	}
	const shown = 24
	if len(known) > shown {
		return d.Fixf(choices+"%s, and %d more", strings.Join(known[:shown], ", "), len(known)-shown)
	}
	return d.Fixf(choices+"%s", strings.Join(known, ", "))
}

const choices = "use one of: "

// ListsChoices reports whether Suggest has listed the known words.
func (d *Diagnostic) ListsChoices() bool { return strings.HasPrefix(d.Fix, choices) }

func (d *Diagnostic) Error() string {
	var b strings.Builder
	if d.File != "" {
		b.WriteString(d.Pos.String() + ": ")
	}
	fmt.Fprintf(&b, "%s [%s]", d.Text, d.Code)
	if d.Fix != "" {
		b.WriteString("\n  fix: " + d.Fix)
	}
	return b.String()
}

// List collects diagnostics, so that all problems are reported at once.
type List []*Diagnostic

// Add appends a diagnostic and returns it, so that a fix can be chained on.
func (l *List) Add(severity Severity, pos Pos, code, format string, args ...any) *Diagnostic {
	d := Errorf(pos, code, format, args...)
	d.Severity = severity
	*l = append(*l, d)
	return d
}

// Errorf adds an error.
func (l *List) Errorf(pos Pos, code, format string, args ...any) *Diagnostic {
	return l.Add(Error, pos, code, format, args...)
}

// Warnf adds a warning.
func (l *List) Warnf(pos Pos, code, format string, args ...any) *Diagnostic {
	return l.Add(Warning, pos, code, format, args...)
}

// Notef adds a note.
func (l *List) Notef(pos Pos, code, format string, args ...any) *Diagnostic {
	return l.Add(Note, pos, code, format, args...)
}

// Of returns the diagnostics of one severity.
func (l List) Of(severity Severity) List {
	var out List
	for _, d := range l {
		if d.Severity == severity {
			out = append(out, d)
		}
	}
	return out
}

// HasErrors reports whether any diagnostic stops the work.
func (l List) HasErrors() bool { return len(l.Of(Error)) > 0 }

// MaxShown bounds what is reported of one file.
const MaxShown = 1000

// Shortened returns at most MaxShown diagnostics, errors first, and a note of how many are left out.
func (l List) Shortened() List {
	if len(l) <= MaxShown {
		return l
	}
	shown := slices.Concat(l.Of(Error), l.Of(Warning), l.Of(Note))[:MaxShown]
	shown.Notef(Pos{File: shown[0].File}, "more-problems", "%d more findings are not shown", len(l)-MaxShown)
	return shown
}

// Sorted returns the diagnostics in file order, without exact repeats.
func (l List) Sorted() List {
	out := slices.Clone(l)
	slices.SortStableFunc(out, func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Col, b.Col))
	})
	seen := make(map[Diagnostic]bool, len(out))
	return slices.DeleteFunc(out, func(d *Diagnostic) bool {
		repeated := seen[*d]
		seen[*d] = true
		return repeated
	})
}

// Err returns the list as an error, or nil if it holds no error.
func (l List) Err() error {
	if !l.HasErrors() {
		return nil
	}
	return Failure{l}
}

// Failure is a list that holds at least one error.
type Failure struct{ List List }

func (f Failure) Error() string {
	var lines []string
	for _, d := range f.List.Of(Error) {
		lines = append(lines, d.Error())
	}
	return strings.Join(lines, "\n")
}

// In returns the diagnostics of a Failure, or the one Diagnostic, that err is or wraps. It is nil for any other error.
func In(err error) List {
	if failure, ok := errors.AsType[Failure](err); ok {
		return failure.List
	}
	if d, ok := errors.AsType[*Diagnostic](err); ok {
		return List{d}
	}
	return nil
}
