package ingest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/ingest/evidence"
	"github.com/lakepact/lakepact/internal/ingest/source"
	"github.com/lakepact/lakepact/internal/model"
)

func (l *load) scratch() string { return filepath.Join(l.folder(), "scratch") }

func (l *Loader) bases(build *model.Build) []string { return []string{l.opts.Root, build.Contract.Dir} }

func (l *load) sourceOptions() (source.Options, error) {
	return source.Options{
		Engine: l.engine, Label: engine.Label{Catalog: l.table.Catalog, Product: l.build.Contract.ID, Build: l.build.ID, Run: l.id},
		Bases: l.bases(l.build), Roots: l.opts.Roots, Storage: l.opts.Storage,
		Scratch: l.scratch(), LookupEnv: l.opts.LookupEnv, Watermark: l.pushdown(), Landed: l.landed(),
		Declared: l.Declared != nil, Fractions: l.fractions(),
	}, errors.Join(os.RemoveAll(l.scratch()), os.Mkdir(l.scratch(), 0o700))
}

func (l *load) openSource(ctx context.Context) error {
	if err := l.checkWatermarkIsOpen(); err != nil {
		return err
	}
	l.progress("reading")
	opts, err := l.sourceOptions()
	if err != nil {
		return err
	}
	var changed []string
	opts.Loaded = func(file source.File) bool {
		was, loaded := l.loaded[file.Path]
		if loaded && (was.Size != file.Size || file.Modified.UnixMilli() > was.Modified.UnixMilli()) {
			changed = append(changed, file.Path)
		}
		return loaded
	}
	if l.batch, err = source.Open(ctx, l.Source, opts); err != nil {
		return err
	}
	l.result.Warnings = append(l.result.Warnings, l.batch.Notes...)
	if len(changed) > 0 {
		l.warnf("file-changed", "the size or time of %d of the loaded files has changed, and none is loaded again; the first is %s", len(changed), changed[0]).
			Fixf("put new rows in a new file, or pass --full-refresh")
	}
	if l.batch.Truncated && (len(l.Watermark) > 0 || l.takesAbsentForDeleted()) {
		return errors.Join(l.errorf("source-truncated", "the source may have more pages than were read, whose rows a watermark would pass over, or a snapshot take for deleted").
			Fixf("raise limits.max_pages"), l.releaseSource())
	}
	return nil
}

func (l *load) releaseSource() error {
	if l.batch == nil || l.batch.Release == nil {
		return nil
	}
	release := l.batch.Release
	l.batch.Release = nil
	return release()
}

// pushdown returns the watermark for the source to apply, where the source has the column as the table gets it.
// A request or a predicate that names its own place for a watermark always gets it.
func (l *load) pushdown() *source.Watermark {
	if len(l.mark) != 1 {
		return nil
	}
	mark := l.mark[0]
	var unchanged bool
	mark.Column, unchanged = l.sourceName(mark.Column)
	computed := slices.ContainsFunc(slices.Concat(l.Prepare.Project, l.Prepare.Derive), func(d model.Derived) bool { return strings.EqualFold(d.Name, l.mark[0].Column) })
	if db, ok := l.Source.(*model.DatabaseSource); !ok || db.Pushdown.Column != "" && !computed || db.Pushdown.Predicate != "" || unchanged {
		return &mark
	}
	return nil
}

func asEvidence(files []source.File) (all []evidence.File) {
	for _, file := range files {
		all = append(all, evidence.File(file))
	}
	return all
}
