package source

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/model"
)

// found is a file, and where it is read from: a path on this machine, or in the engine's storage.
type found struct {
	File
	at string
	// relative is its path below the source's folder.
	relative string
	// folders lie between the file and the folder that the source's path, or its glob, names.
	folders []string
}

func (f found) below(glob string) found {
	f.folders = strings.Split(f.relative, "/")
	f.folders = f.folders[:len(f.folders)-1]
	if glob != "" {
		f.folders = f.folders[min(strings.Count(glob, "/")+1, len(f.folders)):]
	}
	return f
}

func (f found) isNested() bool {
	return slices.ContainsFunc(f.folders, func(folder string) bool { return !isPartition(folder) })
}

func isPartition(folder string) bool { return strings.Index(folder, "=") > 0 }

// Files lists the files that a source would read now.
func Files(ctx context.Context, s *model.FileSource, opts Options) ([]File, error) {
	r := newReader(opts)
	r.pos = s.Pos
	place, err := r.locate(ctx, s.Path)
	if err != nil {
		return nil, r.finish(ctx, err)
	}
	files, _, err := r.choose(ctx, s, place)
	return plainFiles(files), r.finish(ctx, err)
}

func plainFiles(files []found) (plain []File) {
	for _, file := range files {
		plain = append(plain, file.File)
	}
	return plain
}

func (r *reader) openFiles(ctx context.Context, s *model.FileSource) error {
	f, reading := r.filler(ctx), s.Reading
	reading.Options = fillMap(f, reading.Options)
	place, err := r.locate(ctx, s.Path)
	if err = errors.Join(f.err, err); err != nil {
		return err
	}
	want := wanted{Reading: reading, hints: s.Hints, incremental: s.Incremental}
	inStep := s.Incremental || want.canonical().infers()
	if inStep && reading.Format != "parquet" {
		want.landed = r.Landed
	}
	if place.storage != nil && reading.Format == "delta" && !s.Incremental {
		return r.readStored(ctx, place, nil, want)
	}
	files, all, err := r.choose(ctx, s, place)
	if err != nil {
		return err
	}
	r.Metrics["files_read"] = len(files)
	if s.Incremental {
		r.Batch.Files = plainFiles(files)
	}
	switch {
	case len(files) == 0:
		return nil
	case place.storage != nil && all && !s.Incremental:
		err = r.readStored(ctx, place, nil, want)
	case place.storage != nil:
		err = r.readStored(ctx, place, files, want)
	default:
		err = r.readLocal(ctx, files, want)
	}
	if err != nil || !inStep {
		return err
	}
	return r.typeEmptyColumns(ctx)
}
