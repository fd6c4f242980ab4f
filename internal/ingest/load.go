package ingest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/history"
	"github.com/lakepact/lakepact/internal/ingest/evidence"
	"github.com/lakepact/lakepact/internal/ingest/source"
	"github.com/lakepact/lakepact/internal/model"
)

// load is one build under way. It holds the table's lock for all its runs.
type load struct {
	*Loader
	*model.Ingestion
	build    *model.Build
	table    dbsql.Name
	log      evidence.Log
	progress func(phase string)
	id       string
	started  time.Time
	result   *Result

	locked bool
	memory *evidence.Memory
	// live is nil until the table exists, and version is then its newest.
	live    *model.Object
	version int64
	// fresh says that the table is absent or made again, and so has nothing of any earlier run.
	fresh bool
	// mark is the watermark, and loaded the files loaded before, by path.
	mark   watermark
	loaded map[string]evidence.File
	// begun says that rows were appended under the watermark, even if their NULLs left it without a value.
	begun bool
	// interrupted is an earlier run whose rows landed, and which this one may be about to repeat.
	interrupted *evidence.Intent
	batch       *source.Batch
}

func (l *load) dry() bool { return l.DryRun || l.opts.DryRun }

func (l *load) readsNewFiles() bool {
	files, ok := l.Source.(*model.FileSource)
	return ok && files.Incremental
}

// incremental reports whether the load passes over what it has loaded before.
func (l *load) incremental() bool { return len(l.Watermark) > 0 || l.readsNewFiles() }

func (l *load) refreshing() bool { return l.opts.FullRefresh && l.incremental() }

// writing returns the write as this load does it.
func (l *load) writing() model.Write {
	w := l.Write
	if l.refreshing() && w.Mode == model.Append {
		w.Mode = model.Overwrite
	}
	return w
}

func (l *load) warnf(code, format string, args ...any) *diag.Diagnostic {
	return l.result.Warnings.Warnf(l.build.Pos, code, format, args...)
}

func (l *load) errorf(code, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(l.build.Pos, code, format, args...)
}

func (l *load) execute(ctx context.Context) error {
	if err := cmp.Or(l.refusal(), l.awaitBundle(ctx)); err != nil {
		return err
	}
	l.result.Mode = l.writing().Mode
	held, unlock, err := l.lock(ctx)
	defer unlock()
	var runs []*run
	if err == nil {
		runs, err = l.begin(held)
	}
	if err == nil && slices.ContainsFunc(runs, func(r *run) bool { return r.Skipped == "" }) {
		err = l.openSource(held)
	}
	if err != nil {
		return l.newRun(nil).fail(held, err)
	}
	return errors.Join(l.runAll(held, runs), l.releaseSource())
}

// begin finds the table as earlier runs left it, and returns the runs to make.
func (l *load) begin(ctx context.Context) ([]*run, error) {
	for _, step := range []func(context.Context) error{l.findTable, l.recoverEarlier, l.checkProtection, l.readProgress, l.prepareWorkSchema} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	runs, err := l.split(ctx)
	if err != nil {
		return nil, err
	}
	return runs, l.skipSucceeded(ctx, runs)
}

func (l *load) runAll(ctx context.Context, runs []*run) (first error) {
	for i, r := range runs {
		r.last = i == len(runs)-1
		err := r.execute(ctx)
		if first == nil {
			first = err
		}
		if r.intent != nil && !r.last {
			// A table has one intent at a time.
			return cmp.Or(first, error(l.errorf("record-incomplete", "the windows after %s did not run, as its record is not complete", r.Window).Fixf("run the load again")))
		}
		// A later window would move the watermark past the rows of the failed one.
		if err != nil && (r.last || l.Windows.StopOnFailure || len(l.Watermark) > 0 || ctx.Err() != nil) {
			break
		}
	}
	if first == nil && l.memory.Series != "" && l.resumesWindows() {
		l.tidy(ctx, "the note of these windows", func(ctx context.Context) error { return l.log.End(ctx, l.memory.Series) })
	}
	return first
}

// tidy removes something that the next run would remove too, so that a failure is only a warning.
func (l *load) tidy(ctx context.Context, what string, remove func(context.Context) error) (removed bool) {
	ctx, cancel := history.Tidy(ctx)
	defer cancel()
	err := remove(ctx)
	if err != nil {
		l.warnf("left-behind", "%s is left for the next run to remove: %v", what, err)
	}
	return err == nil
}
