// Package sandbox decides which files a contract's paths mean, and whether a build may touch them.
package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/fspath"
)

// Bounds is where one contract's builds may read and write. All its paths are absolute.
type Bounds struct {
	// Bases are what a relative input may be relative to: the contract's folder, and the working directory.
	Bases []string
	Roots []string
	// StateDir is out of bounds, as is every folder named .lakepact.
	StateDir string
}

// Pattern is a path or a glob, in the folder that it is relative to.
type Pattern struct {
	dir string
	// glob has forward slashes. It is empty where dir is the file itself.
	glob string
}

// Patterns returns what a path as written may mean.
func (b Bounds) Patterns(written string) []Pattern {
	written = strings.TrimPrefix(written, "file://")
	fixed, glob := written, ""
	if strings.ContainsAny(written, "*?[{") {
		fixed, glob = doublestar.SplitPattern(filepath.ToSlash(written))
	}
	var patterns []Pattern
	for _, base := range b.Bases {
		p := Pattern{filepath.Join(base, fixed), glob}
		if filepath.IsAbs(fixed) {
			p.dir = filepath.Clean(fixed)
		}
		if _, err := os.Stat(p.String()); err == nil { // A file may have brackets in its name.
			p = Pattern{dir: p.String()}
		}
		if !slices.Contains(patterns, p) {
			patterns = append(patterns, p)
		}
	}
	return patterns
}

func (p Pattern) String() string { return filepath.Join(p.dir, p.glob) }

// IsGlob reports whether the pattern can match more than one file.
func (p Pattern) IsGlob() bool { return p.glob != "" }

// Real returns the pattern with the links in its folder followed.
func (p Pattern) Real() Pattern { return Pattern{fspath.Real(p.dir), p.glob} }

// Matches reports whether the pattern would find a file at path, were it there. Links are not followed.
func (p Pattern) Matches(path string) bool {
	if !p.IsGlob() {
		return p.dir == path
	}
	relative, err := filepath.Rel(p.dir, path)
	return err == nil && filepath.IsLocal(relative) && doublestar.MatchUnvalidated(p.glob, filepath.ToSlash(relative))
}

// files lists the matches by name. Wildcards pass over hidden files, as in a shell.
func (p Pattern) files(options ...doublestar.GlobOption) ([]string, error) {
	if !p.IsGlob() {
		_, err := os.Stat(p.dir)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return []string{p.dir}, err
	}
	options = append(options, doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
	found, err := doublestar.Glob(os.DirFS(p.dir), p.glob, options...)
	for i, name := range found {
		found[i] = filepath.Join(p.dir, name)
	}
	slices.Sort(found)
	return found, err
}

// Input is the files that a path means.
type Input struct {
	Pattern Pattern
	Files   []string
	Pos     diag.Pos
	// seen is each file as Resolve found it.
	seen []fs.FileInfo
}

// OtherCase returns the files that the glob misses only by letter case, as *.csv does B.CSV.
func (in Input) OtherCase() []string {
	all, _ := in.Pattern.files(doublestar.WithCaseInsensitive()) // What cannot be listed is no part of the input.
	return slices.DeleteFunc(all, func(file string) bool {
		_, matched := slices.BinarySearch(in.Files, file)
		return matched
	})
}

// Changed returns a file that was written or removed since Resolve.
func (in Input) Changed() (file string, changed bool) {
	for i, before := range in.seen {
		if now, err := os.Stat(in.Files[i]); err != nil || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime()) {
			return in.Files[i], true
		}
	}
	return "", false
}

// Resolve finds an input's files, and makes sure that a build may read them.
func (b Bounds) Resolve(written string, pos diag.Pos) (Input, error) {
	input := Input{Pos: pos}
	if scheme, _, isURL := strings.Cut(written, "://"); isURL && scheme != "file" {
		return input, diag.Errorf(pos, "input-remote", "a build reads local files only, not %s:// addresses", scheme).Fixf("download the data into the project")
	}
	var tried []string
	for _, pattern := range b.Patterns(written) {
		files, err := pattern.files()
		switch {
		case err != nil:
			return input, diag.Errorf(pos, "input-unreadable", "cannot read %s: %v", written, err).Fixf("check the path and its permissions")
		case len(files) == 0:
			tried = append(tried, pattern.String())
		case input.Files == nil:
			input.Pattern, input.Files = pattern, files
		case !slices.ContainsFunc(files, b.holds):
			// From a project's root, ../data leads out of it, and is no rival to the file beside the contract.
		case !slices.EqualFunc(files, input.Files, SameFile):
			return input, diag.Errorf(pos, "input-ambiguous", "%s may mean %s, beside the contract, or %s, in the working directory", written, input.Pattern, pattern).
				Fixf("run from the contract's folder, or rename one of the two")
		}
	}
	if input.Files == nil {
		return input, diag.Errorf(pos, "input-missing", "no file matches %s: looked for %s", written, strings.Join(tried, " and ")).
			Fixf("put the data there, or correct the path; if another build writes it, run that one first")
	}
	for _, file := range input.Files {
		if _, err := b.Confine(file, pos); err != nil {
			return input, err
		}
		info, err := os.Stat(file)
		if err != nil {
			return input, err
		}
		input.seen = append(input.seen, info)
	}
	return input, nil
}

// Covers reports whether writing the file at a real path would change the input, now or on the next run.
func (in Input) Covers(path string) bool {
	return in.Pattern.Real().Matches(path) || slices.ContainsFunc(in.Files, func(file string) bool { return SameFile(file, path) })
}

// Confine returns where a file really is, if a build may touch it there. It need not exist.
func (b Bounds) Confine(path string, pos diag.Pos) (string, error) {
	resolved := fspath.Real(path)
	if info, err := os.Stat(resolved); err == nil && !info.Mode().IsRegular() {
		return "", diag.Errorf(pos, "path-not-a-file", "%s is not a plain file", path).Fixf("name a file; an input may be a glob, such as data/*.csv")
	}
	if fspath.Within(fspath.Real(b.StateDir), resolved) || slices.ContainsFunc(strings.Split(resolved, string(filepath.Separator)), isStateDir) {
		return "", diag.Errorf(pos, "path-outside-project", "%s is among lakepact's own files", path).Fixf("read another product's table through consumes")
	}
	if !b.holds(resolved) {
		if resolved != path {
			path += ", which leads to " + resolved + ","
		}
		return "", diag.Errorf(pos, "path-outside-project", "%s is outside the project", path).
			Fixf("run from a folder that holds it, put a fluid.workspace.yaml in one, or add its folder to FLUID_DUCKDB_ALLOWED_DIRS")
	}
	return resolved, nil
}

func (b Bounds) holds(path string) bool { return fspath.Holds(b.Roots, path) }

func isStateDir(name string) bool { return strings.EqualFold(name, ".lakepact") }

// SameFile reports whether two paths are one existing file, however they are spelled or linked.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
