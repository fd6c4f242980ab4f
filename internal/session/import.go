package session

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/internal/atomicfile"
	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/editor"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/export/specfile"
	"github.com/lakepact/lakepact/internal/format/spec"
	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/plan"
)

// Edit is a file's text, before and after. Before is nil for a new file.
type Edit struct {
	Path          string
	Before, After []byte
	Notes         []string
}

// Changes reports whether writing the edit would change anything.
func (e Edit) Changes() bool { return e.Before == nil || !bytes.Equal(e.Before, e.After) }

// Write saves the new text, whole or not at all. A spec that is a link stays one.
func (e Edit) Write() error {
	if err := os.MkdirAll(filepath.Dir(e.Path), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(fspath.Real(e.Path), e.After, 0o644)
}

// Import returns a spec for each object of a schema or a catalog, in dir. With no dir they go where the project
// keeps its specs; where there is no project either, the first edit is a new project file.
func (s *Session) Import(ctx context.Context, from dbsql.Name, dir, format string) ([]Edit, []specfile.Skipped, error) {
	live, err := s.inspectWhole(ctx, from)
	if err != nil {
		return nil, nil, err
	}
	var edits []Edit
	target, root := s.Project.Context, s.schemaRoot(dir)
	if s.Project.File == nil && dir == "" {
		file, err := specfile.NewProjectFile("", from.Catalog, s.target())
		if err != nil {
			return nil, nil, err
		}
		edits = append(edits, Edit{Path: file.Path, After: append([]byte(editor.Line(root, file.Path, editor.Project)), file.Content...)})
		target = &spec.Context{Target: spec.Target{Vars: map[string]string{"catalog": from.Catalog}}}
	}
	files, skipped := specfile.Import(live, target, format)
	for _, file := range files {
		path, err := file.PathIn(cmp.Or(dir, s.specsFolder()), target)
		if err != nil {
			return nil, nil, err
		}
		before, err := fspath.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
		if filepath.Ext(path) != ".sql" {
			file.Content = append([]byte(editor.Line(root, path, editor.Spec)), file.Content...)
		}
		edits = append(edits, Edit{Path: path, Before: before, After: file.Content, Notes: file.Notes})
	}
	return edits, skipped, nil
}

// SaveSchemas writes the JSON Schemas that the edits of an import into dir point editors at.
func (s *Session) SaveSchemas(dir string, edits []Edit) error {
	root := s.schemaRoot(dir)
	for _, kind := range []editor.Kind{editor.Spec, editor.Project} {
		if slices.ContainsFunc(edits, func(e Edit) bool { return bytes.HasPrefix(e.After, []byte(editor.Line(root, e.Path, kind))) }) {
			if err := editor.Write(root, s.Project.Context.Estate.Unmanaged, kind); err != nil {
				return err
			}
		}
	}
	return nil
}

// schemaRoot is the project's folder. Specs that go elsewhere get schemas beside them.
func (s *Session) schemaRoot(dir string) string {
	if s.Project.File != nil && (dir == "" || fspath.Within(s.Project.Root, fspath.Absolute(dir))) {
		return s.Project.Root
	}
	return cmp.Or(dir, ".")
}

func (s *Session) specsFolder() string {
	if s.Project.File == nil {
		return spec.DefaultSpecs
	}
	for _, entry := range s.Project.File.Specs {
		if info, err := os.Stat(entry.Path); err != nil || info.IsDir() {
			return entry.Path
		}
	}
	return filepath.Join(s.Project.File.Dir, spec.DefaultSpecs)
}

func (s *Session) inspectWhole(ctx context.Context, from dbsql.Name) (model.State, error) {
	e, err := s.Engine(ctx)
	if err != nil {
		return nil, err
	}
	schemas := []dbsql.Name{from}
	if from.Schema == "" {
		if schemas, err = schemasOf(ctx, e, from); err != nil {
			return nil, err
		}
	}
	live, err := e.Inspect(ctx, schemas)
	if err == nil && len(live) == 0 {
		err = diag.Errorf(diag.Pos{}, "import-nothing", "%s does not exist on %s, or holds no schema", from, s.Target()).Fixf("check the name and the target")
	}
	return live, err
}

func schemasOf(ctx context.Context, e engine.Engine, catalog dbsql.Name) (schemas []dbsql.Name, err error) {
	shown, err := engine.Fetch(ctx, e, &dbsql.Show{What: "SCHEMAS", Name: catalog})
	if err != nil {
		return nil, err
	}
	for _, row := range shown.Rows {
		schema := dbsql.NewName(catalog.Catalog, row[0].Text, "")
		if schema.Schema != "information_schema" && schema != plan.WorkSchema(catalog.Catalog) {
			schemas = append(schemas, schema)
		}
	}
	return schemas, nil
}
