package ingest

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ingest/audit"
	"github.com/lakepact/lakepact/internal/ingest/evidence"
	"github.com/lakepact/lakepact/internal/model"
)

// run is one batch on its way: the whole of a load, or one window.
type run struct {
	*load
	*Outcome
	window *model.Window
	last   bool
	began  time.Time

	// record is the run's row, and details holds the rows for other tables that are not yet written.
	record  evidence.Row
	details evidence.Records
	phases  map[string]float64

	// stage holds the batch: its columns, and the flags of its rules. It is zero until it may exist.
	stage   dbsql.Name
	columns []dbsql.Field
	rules   *audit.Audit
	// stored is the table's columns as they must be to take the batch.
	stored []model.Column
	// intent is set while the evidence may hold it. The stage must then stay.
	intent *evidence.Intent
}

func (l *load) newRun(window *model.Window) *run {
	r := &run{load: l, Outcome: &Outcome{ID: l.id}, window: window, record: evidence.Row{}, details: evidence.Records{}, phases: map[string]float64{}, began: l.started}
	maps.Copy(r.record, l.Evidence.Run)
	if l.opts.JobID != "" {
		r.record["master_job_id"], r.record["master_run_id"] = l.opts.JobID, l.opts.JobRunID
	}
	r.record["idempotency_key"], r.record["idempotency_policy"] = l.Idempotency.Key, l.Idempotency.Policy
	if window != nil {
		r.ID, r.Window, r.record["parent_run_id"] = uuid.NewString(), window.Label, l.id
	}
	return r
}

func (r *run) skip(by, why string) {
	r.Skipped, r.record["skip_reason"], r.record["skipped_by_run_id"] = why, why, by
}

func (r *run) execute(ctx context.Context) error {
	if r.window != nil {
		r.began = time.Now()
	}
	r.record["watermark_previous"] = r.mark.String()
	defer r.dropStage(ctx)
	err := r.work(ctx)
	r.withholdChoices(slices.Concat(diag.In(err), r.result.Warnings))
	if err != nil {
		return r.fail(ctx, err)
	}
	return r.succeed(ctx)
}

func (r *run) work(ctx context.Context) error {
	if r.Skipped != "" {
		return nil
	}
	if r.batch.Rows == nil {
		return r.withoutRows()
	}
	r.Files = len(r.batch.Files)
	if err := r.phase(ctx, "staging", r.stageRows); err != nil {
		return err
	}
	if err := r.checkZone(ctx); err != nil {
		return err
	}
	if err := r.checkStrangeRows(ctx); err != nil {
		return err
	}
	if err := r.phase(ctx, "auditing", r.auditRows); err != nil {
		return r.hiddenColumns().Redact(err)
	}
	if err := cmp.Or(r.Findings.Stop(), r.checkSomeRemain()); err != nil {
		if r.Findings.Rejected > 0 && !r.dry() {
			err = errors.Join(err, r.quarantine(ctx))
		}
		return err
	}
	if err := r.avoidRepeat(ctx); err != nil || r.Skipped != "" {
		return err
	}
	return r.phase(ctx, "publishing", r.publish)
}

// checkSomeRemain keeps a batch that is all bad from emptying the table.
func (r *run) checkSomeRemain() error {
	if r.live == nil || r.writing().Mode != model.Overwrite || r.writesNothing() || r.Findings.Rejected == 0 || r.written() > 0 {
		return nil
	}
	return r.errorf("all-quarantined", "every row is quarantined, so the overwrite would only empty %s", r.table).Fixf("correct the rows, which are in the quarantine, or the rules")
}

// withoutRows is for a source that gave no rows, and so no columns. Only a load of what is new can take that.
func (r *run) withoutRows() error {
	if !r.incremental() && (r.Write.Mode == model.Overwrite || r.takesAbsentForDeleted() || r.wantsRows()) {
		return r.errorf("source-empty", "the source has no rows and no columns, so %s is left as it is", r.table).
			Fixf("check the source; if it may be empty, give its columns in read.schema")
	}
	return nil
}

func (r *run) wantsRows() bool {
	for _, rule := range r.Audit.Rules {
		if _, ok := rule.Check.(model.RowCount); ok {
			return true
		}
	}
	return false
}

func (r *run) phase(ctx context.Context, name string, work func(context.Context) error) error {
	if r.window == nil {
		r.progress(name)
	} else {
		r.progress(name + " " + r.Window)
	}
	started := time.Now()
	defer func() { r.phases[name] = time.Since(started).Seconds() }()
	return work(ctx)
}

// accepted is true for the staged rows that are written. It is nil where all are.
func (r *run) accepted() dbsql.Expr {
	if r.Findings.Rejected == 0 {
		return nil
	}
	return dbsql.Not(r.rules.Rejected())
}

// staged returns the batch's own columns of some staged rows.
func (r *run) staged(where dbsql.Expr) dbsql.Relation {
	return dbsql.FromQuery(dbsql.SelectFrom(dbsql.From(r.stage), where, refsTo(r.columns)...), "lakepact_batch")
}

func refsTo(columns []dbsql.Field) (refs []dbsql.Expr) {
	for _, column := range columns {
		refs = append(refs, dbsql.Col(column.Name))
	}
	return refs
}
