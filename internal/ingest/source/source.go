// Package source brings a load's rows within reach of the engine.
package source

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/model"
)

// Options says what a source may reach, and what was loaded before.
type Options struct {
	Engine engine.Engine
	Label  engine.Label
	// Bases are the folders from which a relative path may start, and Roots those to which files are confined.
	Bases, Roots []string
	// Storage maps a prefix such as s3://bucket/ to a folder on this machine.
	Storage map[string]string
	// Scratch is a private folder, which the caller removes.
	Scratch   string
	LookupEnv func(name string) (string, bool)
	// Hidden has the secrets that the caller has filled in itself, which no message may show.
	Hidden []string
	// Watermark is the stored one, where it has one column that the source gives under this name.
	Watermark *Watermark
	// Loaded reports whether an earlier run loaded the file, for an incremental source.
	Loaded func(File) bool
	// Landed has the table's columns that come from the source as they are, under the source's names.
	// They keep a type that is inferred from a few new rows in step with the rows before.
	Landed []dbsql.Field
	// Declared says that a contract gives Landed their types, so that the reader may round none of their values.
	Declared bool
	// Fractions names the source's columns that the load casts to a decimal or a float.
	Fractions []string
}

// Watermark is the largest value loaded. Value is that value cast to a string.
type Watermark struct {
	Column string
	Type   dbsql.Type
	Value  string
}

// File is one that an incremental source reads. Path is the same on every machine.
type File struct {
	Path     string
	Size     int64
	Modified time.Time
}

// Batch is a source's rows, which the caller reads once.
type Batch struct {
	// Rows is nil where there are none and so no columns either, as when no file is new.
	Rows dbsql.Relation
	// Files lists what an incremental source read.
	Files []File
	// Uniform says that every row is known to have the same columns, as in files with one header.
	Uniform bool
	// Truncated says that paging stopped at its limit, so the source may hold more rows.
	Truncated bool
	// Metrics goes into the run's record. Neither it nor Notes holds a secret.
	Metrics map[string]any
	Notes   diag.List
	// Release removes what was staged. It is never nil.
	Release func() error
}

// reader is one reading of one source.
type reader struct {
	Options
	*Batch
	pos     diag.Pos
	secrets secrets
}

func newReader(opts Options) *reader {
	if opts.LookupEnv == nil {
		opts.LookupEnv = func(string) (string, bool) { return "", false }
	}
	keeper, _ := opts.Engine.(engine.SecretKeeper)
	r := &reader{
		Options: opts,
		Batch:   &Batch{Metrics: map[string]any{}, Release: func() error { return nil }},
		secrets: secrets{keeper: keeper},
	}
	for _, value := range opts.Hidden {
		r.secrets.hide(value, hidden)
	}
	return r
}

// Open reads a source, or names the relation that does.
func Open(ctx context.Context, source model.Source, opts Options) (*Batch, error) {
	r := newReader(opts)
	var err error
	switch s := source.(type) {
	case *model.QuerySource:
		r.pos = s.Pos
		err = r.openQuery(ctx, s)
	case *model.FileSource:
		r.pos = s.Pos
		err = r.openFiles(ctx, s)
	case *model.DatabaseSource:
		r.pos = s.Pos
		var file string
		if file, err = r.extract(ctx, s); err == nil {
			err = r.stage(ctx, file)
		}
	case *model.HTTPSource:
		r.pos = s.Pos
		if err = r.openHTTP(ctx, s); err == nil {
			err = r.typeEmptyColumns(ctx)
		}
	default:
		err = fmt.Errorf("a source of the kind %T: %w", source, errors.ErrUnsupported)
	}
	if err = r.finish(ctx, err); err != nil {
		return nil, errors.Join(r.Release(), err)
	}
	return r.Batch, nil
}

// Fetched is a file in the scratch folder that holds a source's rows.
type Fetched struct {
	File, Format string
	Metrics      map[string]any
	Notes        diag.List
}

// Fetch needs no engine. It copies a database's rows to a Parquet file, or downloads a file as it is.
func Fetch(ctx context.Context, source model.Source, opts Options) (*Fetched, error) {
	r := newReader(opts)
	fetched := &Fetched{Format: "parquet", Metrics: r.Metrics}
	var err error
	switch s := source.(type) {
	case *model.DatabaseSource:
		r.pos = s.Pos
		fetched.File, err = r.extract(ctx, s)
	case *model.HTTPSource:
		r.pos, fetched.Format = s.Pos, s.Reading.Format
		fetched.File, err = r.download(ctx, s)
	default:
		err = fmt.Errorf("fetching a source of the kind %T: %w", source, errors.ErrUnsupported)
	}
	if err = r.finish(ctx, err); err != nil {
		return nil, err
	}
	fetched.Notes = r.Notes
	return fetched, nil
}

// finish takes the secrets out of all that leaves the package.
func (r *reader) finish(ctx context.Context, err error) error {
	for i, note := range r.Notes {
		r.Notes[i] = r.secrets.redactDiagnostic(note)
	}
	if _, left := errors.AsType[*engine.Leftover](err); err != nil && ctx.Err() != nil && !left {
		return ctx.Err()
	}
	return r.secrets.redactError(err)
}

func (r *reader) errorf(code, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(r.pos, code, format, args...)
}

// hold makes staged rows the batch's.
func (r *reader) hold(staged *engine.Staged) {
	r.Rows, r.Release = staged.Rows(), staged.Release
}

// keep narrows the batch to these columns, and to the rows where the condition holds, if there is one.
func (r *reader) keep(columns []dbsql.Field, condition dbsql.Expr) {
	items := make([]dbsql.Expr, len(columns))
	for i, column := range columns {
		items[i] = dbsql.Col(column.Name)
	}
	r.Rows = &dbsql.Derived{Query: dbsql.SelectFrom(r.Rows, condition, items...)}
}

// columnsOf asks the engine for a relation's columns, and for none of its rows.
func (r *reader) columnsOf(ctx context.Context, rows dbsql.Relation) ([]dbsql.Field, error) {
	query := dbsql.SelectFrom(rows, nil, &dbsql.Star{})
	query.Limit = dbsql.Integer(0)
	result, err := engine.Fetch(ctx, r.Engine, query)
	if err != nil {
		return nil, err
	}
	return result.Columns, nil
}
