package local

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/engine/translate"
)

// Mount is the folder that holds a volume or a bucket.
type Mount struct {
	// Name is how the paths of its files start, and Dir where they are.
	Name, Dir string
	// Pattern is the rest of the path asked for: a file, a folder or a glob.
	Pattern string
	// Decode reads CSV, JSON or text in the engine's place, from files below the folder base.
	Decode func(ctx context.Context, base string, files []string, format string, options map[string]string) (dbsql.Relation, error)
}

// base returns the folder below which the pattern found the files.
func (m Mount) base(files []string) string {
	fixed, _ := doublestar.SplitPattern(strings.Trim(m.Pattern, "/") + "/*")
	if base := filepath.Join(m.Dir, fixed); strings.HasPrefix(files[0], base+string(filepath.Separator)) {
		return base
	}
	return filepath.Dir(files[0]) // The pattern names one file.
}

// Files implements translate.Catalog.
func (t *transaction) Files(path, format string, options map[string]string) (none translate.Source, _ error) {
	if t.engine.rehearsing && !strings.HasPrefix(path, stagedPrefix) {
		return none, engine.Errorf(engine.BeyondRehearsal, "A rehearsal reads no files.")
	}
	files, mount, err := t.findFiles(path)
	if err != nil {
		return none, err
	}
	if format == "binaryfile" && len(options) == 0 {
		return describeFiles(files, mount)
	}
	rescues := t.Rescues && options != nil && mount.Dir != ""
	if options = maps.Clone(options); strings.EqualFold(options["schemaevolutionmode"], "none") {
		delete(options, "schemaevolutionmode")
		rescues = false
	}
	rows, err := t.readFiles(path, mount, files, format, options)
	if err == nil && rescues {
		rows.SQL = "SELECT *, CAST(NULL AS VARCHAR) FROM (" + rows.SQL + ")"
		rows.Columns = append(rows.Columns, dbsql.Field{Name: "_rescued_data", Type: dbsql.Of(dbsql.String)})
	}
	return rows, err
}

func (t *transaction) findFiles(path string) (files []string, mount Mount, err error) {
	if t.Mount == nil || strings.HasPrefix(path, stagedPrefix) {
		files, err = t.engine.files.find(path)
		return files, mount, err
	}
	if mount, err = t.Mount(path); err != nil {
		return nil, mount, err
	}
	var roots []string
	for _, pattern := range alternatives(cmp.Or(strings.Trim(mount.Pattern, "/"), ".")) {
		found, _ := fs.Glob(os.DirFS(mount.Dir), pattern) // A pattern that is malformed matches nothing.
		roots = append(roots, found...)
	}
	if len(roots) == 0 {
		return nil, mount, engine.Errorf("PATH_NOT_FOUND", "Path does not exist: %s.", path)
	}
	for _, root := range roots {
		if root != "." && isHidden(filepath.Base(root)) {
			continue
		}
		found, err := t.engine.files.filesUnder(filepath.Join(mount.Dir, root))
		if err != nil {
			return nil, mount, err
		}
		files = append(files, slices.DeleteFunc(found, isEmpty)...)
	}
	mount.Dir, err = realPath(mount.Dir)
	return files, mount, err
}

// alternatives spells out each {a,b} of a glob.
func alternatives(glob string) (all []string) {
	var marks []int
	for i, depth := 0, 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\':
			i++
		case c == '{' && depth == 0:
			marks, depth = []int{i}, 1
		case c == ',' && depth == 1:
			marks = append(marks, i)
		case c == '}' && depth == 1:
			marks = append(marks, i)
			for n, mark := range marks[1:] {
				all = append(all, alternatives(glob[:marks[0]]+glob[marks[n]+1:mark]+glob[i+1:])...)
			}
			return all
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		}
	}
	return []string{glob}
}

func isEmpty(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Size() == 0
}

