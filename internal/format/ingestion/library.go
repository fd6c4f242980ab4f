package ingestion

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/yamldoc"
)

// library holds what contracts share: their projects, and the tables that their refs may mean.
type library struct {
	opts Options
	// projects holds the project, or nil, of each folder that was asked about.
	projects map[string]*project
	// writers holds the contracts that write a table, by its last name.
	writers map[string][]*reader
	// lookalikes holds the answers of lookalikesIn.
	lookalikes map[string]map[string][]lookalike
}

func newLibrary(opts Options) *library {
	return &library{opts: opts, projects: map[string]*project{}, writers: map[string][]*reader{}, lookalikes: map[string]map[string][]lookalike{}}
}

func (l *library) reader(f *File) *reader {
	r := &reader{library: l, file: f, doc: f.Doc, project: l.projectOf(filepath.Dir(f.Path))}
	r.lookalikes = l.lookalikesIn(filepath.Dir(f.Path))[strings.ToLower(filepath.Base(stem(f.Path, "ingestion")))]
	if r.project != nil {
		r.diags = slices.Clone(r.project.diags)
	}
	return r
}

// projectOf returns the nearest project at or above a folder. Its path keeps the form that dir has.
func (l *library) projectOf(dir string) *project {
	key := fspath.Absolute(dir)
	p, known := l.projects[key]
	if known {
		return p
	}
	if path, doc, diags := readProjectFile(dir); path != "" {
		p = newProject(path, doc, diags, l.opts)
	} else if key != filepath.Dir(key) {
		p = l.projectOf(filepath.Join(dir, ".."))
	}
	l.projects[key] = p
	return p
}

// index learns which table each contract writes. Where a contract has refs, it takes in those around it that
// were not chosen, so that a ref means the same table whichever path a command is given.
func (l *library) index(readers []*reader) {
	seen, searched := map[string]bool{}, map[string]bool{}
	for _, r := range readers {
		seen[fspath.Absolute(r.file.Path)] = !r.file.Skipped
	}
	var others []*reader
	for _, r := range readers {
		if root := r.searchRoot(); r.hasRefs() && !searched[root] {
			searched[root] = true
			others = append(others, l.unseenUnder(root, seen)...)
		}
	}
	inParallel(others, (*reader).identify)
	for _, r := range slices.Concat(readers, others) {
		if name := r.written.Object; name != "" {
			l.writers[name] = append(l.writers[name], r)
		}
	}
}

// searchRoot is the project's folder or, outside any, the nearest one called contracts, or else the file's own.
func (r *reader) searchRoot() string {
	if r.project != nil {
		return fspath.Absolute(r.project.dir)
	}
	own := fspath.Absolute(filepath.Dir(r.file.Path))
	for dir := own; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == contractsFolder {
			return dir
		}
	}
	return own
}

// IsOutput reports whether a folder of a project holds tools' output, and so at most copies of contracts.
func IsOutput(name string) bool { return name == "build" || name == "dist" }

// unseenUnder passes over what it cannot read: a ref that then finds no contract says so.
func (l *library) unseenUnder(root string, seen map[string]bool) (found []*reader) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, _ error) error {
		path := filepath.Join(root, name)
		switch {
		case name == ".":
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || IsOutput(entry.Name())):
			return fs.SkipDir
		case entry.IsDir() || seen[path]:
		case role(path) == "ingestion" || slices.Contains(extensions[:2], filepath.Ext(path)) && !slices.Contains(siblingRoles, role(path)):
			seen[path] = true
			if doc, _ := yamldoc.ReadFile(path); doc != nil && Is(path, doc) {
				found = append(found, l.reader(&File{Path: path, Doc: doc}))
			}
		}
		return nil
	})
	return found
}
