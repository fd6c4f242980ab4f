package fspath

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Regular refuses a pipe, a socket or a device, which could keep its reader waiting for ever. Other faults are left to the reader.
func Regular(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return &fs.PathError{Op: "read", Path: path, Err: errors.New("it is not a regular file")}
	}
	return nil
}

// Open opens a user's file for reading, if it is Regular.
// A descriptor that the shell has opened, as in <(command), is the user's own choice.
func Open(path string) (*os.File, error) {
	given := path == "/dev/stdin" || filepath.Dir(path) == "/dev/fd" || filepath.Dir(path) == "/proc/self/fd"
	if err := Regular(path); err != nil && !given {
		return nil, err
	}
	return os.Open(path)
}

// ReadFile reads all of a file that Open takes.
func ReadFile(path string) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}
