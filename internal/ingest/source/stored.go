package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/model"
)

// stored is files that the engine reads: those listed, or with none all that are at the place.
type stored struct {
	*reader
	wanted
	at    place
	paths []string
}

func (r *reader) readStored(ctx context.Context, at place, files []found, w wanted) error {
	s := &stored{reader: r, wanted: w.canonical(), at: at}
	for _, file := range files {
		s.paths = append(s.paths, file.at)
		if slices.ContainsFunc(file.folders, isPartition) && s.wanted.Options["basepath"] == "" {
			s.wanted.Options["basepath"], _ = splitGlob(at.written)
		}
	}
	reading, err := s.settle(ctx)
	if err != nil {
		return err
	}
	staged, err := s.read(ctx, reading)
	if err != nil {
		return err
	}
	r.hold(staged)
	if len(w.Schema) > 0 && !slices.EqualFunc(reading.Schema, w.Schema, func(a, b dbsql.Field) bool { return a.Name == b.Name }) {
		s.restoreOrder(reading.Schema)
	}
	return nil
}

func (s *stored) read(ctx context.Context, reading model.Reading) (*engine.Staged, error) {
	if s.paths == nil {
		return s.at.storage.ReadPath(ctx, s.at.written, reading)
	}
	return s.at.storage.ReadFiles(ctx, s.paths, reading)
}

// look returns the columns that the engine finds by itself.
func (s *stored) look(ctx context.Context, options map[string]string) ([]dbsql.Field, error) {
	staged, err := s.read(ctx, model.Reading{Format: s.Format, Options: options})
	if err != nil {
		return nil, err
	}
	columns, err := s.columnsOf(ctx, staged.Rows())
	return columns, errors.Join(staged.Release(), err)
}

// settle returns the reading to ask the engine for, after a look at the files where it depends on them.
func (s *stored) settle(ctx context.Context) (reading model.Reading, err error) {
	reading = s.Reading
	if len(s.Schema) == 0 && s.overridesInference() {
		columns, err := s.look(ctx, reading.Options)
		if err != nil {
			return reading, err
		}
		if hinted := s.hinted(columns); s.incremental || len(s.hints) > 0 || !dbsql.StructOf(hinted...).Same(dbsql.StructOf(columns...)) {
			reading.Schema = hinted
		}
	}
	if s.mayHaveUnsaidHeader() {
		return reading, s.checkFirstLine(ctx)
	}
	if s.Format != "csv" || !s.is("header") {
		return reading, nil
	}
	quick := maps.Clone(reading.Options)
	delete(quick, "inferschema")
	header, err := s.look(ctx, quick)
	if err != nil {
		return reading, err
	}
	checkable := !hasMadeUpName(header)
	if len(s.Schema) > 0 {
		cells, byName, err := s.bindHeader(header, s.Schema)
		if err != nil || !byName {
			return reading, err
		}
		for i, cell := range cells {
			if cell >= 0 {
				header[cell] = s.Schema[i]
			}
		}
		reading.Schema = header
	}
	if checkable && reading.Options["enforceschema"] == "" && (len(s.Schema) > 0 || len(reading.Schema) <= len(header)) {
		// Otherwise the first file's header is laid over all the others, whatever their order.
		reading.Options["enforceschema"] = "false"
	}
	return reading, nil
}

// checkFirstLine has the engine read it as a header, to see whether it is one.
func (s *stored) checkFirstLine(ctx context.Context) error {
	options := maps.Clone(s.wanted.Options)
	options["header"] = "true"
	delete(options, "inferschema")
	first, err := s.look(ctx, options)
	if engine.ClassOf(err) != "" {
		return nil // Values need not be fit for names.
	}
	return cmp.Or(err, s.refuseUnsaidHeader(dbsql.FieldNames(first), s.Schema))
}

// hasMadeUpName is true of a header with an empty cell, which Spark's own check of headers never accepts.
func hasMadeUpName(header []dbsql.Field) bool {
	for i, column := range header {
		if column.Name == fmt.Sprintf("_c%d", i) {
			return true
		}
	}
	return false
}

// restoreOrder gives rows that were read in the header's order the columns of the schema.
func (s *stored) restoreOrder(read []dbsql.Field) {
	items := make([]dbsql.Expr, len(s.Schema))
	for i, column := range s.Schema {
		if items[i] = dbsql.Col(column.Name); dbsql.FieldIndex(read, column.Name) < 0 {
			items[i] = dbsql.As(dbsql.CastTo(dbsql.Null(), column.Type), column.Name)
		}
	}
	s.Rows = &dbsql.Derived{Query: dbsql.SelectFrom(s.Rows, nil, items...)}
}
