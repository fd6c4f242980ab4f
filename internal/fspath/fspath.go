// Package fspath says where a path on this machine lies, and opens the files that users bring.
package fspath

import "path/filepath"

// Absolute returns the path unchanged where the working directory is gone.
func Absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// Existing returns the absolute path, without links, of something that must exist.
func Existing(path string) (string, error) { return filepath.EvalSymlinks(Absolute(path)) }

// Resolve is Real for a path that may be relative.
func Resolve(path string) string { return Real(Absolute(path)) }

// Real follows the links in as much of an absolute path as exists. A link to nothing is a plain name, which a write replaces.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}

// Within reports whether path is dir, or lies inside it. Both are absolute, and no link is followed.
func Within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// Relative returns the way from one absolute path to another, with slashes.
func Relative(from, to string) string {
	path, _ := filepath.Rel(from, to)
	return filepath.ToSlash(path)
}

// FromFolderOf returns the way from a file's folder to a path, with slashes.
func FromFolderOf(file, path string) string {
	relative, err := filepath.Rel(Absolute(filepath.Dir(file)), Absolute(path))
	if err != nil {
		relative = Absolute(path)
	}
	return filepath.ToSlash(relative)
}
