package source

import (
	"cmp"
	"context"
	"database/sql"
	"os"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/engine/translate"
)

// The columns that a reading adds: each row's file, which of its values does not fit its type, and which is rounded.
const (
	fileColumn    = "_lakepact_file"
	misfitColumn  = "_lakepact_misfit"
	roundedColumn = "_lakepact_rounded"
)

// scan reads files on this machine as Spark's reader would.
type scan struct {
	*reader
	wanted
	db    *sql.DB
	files []found
	paths []string
	// findsRounding makes a misfit of a JSON number that a decimal rounds, and of no other value.
	findsRounding bool
}

// table is rows in DuckDB. Its from has the alias t, and fileColumn.
type table struct {
	from    string
	columns []column
	// verbatim says that the columns are all those of one Parquet file, as they are stored.
	verbatim bool
}

// column has the SQL for a value, and for whether that is NULL only because the file's value does not fit the type.
type column struct {
	dbsql.Field
	value, misfit string
	// rounded, if set, is true where a decimal has lost digits, and may be for a misfit too.
	rounded string
}

func nullColumn(field dbsql.Field) column {
	return column{Field: field, value: "CAST(NULL AS " + duck.Type(field.Type) + ")"}
}

func (t table) fields() []dbsql.Field {
	fields := make([]dbsql.Field, len(t.columns))
	for i, c := range t.columns {
		fields[i] = c.Field
	}
	return fields
}

var formats = map[string]func(*scan, context.Context) (table, error){
	"csv": (*scan).csv, "json": (*scan).json, "parquet": (*scan).parquet, "text": (*scan).text,
}

func (r *reader) readLocal(ctx context.Context, files []found, w wanted) error {
	s := &scan{reader: r, wanted: w.canonical(), files: files}
	read := formats[w.Format]
	if read == nil {
		return r.errorf("format-unsupported", "files of the format %s cannot be read from this machine", w.Format).
			Fixf("load on Databricks from a volume or cloud storage, or convert them to parquet")
	}
	err := s.checkOptions()
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := duck.CheckStart(file.at, w.Format, s.wanted.Options["encoding"] != ""); err != nil {
			return s.explain(err)
		}
		s.paths = append(s.paths, file.at)
	}
	if s.db, err = r.openDuck(ctx, s.paths...); err != nil {
		return err
	}
	defer s.db.Close()
	rows, err := read(s, ctx)
	if err != nil {
		err = s.findFile(ctx, read, duck.ReadError(err))
	} else if len(rows.columns) > 0 {
		err = s.land(ctx, rows)
	}
	return s.explain(translate.Classify(duck.ReadError(err)))
}

func (s *scan) land(ctx context.Context, rows table) error {
	rows, err := s.addPartitions(ctx, rows)
	if err != nil {
		return err
	}
	var items, misfits, roundings []string
	for i, c := range rows.columns {
		if first := dbsql.FieldIndex(rows.fields(), c.Name); first < i {
			return s.errorf("data-unreadable", "the columns %s and %s differ only in case", rows.columns[first].Name, c.Name).Fixf("spell the name one way")
		}
		if c.Type.Contains(dbsql.Variant) || c.Type.IsInterval() {
			return s.errorf("type-unsupported", "column %s cannot be read as %s from this machine", c.Name, c.Type).Fixf("read it as STRING, and convert it in transform.derive")
		}
		items = append(items, c.value+" AS "+duck.Ident(c.Name))
		if c.misfit != "" {
			misfits = append(misfits, blame(c.misfit, i))
		}
		if c.rounded != "" {
			roundings = append(roundings, blame("CASE WHEN "+c.rounded+" THEN NOT ("+c.misfit+") END", i))
		}
	}
	items = slices.Concat(items, firstBlamed(misfits, misfitColumn), firstBlamed(roundings, roundedColumn))
	file := s.scratchFile(".parquet")
	defer os.Remove(file)
	if _, same := s.Engine.(engine.DuckStager); same && rows.verbatim {
		// A copy, as the file itself could change after it is checked.
		misfits, err = nil, copyFile(s.paths[0], file)
	} else {
		err = writeParquet(ctx, s.db, "SELECT "+strings.Join(items, ", ")+" FROM "+rows.from, file)
	}
	if err != nil {
		return err
	}
	var kept dbsql.Expr
	if len(misfits) > 0 {
		if kept, err = s.judgeMisfits(ctx, rows, file); err != nil {
			return err
		}
	}
	if len(roundings) > 0 {
		err = s.judgeRoundings(ctx, rows, file)
	}
	if err := cmp.Or(err, s.checkUnchanged()); err != nil {
		return err
	}
	if err := s.stage(ctx, file); err != nil {
		return err
	}
	s.keep(rows.fields(), kept)
	return nil
}

// checkUnchanged keeps a file that is still being written from counting as loaded.
func (s *scan) checkUnchanged() error {
	for _, file := range s.files {
		if now, err := os.Stat(file.at); err != nil || now.Size() != file.Size || !now.ModTime().Equal(file.Modified) {
			return s.errorf("source-changed", "%s changed while it was read", file.Path).Fixf("run again once it is complete")
		}
	}
	return nil
}
