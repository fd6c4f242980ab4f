package specfile

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/format/spec"
	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/lazy"
	"github.com/lakepact/lakepact/internal/model"
)

// unsafeInPath matches what some file system refuses, and the % that escapes it.
var unsafeInPath = lazy.Regexp(`[\\/:*?"<>|%\x00-\x1f]`)

func pathPart(name string) string {
	return unsafeInPath().ReplaceAllStringFunc(name, func(c string) string { return fmt.Sprintf("%%%02X", c) })
}

// folderOf avoids the folders that are not searched for specs.
func folderOf(name dbsql.Name) string {
	if name.Schema == "overlays" || name.Schema == "node_modules" {
		return name.Schema + ".schema"
	}
	return pathPart(name.Schema)
}

// freePath returns a path without an extension. Where another object has it, the kind is added,
// after a hyphen: orders.volume.yml would be a FLUID overlay of orders.yml.
func freePath(o *model.Object, folders bool, taken map[string]bool) string {
	stem := pathPart(o.Name.Object)
	if o.Kind == dbsql.Schema {
		stem = "_schema"
	}
	if folders {
		stem = path.Join(folderOf(o.Name), stem)
	}
	for taken[stem] || slices.Contains(spec.ProjectFileNames, path.Base(stem)+".yml") {
		stem += "-" + o.Kind.Word()
	}
	taken[stem] = true
	return stem
}

// PathIn returns where an imported file goes in dir. It may replace the spec of its own object, and no other file:
// that object would become an orphan. Where its place is taken, it goes in a folder named for its schema.
func (f File) PathIn(dir string, ctx *spec.Context) (string, error) {
	name := f.object.Name
	for _, folder := range []string{"", folderOf(name), path.Join(pathPart(name.Catalog), folderOf(name))} {
		candidate := filepath.Join(dir, filepath.FromSlash(f.Path))
		if folder != "" {
			candidate = filepath.Join(dir, filepath.FromSlash(folder), path.Base(f.Path))
		}
		if fspath.Strays(candidate) {
			return "", diag.Errorf(diag.Pos{File: candidate}, "path-outside-project", "a link leads from here out of the project").Fixf("remove the link, or import into another folder")
		}
		old, err := fspath.ReadFile(candidate)
		if errors.Is(err, fs.ErrNotExist) {
			return candidate, nil
		}
		if err != nil {
			return "", err
		}
		if o := readSpec(candidate, old, ctx); o != nil && o.Key() == f.object {
			return candidate, nil
		}
	}
	return "", fmt.Errorf("%s holds other files where the spec of %s would go; import into another folder", dir, name)
}

// readSpec returns the object of a YAML or SQL spec, or nil where it has errors.
func readSpec(file string, content []byte, ctx *spec.Context) *model.Object {
	if path.Ext(file) != ".sql" {
		o, _ := readYAML(file, content, ctx)
		return o
	}
	if contract, _ := spec.ReadSQL(file, content, ctx); contract != nil {
		return contract.Objects[0]
	}
	return nil
}
