// Package duck is the one door to DuckDB: opening it confined, and spelling names, text and types for it.
package duck

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/duckdb/duckdb-go/v2"
)

// Config says what a database may touch.
type Config struct {
	// Path is the database's file. Empty is in memory.
	Path string
	// Dirs and Files are absolute paths, and all else is out of reach: other files, and the network.
	Dirs, Files []string
	// TempDir is where work that outgrows memory spills. Empty means that it fails instead. See also SpillIn.
	TempDir string
	// Settings are further SET name = value pairs, with each value already in SQL.
	Settings map[string]string
}

// Open opens a database in UTC, confines it and locks its settings, so that no SQL can loosen them.
func Open(ctx context.Context, config Config) (*sql.DB, error) {
	if i := strings.IndexAny(filepath.ToSlash(config.Path), `?\`); i >= 0 {
		// DuckDB would put the write-ahead log beside the part before a "?", and takes a backslash for a slash.
		return nil, fmt.Errorf(`DuckDB cannot keep a database at %s, whose path holds a "%c"; rename the folder`, config.Path, config.Path[i])
	}
	// The driver reads a path as a URL, and refuses a "%", so the file is attached instead.
	attach := "ATTACH " + Quote(config.Path) + " AS stored (TYPE duckdb); "
	connector, err := duckdb.NewConnector("?autoinstall_known_extensions=false&allow_community_extensions=false", func(conn driver.ExecerContext) error {
		if config.Path == "" {
			return nil
		}
		_, err := conn.ExecContext(context.WithoutCancel(ctx), attach+"USE stored", nil)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("opening DuckDB: %w", err)
	}
	d := &database{Connector: connector, direct: sql.OpenDB(connector), budget: processBudget.Load()}
	if d.spillDir, d.removeSpill, err = d.budget.spillDir(config.TempDir); err != nil {
		return nil, errors.Join(err, d.direct.Close())
	}
	db := sql.OpenDB(d)
	if _, err := d.direct.ExecContext(ctx, config.setup(d)); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("setting up DuckDB: %w", err)
	}
	attach = ""
	return db, nil
}

func (c Config) setup(d *database) string {
	dirs := make([]string, len(c.Dirs))
	for i, dir := range c.Dirs {
		dirs[i] = filepath.Clean(dir) + string(filepath.Separator)
	}
	files := slices.Concat(c.Files, ExactPaths(c.Files...))
	script := []string{"SET GLOBAL TimeZone = 'UTC'", "SET temp_directory = " + Quote(d.spillDir)}
	if d.budget != nil {
		// The budget moves the limit. Of users' SQL only queries run, and they can set nothing.
		script = append(script, fmt.Sprint("SET GLOBAL threads = ", d.budget.threads()), "SET allowed_configs = ['memory_limit']")
	}
	for name, value := range c.Settings {
		script = append(script, "SET GLOBAL "+name+" = "+value)
	}
	return strings.Join(script, "; ") + "; SET allowed_directories = " + List(dirs) + "; SET allowed_paths = " + List(files) +
		"; SET enable_external_access = false; SET lock_configuration = true"
}
