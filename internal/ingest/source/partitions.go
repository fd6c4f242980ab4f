package source

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/lists"
)

// partitionKeys names the folders of the form key=value below the source's own, which Spark makes columns of.
func (s *scan) partitionKeys() (keys []string) {
	if s.is("recursivefilelookup") {
		return nil
	}
	for _, file := range s.files {
		for _, folder := range file.folders {
			if key, _, _ := strings.Cut(folder, "="); isPartition(folder) && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// dataSchema is the part of the declared schema that the files themselves hold.
func (s *scan) dataSchema() []dbsql.Field {
	keys := s.partitionKeys()
	return slices.DeleteFunc(slices.Clone(s.Schema), func(field dbsql.Field) bool {
		return lists.ContainsFold(keys, field.Name)
	})
}

func (s *scan) addPartitions(ctx context.Context, rows table) (table, error) {
	keys := s.partitionKeys()
	if len(keys) == 0 {
		return rows, nil
	}
	texts := make([]string, len(keys))
	for i, key := range keys {
		last := `^.*[/\\]` + regexp.QuoteMeta(key) + `=([^/\\]*)[/\\]`
		texts[i] = "nullif(nullif(url_decode(replace(regexp_extract(" + fileColumn + ", " + duck.Quote(last) + ", 1), '+', '%2B')), ''), '__HIVE_DEFAULT_PARTITION__')"
	}
	folders := &scan{reader: s.reader, db: s.db} // The options for cells do not apply to folders.
	types, err := folders.infer(ctx, "unnest("+duck.List(s.paths)+") f("+fileColumn+")", texts)
	if err != nil {
		return rows, err
	}
	declared := slices.Concat(s.Schema, s.hints)
	for i, key := range keys {
		field := dbsql.Field{Name: key, Type: types[i]}
		if at := dbsql.FieldIndex(declared, key); at >= 0 {
			field = declared[at]
		} else if field.Type.Kind == dbsql.Boolean || s.jsonAsText() {
			field.Type = dbsql.Of(dbsql.String)
		}
		c, err := folders.cell(field, texts[i])
		if err != nil {
			return rows, err
		}
		if at := dbsql.FieldIndex(rows.fields(), key); at >= 0 {
			if err := s.warnOfReplaced(ctx, rows.from, rows.columns[at], c); err != nil {
				return rows, err
			}
			rows.columns[at] = c
		} else {
			rows.columns = append(rows.columns, c)
		}
	}
	return rows, nil
}

// warnOfReplaced is for a column that files have too, with other values than their folders give it.
func (s *scan) warnOfReplaced(ctx context.Context, from string, own, folder column) error {
	query := fmt.Sprintf("SELECT min(%s) FROM %s WHERE %s IS NOT NULL AND (TRY_CAST(CAST(%[3]s AS VARCHAR) AS %s) = %s) IS NOT TRUE",
		fileColumn, from, own.value, duck.Type(folder.Type), folder.value)
	var file sql.NullString
	if err := s.db.QueryRowContext(ctx, query).Scan(&file); err != nil || !file.Valid {
		return err
	}
	s.Notes.Warnf(s.pos, "column-replaced", "%s has other values for %s than its folder's name, which replaces them, as in Spark", s.nameOf(file.String), own.Name).
		Fixf("rename the column or the folder; or set the option recursiveFileLookup: true, to keep the file's values")
	return nil
}
