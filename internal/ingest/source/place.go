package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/lazy"
	"github.com/lakepact/lakepact/internal/load/sandbox"
	"github.com/lakepact/lakepact/internal/model"
)

// place is what a source's path means.
type place struct {
	written string
	// storage is set where the engine reads the path, and local where this machine does.
	storage engine.Storage
	local   string
	bounds  sandbox.Bounds
}

var storagePath = lazy.Regexp(`^([a-zA-Z][a-zA-Z0-9+.-]+:/|/Volumes/)`)

func (r *reader) locate(ctx context.Context, written model.Secretive) (place, error) {
	f := r.filler(ctx)
	p := place{written: strings.TrimPrefix(f.fill(written), "file://"), bounds: sandbox.Bounds{Roots: r.Roots}}
	if f.err != nil {
		return p, f.err
	}
	if folder, rest, ok := r.mapped(p.written); ok {
		if !fspath.Holds(r.Roots, folder) {
			return p, r.errorf("path-outside-project", "the target's storage maps %s to %s, which is outside the project", p.written, folder).Fixf(fspath.OutsideFix)
		}
		p.local, p.bounds.Roots = filepath.Join(folder, rest), []string{folder}
		return p, nil
	}
	storage, _ := r.Engine.(engine.Storage)
	if storagePath().MatchString(p.written) {
		if p.storage = storage; storage == nil {
			return p, r.errorf("source-unreachable", "this engine cannot read %s", p.written).
				Fixf("map a prefix of that path to a folder, under the target's storage in lakepact.yml")
		}
		return p, nil
	}
	candidates := []string{p.written}
	if !filepath.IsAbs(p.written) {
		candidates = nil
		for _, base := range r.Bases {
			candidates = append(candidates, filepath.Join(base, p.written))
		}
	}
	for _, p.local = range candidates {
		if root, _ := splitLocal(p.local); exists(root) {
			return p, nil
		}
	}
	if filepath.IsAbs(p.written) && storage != nil {
		p.storage = storage
		return p, nil
	}
	return p, r.missing(p, slices.Compact(candidates)...)
}

// mapped applies the longest prefix that ends where a folder's name does.
func (r *reader) mapped(written string) (folder, rest string, ok bool) {
	for prefix, to := range r.Storage {
		after, has := strings.CutPrefix(written+"/", strings.TrimSuffix(prefix, "/")+"/")
		if has && (!ok || len(after) < len(rest)) {
			folder, rest, ok = to, after, true
		}
	}
	return folder, rest, ok
}

func (r *reader) missing(p place, tried ...string) error {
	return r.errorf("source-missing", "there is nothing at %s: looked for %s", p.written, strings.Join(tried, " and ")).
		Fixf("put the data there, or correct the path")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// splitGlob parts a path before the first name that holds a wildcard.
func splitGlob(written string) (root, glob string) {
	wildcard := strings.IndexAny(written, "*?[{")
	if wildcard < 0 {
		return written, ""
	}
	end := strings.LastIndex(written[:wildcard], "/") + 1
	return written[:end], written[end:]
}

// splitLocal is splitGlob for a path in which folders and files that exist may have brackets in their names.
func splitLocal(local string) (root, glob string) {
	for root = local; !exists(root) && strings.ContainsAny(root, "*?[{"); root = filepath.Dir(root) {
		glob = path.Join(filepath.Base(root), glob)
	}
	return root, glob
}

func (r *reader) list(ctx context.Context, p place, each func(found) error) error {
	if p.storage == nil {
		return r.listLocal(ctx, p, each)
	}
	root, glob := splitGlob(p.written)
	return p.storage.ListFiles(ctx, p.written, func(file engine.StoredFile) error {
		relative, below := strings.CutPrefix(file.Path, strings.TrimSuffix(root, "/")+"/")
		if !below {
			relative = path.Base(file.Path)
		}
		return each(found{File: File(file), at: file.Path, relative: relative}.below(glob))
	})
}

// listLocal names each file as the source's path would, so that its name is the same in storage and in a mapped folder.
func (r *reader) listLocal(ctx context.Context, p place, each func(found) error) error {
	root, glob := splitLocal(p.local)
	if !exists(root) {
		return r.missing(p, p.local)
	}
	named := strings.TrimRight(p.written, "/")
	if !storagePath().MatchString(named) {
		named = path.Clean(filepath.ToSlash(p.written))
	}
	named = strings.TrimSuffix(strings.TrimSuffix(named, glob), "/")
	root = fspath.Real(root)
	warned := false
	return filepath.WalkDir(root, func(at string, entry fs.DirEntry, err error) error {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		file := found{File: File{Path: named}, at: at, relative: entry.Name()}
		if at != root {
			file.relative = filepath.ToSlash(strings.TrimPrefix(at, root+string(filepath.Separator)))
			file.Path = strings.TrimPrefix(named+"/"+file.relative, "./")
			if named == "" {
				file.Path = file.relative
			}
		}
		switch passedOver := at != root && isHidden(entry.Name()); {
		case passedOver && entry.IsDir():
			return fs.SkipDir
		case passedOver || entry.IsDir():
			return nil
		case !matches(glob, file.relative):
			if !warned && matches(strings.ToLower(glob), strings.ToLower(file.relative)) {
				warned = true
				r.Notes.Warnf(r.pos, "file-passed-over", "%s misses files only by letter case, such as %s", p.written, file.Path).
					Fixf("rename them, or write a glob that matches both, such as *.{csv,CSV}")
			}
			return nil
		}
		if _, err := r.confine(p, at); err != nil {
			return err
		}
		info, err := os.Stat(at)
		if err != nil || info.Size() == 0 {
			return err
		}
		file.Size, file.Modified = info.Size(), info.ModTime()
		return each(file.below(glob))
	})
}

// confine returns where a file really is, if a source may read it there.
func (r *reader) confine(p place, file string) (string, error) {
	resolved, err := p.bounds.Confine(file, r.pos)
	if err != nil {
		return "", r.errorf("path-outside-project", "%s is not a plain file of the project, or of a folder under the target's storage", file).
			Fixf(fspath.OutsideFix)
	}
	return resolved, nil
}

// isHidden is Spark's rule, which passes over _SUCCESS and .crc, and keeps a partition folder such as _day=1.
func isHidden(name string) bool {
	return name[0] == '.' || name[0] == '_' && !strings.Contains(name, "=") || strings.HasSuffix(name, "._COPYING_")
}

// matches reports whether a glob names the file, or a folder that holds it.
func matches(glob, relative string) bool {
	return glob == "" || doublestar.MatchUnvalidated(glob, relative) || doublestar.MatchUnvalidated(glob+"/**/*", relative)
}
