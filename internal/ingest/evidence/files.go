package evidence

import (
	"context"
	"strconv"
	"time"

	"github.com/lakepact/lakepact/internal/dbsql"
)

// filesPerPage keeps an answer below the most that a warehouse returns.
const filesPerPage = 20_000

// File is one that an incremental source has loaded.
type File struct {
	Path     string
	Size     int64
	Modified time.Time
}

// noFile stands in an adopted list, to tell an empty one from none. No file has this path.
const noFile = "."

// Files returns each file as it was when it was last loaded, by path. It is nil where the target has no list.
func (l Log) Files(ctx context.Context) (loaded map[string]File, err error) {
	path, modified := dbsql.Col("path"), dbsql.Fn("unix_millis", dbsql.Col("modified_at_utc"))
	for after := ""; ; {
		query := dbsql.SelectFrom(dbsql.From(l.Name(files)), l.mine(dbsql.Op(path, ">", dbsql.Text(after))), path, dbsql.Col("size_bytes"), dbsql.Col("format_version"), modified)
		query.OrderBy, query.Limit = []dbsql.SortKey{{X: path}, {X: dbsql.Col("loaded_at_utc")}}, dbsql.Integer(filesPerPage)
		page, err := l.read(ctx, files, query)
		if err != nil {
			return nil, err
		}
		for _, row := range page.Rows {
			if err := l.checkFormat(files, row[2]); err != nil {
				return nil, err
			}
			if after = row[0].Text; loaded == nil {
				loaded = map[string]File{}
			}
			size, _ := row[1].Int64()
			millis, _ := row[3].Int64()
			loaded[after] = File{Path: after, Size: size, Modified: time.UnixMilli(millis)}
		}
		if len(page.Rows) < filesPerPage {
			return loaded, nil
		}
	}
}

func fileRows(loaded []File) (rows []Row) {
	for _, file := range loaded {
		rows = append(rows, Row{"path": file.Path, "size_bytes": strconv.FormatInt(file.Size, 10), "modified_at_utc": Time(file.Modified)})
	}
	return rows
}

// AddFiles adds a run's files to the list. Its Intent must be written first.
func (l Log) AddFiles(ctx context.Context, runID string, loaded []File) error {
	return l.Append(ctx, runID, Records{files: fileRows(loaded)})
}

// AdoptFiles starts a list. It is one statement, as half a list would have the other half loaded again.
func (l Log) AdoptFiles(ctx context.Context, runID string, loaded []File) error {
	return l.insert(ctx, files, runID, append(fileRows(loaded), Row{"path": noFile}))
}

// ForgetFiles removes from the list all but the files of one run.
func (l Log) ForgetFiles(ctx context.Context, butRun string) error {
	return l.remove(ctx, files, dbsql.Not(is("run_id", butRun)))
}
