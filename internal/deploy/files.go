package deploy

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/internal/atomicfile"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/export/bundle"
	"github.com/lakepact/lakepact/internal/format/ingestion"
	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/project"
)

// defaultFile returns where the project in a folder keeps its bundle.
func defaultFile(dir string) (string, error) {
	named := ingestion.BundleFile(project.Display(dir))
	if named == nil {
		if other := filepath.Join(dir, "databricks.yaml"); exists(other) {
			return project.Display(other), nil
		}
		return project.Display(filepath.Join(dir, bundle.FileName)), nil
	}
	file := filepath.Join(dir, named.Str())
	if !filepath.IsLocal(named.Str()) || !fspath.Within(realPath(dir), realPath(file)) {
		return "", diag.Errorf(named.Pos, "path-outside-project", "the bundle is outside the project").Fixf("write its path from the project file's folder")
	}
	return project.Display(InFolder(file)), nil
}

// InFolder returns the bundle's file for a path that may be its folder.
func InFolder(path string) string {
	if slices.Contains([]string{".yml", ".yaml"}, filepath.Ext(path)) {
		return path
	}
	return filepath.Join(path, bundle.FileName)
}

// Write writes the bundle and its launcher. Without force, it writes neither where either would replace another file.
func (r *Rendered) Write(force bool, forceFlag string) error {
	launcher := filepath.Join(filepath.Dir(r.File), bundle.LauncherName)
	files := map[string][]byte{r.File: r.YAML, launcher: bundle.Launcher}
	for _, file := range []string{r.File, launcher} {
		old, _ := fspath.ReadFile(file)
		if exists(file) && !force && (file == r.File || !bytes.Equal(old, files[file])) {
			return diag.Errorf(diag.Pos{File: file}, "file-exists", "the file exists already").Fixf("pass %s to replace it", forceFlag)
		}
	}
	if err := os.MkdirAll(filepath.Dir(r.File), 0o755); err != nil {
		return err
	}
	for file, content := range files {
		if err := atomicfile.Write(file, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
