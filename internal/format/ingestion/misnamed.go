package ingestion

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/lazy"
)

// siblingName parts a name such as orders.access.yaml.txt into its stem, its role and what follows the extension.
var siblingName = lazy.Regexp(`(?i)^(.+)\.([a-z_-]+)\.(?:ya?ml|json|txt)(.*)$`)

// lookalike is a file whose name says that it is meant as a sibling.
type lookalike struct {
	name, role string
	// sure is false of a name that may be a backup's, or another word's.
	sure bool
}

// lookalikesIn returns those of a folder, by their stems in lower case.
func (l *library) lookalikesIn(dir string) map[string][]lookalike {
	if l.lookalikes[dir] == nil {
		l.lookalikes[dir] = map[string][]lookalike{}
		entries, _ := os.ReadDir(dir) // A contract can be named in a folder that cannot be listed.
		for _, entry := range entries {
			if stem, file, ok := asLookalike(entry.Name()); ok && !entry.IsDir() {
				l.lookalikes[dir][stem] = append(l.lookalikes[dir][stem], file)
			}
		}
	}
	return l.lookalikes[dir]
}

func asLookalike(name string) (stem string, _ lookalike, ok bool) {
	lower := strings.ToLower(name)
	parts := siblingName().FindStringSubmatch(lower)
	if parts == nil || parts[2] == "ingestion" {
		return "", lookalike{}, false
	}
	if slices.Contains(extensions, "."+parts[2]) {
		// Notepad and browsers add an extension of their own.
		parts = siblingName().FindStringSubmatch(strings.TrimSuffix(lower, filepath.Ext(lower)))
	}
	if parts == nil {
		return "", lookalike{}, false
	}
	role, ok := diag.Closest(parts[2], siblingRoles)
	return parts[1], lookalike{name: name, role: role, sure: role == parts[2] && parts[3] == ""}, ok
}

// checkLookalikes reports the files that are meant as the contract's siblings, and are not read.
func (r *reader) checkLookalikes() {
	base := stem(r.file.Path, "ingestion")
	for _, file := range r.lookalikes {
		path, read := filepath.Join(filepath.Dir(base), file.name), existing(base+"."+file.role)
		severity := diag.Warning
		switch {
		case slices.ContainsFunc(read, func(other string) bool { return sameFile(path, other) }), len(read) > 0 && !file.sure:
			continue
		case file.sure && file.role == "access":
			severity = diag.Error // The table would lack its masks.
		}
		r.diags.Add(severity, diag.Pos{File: path}, "file-misnamed", "the file is not read as a part of %s, because of its name", filepath.Base(r.file.Path)).
			Fixf("its keys belong in %s.%s.yaml: rename it, or move it away", filepath.Base(base), file.role)
	}
}

// sameFile knows a file system that ignores letter case.
func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