// describeFiles is the format binaryFile, without the column content.
func describeFiles(files []string, mount Mount) (rows translate.Source, err error) {
	rows.Columns = []dbsql.Field{
		{Name: "path", Type: dbsql.Of(dbsql.String)}, {Name: "modificationTime", Type: dbsql.Of(dbsql.Timestamp)}, {Name: "length", Type: dbsql.Of(dbsql.BigInt)},
	}
	values := []string{"(NULL, NULL, NULL)"} // VALUES needs a row.
	for _, file := range files {
		var info fs.FileInfo
		if info, err = os.Stat(file); err != nil {
			return rows, err
		}
		path := mount.Name + filepath.ToSlash(strings.TrimPrefix(file, mount.Dir))
		values = append(values, fmt.Sprintf("(%s, %d, %d)", duck.Quote(path), info.ModTime().UnixMilli(), info.Size()))
	}
	rows.SQL = "SELECT CAST(p AS VARCHAR), CAST(epoch_ms(CAST(m AS BIGINT)) AS TIMESTAMPTZ), CAST(n AS BIGINT) FROM (VALUES " + commas(values) + ") v(p, m, n) WHERE p IS NOT NULL"
	return rows, nil
}

func (t *transaction) readFiles(path string, mount Mount, files []string, format string, options map[string]string) (rows translate.Source, _ error) {
	empty := engine.Errorf("UNABLE_TO_INFER_SCHEMA", "%s is empty, so its columns are not known.", path)
	if len(files) == 0 {
		return rows, empty
	}
	if mount.Decode != nil && options != nil && slices.Contains([]string{"csv", "json", "text"}, format) {
		decoded, err := mount.Decode(t.ctx, mount.base(files), files, format, options)
		if err != nil {
			return rows, err
		}
		return t.session.Query(dbsql.SelectFrom(decoded, nil, &dbsql.Star{}))
	}
	source, err := fileSource(files, format, options)
	if err != nil {
		return rows, err
	}
	relation, err := duck.Read(t.ctx, t.conn, source)
	if err != nil {
		return rows, engine.Errorf("FAILED_READ_FILE", "%v", err)
	}
	if len(relation.Columns) == 0 {
		return rows, empty
	}
	values := make([]string, len(relation.Columns))
	for i, column := range relation.Columns {
		value := duck.Ident(column.Name)
		if mount.Dir != "" && column.Type.Contains(dbsql.Variant) { // Databricks reads Parquet's JSON as a string.
			column.Type = variantsAsText(column.Type)
			column.DuckType = duck.Type(column.Type)
			value = "CAST(" + value + " AS " + column.DuckType + ")"
		}
		converted, err := duck.Convert(value, column.DuckType, column.Type)
		if err != nil {
			return rows, unsupported("The column %s of %s (%v)", column.Name, path, err)
		}
		values[i], rows.Columns = converted.Strict, append(rows.Columns, dbsql.Field{Name: column.Name, Type: column.Type})
	}
	rows.SQL = "SELECT " + commas(values) + " FROM " + relation.SQL
	return rows, nil
}

func variantsAsText(t dbsql.Type) dbsql.Type {
	if t.Kind == dbsql.Variant {
		return dbsql.Of(dbsql.String)
	}
	if t.Elem != nil {
		t.Elem = new(variantsAsText(*t.Elem))
	}
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i].Type = variantsAsText(field.Type)
	}
	return t
}

// fileSource takes the options of read_files. They are nil for format.`path`.
func fileSource(files []string, format string, options map[string]string) (duck.Source, error) {
	source := duck.Source{Files: files, Format: cmp.Or(format, duck.FormatOf(files[0])), Options: map[string]any{}}
	if !slices.Contains([]string{"parquet", "csv", "json", "ndjson"}, source.Format) || options == nil && source.Format != "parquet" {
		return source, unsupported("Reading the format '%s' in this way", source.Format)
	}
	for name, value := range options {
		switch isCSV := source.Format == "csv"; {
		case isCSV && (name == "sep" || name == "delimiter"):
			source.Options["delim"] = value
		case isCSV && name == "header" && strings.EqualFold(value, "true"):
			source.Options["header"] = true
		case isCSV && name == "infercolumntypes":
			source.AllText = strings.EqualFold(value, "false")
		default:
			return source, unsupported("The option %s => %s of read_files", name, dbsql.Quote(value))
		}
	}
	return source, nil
}
