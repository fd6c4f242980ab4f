package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/engine/local/rules"
	"github.com/lakepact/lakepact/internal/engine/translate"
	"github.com/lakepact/lakepact/internal/fspath"
)

// fileAccess is what a statement may read. Its paths are absolute, and have no symbolic links.
type fileAccess struct {
	readDirs []string
	// stateDir is out of reach even inside readDirs, as it holds rows before any mask.
	stateDir string
	// scratch is the only other folder that DuckDB may touch, so staged and exported files pass through it.
	scratch string
	// staged maps the path that Stage gave out to the file in scratch.
	staged sync.Map
}

func newFileAccess(scratch string, opts Options) (*fileAccess, error) {
	dirs := append([]string{scratch, cmp.Or(opts.Dir, scratch)}, opts.ReadDirs...)
	for i, dir := range dirs {
		var err error
		if dirs[i], err = realPath(dir); err != nil {
			return nil, err
		}
	}
	return &fileAccess{scratch: dirs[0], stateDir: dirs[1], readDirs: dirs[2:]}, nil
}

func (f *fileAccess) spillDir() string { return filepath.Join(f.scratch, "spill") }

func (f *fileAccess) scratchFile() string { return filepath.Join(f.scratch, rand.Text()+".parquet") }

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// find returns the files that a path names: a file, a folder at any depth, or a glob.
func (f *fileAccess) find(path string) (files []string, _ error) {
	if file, ok := f.staged.Load(path); ok {
		return []string{file.(string)}, nil
	}
	if strings.Contains(path, ":/") && filepath.VolumeName(path) == "" {
		return nil, unsupported("Reading %s, which is not a path on this machine,", path)
	}
	roots := []string{path}
	if _, err := os.Stat(path); err != nil {
		// A pattern that is malformed matches nothing.
		roots, _ = filepath.Glob(path)
	}
	for _, root := range roots {
		found, err := f.filesUnder(root)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	switch {
	case len(files) > 0:
		return files, nil
	case strings.HasPrefix(path, "/Volumes/"):
		return nil, unsupported("Reading the files of a volume (%s)", path)
	}
	return nil, engine.Errorf("PATH_NOT_FOUND", "There is no file at %s.", path)
}

func (f *fileAccess) filesUnder(root string) (files []string, _ error) {
	root, err := f.permitted(root)
	if err != nil {
		return nil, err
	}
	err = filepath.WalkDir(root, func(path string, item fs.DirEntry, err error) error {
		hidden := err == nil && path != root && isHidden(item.Name())
		switch {
		case hidden && item.IsDir():
			return fs.SkipDir
		case err != nil || hidden || item.IsDir():
			return err
		}
		path, err = f.permitted(path)
		files = append(files, path)
		return cmp.Or(err, fspath.Regular(path))
	})
	return files, err
}

// isHidden reports whether Spark passes over a name, as it does _SUCCESS and .crc.
func isHidden(name string) bool { return strings.ContainsAny(name[:1], "._") }

func (f *fileAccess) permitted(path string) (string, error) {
	resolved, err := realPath(path)
	if err != nil {
		return "", err
	}
	if fspath.Within(f.stateDir, resolved) || !fspath.Holds(f.readDirs, resolved) {
		return "", engine.Errorf("INSUFFICIENT_PERMISSIONS", "%s is not among the project's files, which are all that SQL may read.", path)
	}
	return resolved, nil
}

const stagedPrefix = "staged:"

// Stage implements engine.Stager.
func (e *Engine) Stage(_ context.Context, parquetFile string, _ engine.Label) (*engine.Staged, error) {
	file := e.files.scratchFile()
	if err := linkOrCopy(parquetFile, file); err != nil {
		return nil, fmt.Errorf("staging %s: %w", parquetFile, err)
	}
	path := stagedPrefix + filepath.Base(file)
	e.files.staged.Store(path, file)
	return &engine.Staged{Query: dbsql.SelectFrom(dbsql.ReadFiles(path, "parquet"), nil, &dbsql.Star{}), Release: func() error {
		e.files.staged.Delete(path)
		return os.RemoveAll(file)
	}}, nil
}

// StagesForDuckDB implements engine.DuckStager.
func (*Engine) StagesForDuckDB() {}

// Export implements engine.Exporter. The file is replaced whole, or not at all.
func (e *Engine) Export(ctx context.Context, query *dbsql.Query, parquetFile string) error {
	file, beside := e.files.scratchFile(), parquetFile+"."+rand.Text()
	defer os.Remove(file)
	defer os.Remove(beside)
	err := e.query(ctx, query, func(t *transaction, rows translate.Source) error {
		if err := rules.CheckDistinct(rows.Columns); err != nil {
			return err
		}
		return t.exec("COPY (FROM " + rows.As("exported") + ") TO " + duck.Quote(file) + " (FORMAT parquet)")
	})
	if err != nil {
		return err
	}
	if err := linkOrCopy(file, beside); err != nil {
		return fmt.Errorf("exporting to %s: %w", parquetFile, err)
	}
	return os.Rename(beside, parquetFile)
}

// linkOrCopy copies only where a hard link cannot be made, as between two file systems.
func linkOrCopy(from, to string) error {
	from, err := realPath(from)
	if err != nil || os.Link(from, to) == nil {
		return err
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
