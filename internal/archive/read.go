package archive

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/yamldoc"
)

// The limits, well above any real bundle. MaxBytes holds both for the file and for what it unpacks to.
const (
	MaxBytes   = 64 << 20
	MaxEntries = 1000
)

// The codes of a bundle's refusals.
const (
	CodeUnreadable = "bundle-unreadable"
	CodeTooLarge   = "bundle-too-large"
	CodeAltered    = "bundle-altered"
)

// Bundle is a bundle whose digest has been checked. Nothing of it is ever written to disk.
type Bundle struct {
	Digest string
	// Source is the path of the contract that the manifest names, or "". It may lead anywhere.
	Source string
	// Env is the environment whose overlay is merged in already.
	Env      string
	Contract *yamldoc.Node
}

// Open reads a bundle, and refuses one that was changed after it was made.
func Open(file string) (*Bundle, *diag.Diagnostic) {
	r := reader{file: file}
	if problem := r.unpack(); problem != nil {
		return nil, problem
	}
	m, problem := r.checkManifest()
	if problem != nil {
		return nil, problem
	}
	b := &Bundle{Digest: m.Digest}
	if m.Source.Contract != "" {
		b.Source = filepath.Join(filepath.Dir(file), filepath.FromSlash(m.Source.Contract))
	}
	if m.Source.Env != nil {
		b.Env = *m.Source.Env
	}
	if b.Contract, problem = r.parse(yamlFile); problem == nil {
		problem = r.inline(b.Contract)
	}
	if problem != nil {
		return nil, problem
	}
	return b, nil
}

type reader struct {
	file  string
	files map[string][]byte
}

func (r *reader) refuse(code, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.Pos{File: r.file}, code, format, args...).Fixf("make it again with lakepact bundle")
}

func (r *reader) tooLarge() *diag.Diagnostic {
	return r.refuse(CodeTooLarge, "a bundle may hold %d entries and %d MiB, and this holds more", MaxEntries, MaxBytes>>20).Fixf("split the contract")
}

func (r *reader) unpack() *diag.Diagnostic {
	f, err := fspath.Open(r.file)
	if err != nil {
		return r.refuse(CodeUnreadable, "cannot read the bundle: %v", errors.Unwrap(err)).Fixf("check its path and permissions")
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Size() > MaxBytes {
		return r.tooLarge()
	}
	unzipped, err := gzip.NewReader(f)
	if err != nil {
		return r.refuse(CodeUnreadable, "this is not a bundle: %v", err)
	}
	entries := tar.NewReader(io.LimitReader(unzipped, 2*MaxBytes))
	r.files = map[string][]byte{}
	room := int64(MaxBytes)
	for count := 1; ; count++ {
		header, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return r.refuse(CodeUnreadable, "this is not a bundle: %v", err)
		case count > MaxEntries || header.Size > room:
			return r.tooLarge()
		case header.Typeflag == tar.TypeDir:
			continue
		}
		room -= header.Size
		name := path.Clean(header.Name)
		if _, repeated := r.files[name]; repeated || header.Typeflag != tar.TypeReg || !filepath.IsLocal(name) {
			return r.refuse(CodeUnreadable, "the entry %q is repeated, leads out of the bundle or is no plain file", header.Name)
		}
		if r.files[name], err = io.ReadAll(entries); err != nil {
			return r.refuse(CodeUnreadable, "the bundle is damaged: %v", err)
		}
	}
}

func (r *reader) checkManifest() (m manifest, problem *diag.Diagnostic) {
	if err := json.Unmarshal(r.files[manifestFile], &m); err != nil {
		return m, r.refuse(CodeUnreadable, "this is not a bundle: it has no readable %s", manifestFile)
	}
	if !strings.HasPrefix(m.Version, "1.") {
		return m, r.refuse(CodeUnreadable, "the bundle is in format %q, and this lakepact reads %s", m.Version, formatVersion)
	}
	delete(r.files, manifestFile)
	actual := hashesOf(r.files)
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(actual)), slices.Sorted(maps.Keys(m.Files))) {
		if actual[name] != m.Files[name] {
			return m, r.refuse(CodeAltered, "%q was changed, added or removed after the bundle was made", name)
		}
	}
	if digestOf(actual) != m.Digest {
		return m, r.refuse(CodeAltered, "the bundle was changed after it was made: its digest does not match")
	}
	return m, nil
}

func (r *reader) parse(name string) (*yamldoc.Node, *diag.Diagnostic) {
	doc, problems := yamldoc.Parse(r.file+"/"+name, r.files[name])
	switch {
	case len(problems) > 0:
		return nil, problems[0]
	case !doc.Is(yamldoc.Map):
		return nil, r.refuse(CodeUnreadable, "the bundle has no contract in %s", name)
	default:
		return doc, nil
	}
}

// inline puts back the text that fluid moves to a file of the bundle, and marks with {$source: path}.
func (r *reader) inline(contract *yamldoc.Node) *diag.Diagnostic {
	// One file may be named many times.
	inlined := 0
	for n := range contract.All() {
		name := n.Get("$source")
		if len(n.Entries) != 1 || !name.Is(yamldoc.String) {
			continue
		}
		content, found := r.files[name.Text]
		if !found {
			return r.refuse(CodeUnreadable, "the contract names %q, which is not in the bundle", name.Text)
		}
		if inlined += len(content); inlined > MaxBytes {
			return r.tooLarge()
		}
		*n = yamldoc.Node{Kind: yamldoc.String, Pos: n.Pos, Text: string(content)}
	}
	return nil
}
