package ingest

import (
	"context"
	"maps"
	"strconv"
	"time"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/ingest/evidence"
	"github.com/lakepact/lakepact/internal/ingest/write"
	"github.com/lakepact/lakepact/internal/model"
)

func (r *run) writeLoad(stored []model.Column) *write.Load {
	w := &write.Load{Write: r.writing(), Table: r.table, Stored: model.Fields(stored), Columns: r.columns, Now: r.began}
	if r.Findings != nil {
		w.Batch = r.staged(r.accepted())
		// The audit has seen the keys in the table's types.
		w.Known.UniqueKeys, w.Known.FilledKeys = r.rules.FoundKey(r.Findings, w.Keys)
		w.Known.HasRows = r.written() > 0
		if r.Findings.Rejected > 0 {
			w.Spared = r.staged(r.rules.Rejected())
		}
	}
	return w
}

func (r *run) written() int64 { return r.Findings.Rows - r.Findings.Rejected }

// writesNothing is true for an empty batch, unless that means that the table's rows are gone.
func (r *run) writesNothing() bool {
	replaces := r.writing().Mode == model.Overwrite && (!r.incremental() || r.refreshing())
	return r.written() == 0 && !replaces && !r.takesAbsentForDeleted()
}

// publish changes the table's definition, and then writes the rows with one statement.
func (r *run) publish(ctx context.Context) error {
	if err := r.checkStarts(ctx); err != nil {
		return err
	}
	// What needs no table is checked before one is made or changed.
	ready := r.live != nil && len(r.live.Columns) == len(r.stored)
	if !ready {
		if err := r.checkWrite(ctx, nil); err != nil {
			return err
		}
	}
	existed := r.live != nil
	if err := r.define(ctx); err != nil {
		return err
	}
	if ready || existed && !r.dry() {
		if err := r.checkWrite(ctx, r.stored); err != nil {
			return err
		}
	}
	if existed && r.written() == 0 && r.writing().Mode == model.Overwrite && !r.writesNothing() {
		r.warnf("source-empty", "the source has no rows, so the overwrite empties %s", r.table).Fixf("to refuse that, set quality_rules.min_rows")
	}
	if r.dry() {
		return nil
	}
	mark, err := r.nextWatermark(ctx)
	if err != nil {
		return err
	}
	if err := r.announce(ctx, mark); err != nil {
		return err
	}
	if !r.writesNothing() {
		if err := r.write(ctx); err != nil {
			return err
		}
	}
	r.intent.Landed, r.mark = new(true), mark
	return nil
}

func (r *run) checkWrite(ctx context.Context, stored []model.Column) error {
	hidden := r.hiddenColumns()
	return hidden.Redact(r.writeLoad(stored).Check(ctx, r.engine, hidden.Has))
}

// nextWatermark moves only for rows that are written.
func (r *run) nextWatermark(ctx context.Context) (watermark, error) {
	if len(r.Watermark) == 0 || r.written() == 0 {
		return r.mark, nil
	}
	mark, err := r.highest(ctx, dbsql.From(r.stage), r.accepted(), r.columns)
	if mark == nil {
		mark = r.mark
	}
	return mark, err
}

// announce writes the intent, and after it what counts only if the write lands.
func (r *run) announce(ctx context.Context, mark watermark) error {
	if err := r.flush(ctx); err != nil {
		return err
	}
	if len(r.Watermark) > 0 {
		r.record["watermark_current"] = mark.String()
		if mark == nil && (r.refreshing() || r.written() > 0) {
			r.record["watermark_current"] = "{}"
		}
	}
	if r.version >= 0 {
		r.record["table_version_before"] = strconv.FormatInt(r.version, 10)
	}
	r.record["write_started_at_utc"] = evidence.Time(time.Now())
	r.fillRecord(evidence.Success)
	// A full refresh counts as an append: if it is taken for lost, a run without the flag adds its new rows again.
	appends := r.Write.Mode == model.Append && !r.writesNothing()
	r.intent = &evidence.Intent{
		RunID: r.ID, Version: r.version, Repeatable: !appends, Unguarded: appends && !r.incremental() && !r.guardedByKey() && r.window == nil,
		Rows: r.written(), Stage: r.stage, Columns: r.columns, Record: maps.Clone(r.record),
		Files: r.readsNewFiles(), ReplacesFiles: r.readsNewFiles() && r.refreshing() && r.Write.Mode == model.Append, Rejects: r.Findings.Rejected > 0,
	}
	if where := r.accepted(); where != nil {
		r.intent.Where = dbsql.Print(where)
	}
	err := r.log.Begin(ctx, r.intent)
	if err == nil && r.intent.Files {
		err = r.log.AddFiles(ctx, r.ID, asEvidence(r.batch.Files))
	}
	if err == nil && r.intent.Rejects {
		err = r.quarantine(ctx)
	}
	if err != nil {
		r.intent.Landed = new(false)
	}
	return err
}

// write leaves the intent undecided unless the engine says what became of the statement.
func (r *run) write(ctx context.Context) error {
	answer, err := r.tryWrite(ctx)
	for attempt := 1; evidence.IsConflict(err) && attempt < r.Attempts && evidence.Pause(ctx, r.Backoff) == nil; attempt++ {
		answer, err = r.tryWrite(ctx)
	}
	// Delta can report an internal error after it has committed.
	if class := engine.ClassOf(err); class != "" && class != "INTERNAL_ERROR" {
		r.intent.Landed = new(false)
	}
	if err != nil {
		return r.hiddenColumns().Redact(err)
	}
	r.Published, r.Counts = true, write.CountsOf(answer)
	r.record["write_finished_at_utc"] = evidence.Time(time.Now())
	if r.Optimize {
		if err := engine.Exec(ctx, r.engine, &dbsql.Optimize{Table: r.table, ZOrder: r.ZOrder}); err != nil {
			r.warnf("optimize-failed", "the rows are written, and OPTIMIZE failed: %v", err)
		}
	}
	// Without the version, the record only lacks it, and a later window's recovery looks further back.
	if r.readVersion(ctx) == nil {
		r.record["table_version_after"] = strconv.FormatInt(r.version, 10)
	}
	return nil
}

func (r *run) tryWrite(ctx context.Context) (*engine.Result, error) {
	statement, err := r.writeLoad(r.stored).Statement(ctx, r.engine)
	if err != nil {
		r.intent.Landed = new(false)
		return nil, err
	}
	return engine.Fetch(ctx, r.engine, statement)
}
