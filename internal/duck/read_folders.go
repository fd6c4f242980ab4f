package duck

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// folderKeys returns the keys of the key=value folders in a path.
func folderKeys(file string) (keys []string) {
	for folder := range strings.SplitSeq(filepath.Dir(file), string(filepath.Separator)) {
		if key, _, ok := strings.Cut(folder, "="); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

// refuseOverwritten refuses a file whose own column differs from a key=value folder, as DuckDB lets the folder win.
func (s Source) refuseOverwritten(ctx context.Context, db Querier, parts []Part) error {
	if !s.has("hive_partitioning") || s.Options["hive_partitioning"] == false {
		return nil
	}
	for _, key := range folderKeys(s.Files[0]) {
		// DuckDB reads the folders only where every file has them.
		if slices.ContainsFunc(s.Files, func(file string) bool { return !slices.Contains(folderKeys(file), key) }) {
			continue
		}
		if len(parts) == 0 || slices.ContainsFunc(parts, func(part Part) bool { return part.Has(key) }) {
			if err := s.compareWithFolders(ctx, db, key); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s Source) compareWithFolders(ctx context.Context, db Querier, key string) error {
	own := s.with("hive_partitioning", false).with("hive_types", nil).with("hive_types_autocast", nil).with("filename", "lakepact_file")
	own.AsWritten = slices.DeleteFunc(slices.Clone(s.AsWritten), func(name string) bool { return strings.EqualFold(name, key) })
	relation, err := Read(ctx, db, own)
	if err != nil {
		return err
	}
	column := Part{Columns: relation.Columns}.Column(key)
	if column == nil {
		return nil
	}
	// The column's own type decides, so that month=01 agrees with 1.
	folder, err := Convert(fmt.Sprintf("url_decode(regexp_extract(lakepact_file, %s, 1))", Quote(`[/\\]`+regexp.QuoteMeta(key)+`=([^/\\]*)[/\\]`)), "VARCHAR", column.Type)
	if err != nil {
		return err
	}
	var file sql.NullString
	query := fmt.Sprintf("SELECT min(lakepact_file) FROM (SELECT DISTINCT lakepact_file, %s AS own FROM %s) WHERE own IS NOT NULL AND (%s OR own <> %s)",
		Ident(column.Name), relation.SQL, folder.Lost, folder.Value)
	if err := db.QueryRowContext(ctx, query).Scan(&file); err != nil || !file.Valid {
		return err
	}
	return diag.Errorf(diag.Pos{File: file.String}, codeUnreadable, "the file's column %s holds another value than its folder's name, which would overwrite it", column.Name).
		Fixf("rename the column or the folder; or set the reader option hive_partitioning: false, to keep the file's values")
}
