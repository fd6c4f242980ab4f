package files

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/engine/translate"
	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/model"
)

// attached is what a database file is called while it is read.
const attached = "lakepact_database"

// openSet opens the files that a dataset's glob matches, or its table in a database.
func openSet(ctx context.Context, ds *model.Dataset) (*File, error) {
	at := ds.Location
	paths, err := match(at.Files)
	if err != nil {
		return nil, err
	}
	f := &File{Relation: dbsql.From(tableName), typed: at.Format != "csv" && at.Format != "json", misfits: map[string]int64{}, paths: paths}
	if f.tempDir, err = os.MkdirTemp("", "lakepact-read-"); err != nil {
		return nil, err
	}
	if f.db, err = connect(ctx, at.Format, paths, f.tempDir); err != nil {
		return nil, errors.Join(err, os.RemoveAll(f.tempDir))
	}
	if at.Format == model.DuckDB {
		err = f.readTable(ctx, at.Files)
	} else {
		err = f.readSet(ctx, ds)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

var errOutside = errors.New("it lies outside the project; " + fspath.OutsideFix)

// match returns the files, sorted. It refuses one that lies outside the project, also by way of a link.
func match(set *model.FileSet) ([]string, error) {
	base, err := filepath.EvalSymlinks(set.Base)
	if err != nil {
		return nil, err
	}
	if !fspath.Holds(set.Roots, base) {
		return nil, errOutside
	}
	names, err := doublestar.Glob(os.DirFS(base), set.Glob, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fs.ErrNotExist
	}
	slices.Sort(names)
	for i, name := range names {
		if names[i], err = filepath.EvalSymlinks(filepath.Join(base, name)); err != nil {
			return nil, err
		}
		if !fspath.Holds(set.Roots, names[i]) {
			return nil, errOutside
		}
		if err := fspath.Regular(names[i]); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// connect opens a DuckDB that can reach these files and no others. A database among them is attached, for reading only.
func connect(ctx context.Context, format string, paths []string, tempDir string) (*sql.DB, error) {
	if format != model.DuckDB {
		return translate.Open(ctx, duck.Config{Files: paths, TempDir: tempDir})
	}
	db, err := translate.Open(ctx, duck.Config{Files: []string{paths[0], paths[0] + ".wal"}, TempDir: tempDir})
	if err != nil {
		return nil, err
	}
	if _, err := db.ExecContext(ctx, "ATTACH "+duck.Quote(paths[0])+" AS "+attached+" (TYPE duckdb, READ_ONLY)"); err != nil {
		return nil, errors.Join(errors.New(duck.Reason(err)), db.Close())
	}
	return db, nil
}

func (f *File) readSet(ctx context.Context, ds *model.Dataset) error {
	source := duck.Source{Files: f.paths, Format: ds.Location.Format, Origin: duck.ByHand}
	if delimiter := ds.Location.Files.Delimiter; delimiter != "" {
		source.Options = map[string]any{"delim": delimiter}
	}
	// A column that is declared without a type gets the one that fits its values.
	typed := slices.DeleteFunc(slices.Clone(ds.Columns), func(c model.Column) bool { return c.Latitude.At(nil) == model.AnyType })
	if err := f.read(ctx, source, typed); err != nil || source.Format != "json" {
		return err
	}
	if err := f.admitMoreFields(ctx, source, typed); err != nil {
		return err
	}
	// Records of JSON leave out what they have no value for. With none of the columns, they are other records.
	if !slices.ContainsFunc(ds.Columns, func(c model.Column) bool { return dbsql.FieldIndex(f.Columns, c.Name) >= 0 }) {
		return nil
	}
	for _, c := range ds.Columns {
		if !c.NotNull && dbsql.FieldIndex(f.Columns, c.Name) < 0 {
			f.Columns = append(f.Columns, dbsql.Field{Name: c.Name, Type: c.Type.Bare()})
			f.source = translate.Source{SQL: "SELECT *, CAST(NULL AS " + duck.Type(c.Type) + ") FROM " + f.source.As("records"), Columns: f.Columns}
		}
	}
	return nil
}

// admitMoreFields reads again each column of objects that does not fit, with the fields that the contract leaves out.
func (f *File) admitMoreFields(ctx context.Context, source duck.Source, declared []model.Column) error {
	doubtful := func(c model.Column) bool { return c.Type.Contains(dbsql.Struct) && f.Misfits(c.Name) > 0 }
	if !slices.ContainsFunc(declared, doubtful) {
		return nil
	}
	inferred, err := duck.Read(ctx, f.db, source)
	if err != nil {
		return err
	}
	for _, found := range inferred.Columns {
		if c := model.FindColumn(declared, found.Name); c != nil && doubtful(*c) {
			c.Type = c.Settled(found.Type)
		}
	}
	f.Columns, f.misfits = nil, map[string]int64{}
	return f.read(ctx, source, declared)
}

func (f *File) readTable(ctx context.Context, set *model.FileSet) error {
	var found bool
	const exists = "SELECT count(*) > 0 FROM information_schema.tables WHERE table_catalog = ? AND lower(table_schema) = lower(?) AND lower(table_name) = lower(?)"
	if err := f.db.QueryRowContext(ctx, exists, attached, set.Schema, set.Table).Scan(&found); err != nil {
		return err
	}
	if !found {
		return fmt.Errorf("it has no table %s.%s", set.Schema, set.Table)
	}
	table := tableIn(attached, set)
	columns, err := duck.Describe(ctx, f.db, "SELECT * FROM "+table)
	if err != nil {
		return err
	}
	items := make([]string, len(columns))
	for i, c := range columns {
		conversion, err := duck.Convert(duck.Ident(c.Name), c.DuckType, c.Type)
		if err != nil {
			return fmt.Errorf("column %s: %w", c.Name, err)
		}
		items[i], f.Columns = conversion.Value, append(f.Columns, dbsql.Field{Name: c.Name, Type: c.Type})
	}
	f.source = translate.Source{SQL: "SELECT " + strings.Join(items, ", ") + " FROM " + table, Columns: f.Columns}
	return nil
}

func tableIn(database string, set *model.FileSet) string {
	return database + "." + duck.Ident(set.Schema) + "." + duck.Ident(set.Table)
}
