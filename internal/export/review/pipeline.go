package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/ingest/audit"
	"github.com/lakepact/lakepact/internal/ingest/prepare"
	"github.com/lakepact/lakepact/internal/model"
)

// pipeline is a Lakeflow pipeline being written.
type pipeline struct {
	*Review
	*reader
	python
	work *model.Ingestion
	// source and prepared name its views, which no other contract's may share.
	source, prepared string
}

func (r *Review) addPipeline(ctx context.Context, b *bench, rd *reader) {
	view := strings.ReplaceAll(r.prefix, "-", "_")
	p := &pipeline{Review: r, reader: rd, work: r.outline.Load, source: view + "_source", prepared: view + "_prepared"}
	if p.work.Write.Mode == model.Overwrite || p.work.Write.ReplacePartitions {
		notef(&r.native.checks, "There is no pipeline, as a stream into one cannot replace a table's rows or its partitions.")
		return
	}
	// A pipeline keeps this itself.
	delete(rd.options, "cloudFiles.schemaLocation")
	p.linef("@dp.temporary_view(name=%s)", literal(p.source))
	rd.define(&p.python)
	rows, columns := p.preparedRows(ctx, b)
	how := "a streaming table"
	if p.work.Write.Mode == model.Append {
		p.linef("\n\n@dp.table(name=%s)", literal(r.table().SQL()))
	} else {
		p.linef("\n\n@dp.temporary_view(name=%s)", literal(p.prepared))
	}
	p.expectations(columns)
	p.linef("def prepared_rows() -> DataFrame:\n    return %s", rows)
	if p.work.Write.Mode.Keyed() {
		how = p.autoCDC()
	}
	open := slices.Concat(rd.open, r.unprotected())
	imports := []string{"from pyspark import pipelines as dp", "from pyspark.sql import DataFrame"}
	r.add("lakeflow.py", "A Lakeflow pipeline", module("A Lakeflow pipeline.", imports, open, p.python.String()))
	notef(&r.native.ways, "lakeflow.py is a Lakeflow pipeline with %s. It has the contract's steps, and its rules about single rows as expectations.", how)
	notef(&r.native.checks, "A pipeline creates and owns its table, and keeps its own checkpoints. It cannot take over a table that lakepact has loaded.")
	r.noteOpen(open)
}

// preparedRows returns an expression for the rows after the contract's steps, and their columns.
func (p *pipeline) preparedRows(ctx context.Context, b *bench) (string, []dbsql.Field) {
	steps, rows, from := p.work.Prepare, "spark.read.table("+literal(p.source)+")", dbsql.Ident(p.source)
	if p.streams {
		rows, from = "spark.readStream.table("+literal(p.source)+")", "STREAM("+from+")"
		if steps.Deduplicate != nil {
			steps.Deduplicate = nil
			notef(&p.native.lost, "transform.deduplicate, which a stream cannot run. AUTO CDC keeps each key's last row by its sequence.")
		}
	}
	columns, unknown := b.sourceColumns(ctx, p.outline)
	if !prepares(steps) {
		return rows, columns
	}
	standIn := noRows(columns)
	query, columns, err := prepare.Query(ctx, standIn, steps, prepare.Load{}, b.describe)
	if err != nil {
		p.open = append(p.open, fmt.Sprintf("The contract's steps cannot be written offline (%v). Add them to prepared_rows.", err))
		return rows, sketchOf(&model.Ingestion{Audit: p.work.Audit, Table: p.work.Table})
	}
	if unknown != "" {
		p.open = append(p.open, "The source's columns are unknown offline. Complete the query in prepared_rows, where "+otherColumns+" stands for the rest.")
	}
	return "spark.sql(" + literal(strings.ReplaceAll(dbsql.Print(query), dbsql.Print(standIn), from)) + ")", columns
}

// expectations writes the rules that a single row can break.
func (p *pipeline) expectations(columns []dbsql.Field) {
	for _, rule := range p.work.Audit.Rules {
		condition := rowCondition(rule, columns)
		if condition == nil {
			notef(&p.native.lost, "The rule %s, which no expectation can say.", rule.Name)
			continue
		}
		decorator := "expect_or_fail"
		if onFail := p.work.Audit.OnFail; rule.Reaction == model.Warn {
			decorator = "expect"
		} else if rule.Reaction == model.Quarantine && (onFail == "quarantine" || onFail == "warn") {
			decorator = "expect_or_drop"
		}
		p.linef("@dp.%s(%s, %s)", decorator, literal(rule.Name), literal(dbsql.Print(condition)))
	}
	if p.work.Declared != nil && len(p.work.Declared.Rules) > 0 {
		notef(&p.native.lost, "The rules of %s.", p.work.Declared.Pos.File)
	}
}

// rowCondition is true for a row that keeps the rule. It is nil for a rule about more than one row.
func rowCondition(rule model.BatchRule, columns []dbsql.Field) dbsql.Expr {
	if _, isShare := rule.Check.(model.NullShare); isShare {
		return nil
	}
	rules, err := audit.New(model.Audit{Rules: []model.BatchRule{rule}}, columns, nil)
	if err != nil || len(rules.Flags()) == 0 {
		return nil
	}
	flag, ok := rules.Flags()[0].Item.(*dbsql.Alias)
	if !ok || len(dbsql.References(flag.X)) > 0 {
		return nil
	}
	if negated, ok := flag.X.(*dbsql.Unary); ok && negated.Op == "NOT" {
		return negated.X
	}
	return dbsql.Not(flag.X)
}

// autoCDC writes the flow into a keyed table, and says what it is.
func (p *pipeline) autoCDC() string {
	w, n, table := p.work.Write, p.native, literal(p.table().SQL())
	function, how, kind := "create_auto_cdc_flow", "AUTO CDC", 1
	if !p.streams {
		function, how = "create_auto_cdc_from_snapshot_flow", "AUTO CDC FROM SNAPSHOT"
		notef(&n.checks, "Each snapshot must be complete: a key that one lacks is taken for deleted, even if a rule dropped its row. An empty one deletes every key.")
	}
	if w.Mode == model.Historical {
		kind = 2
	}
	p.linef("\n\ndp.create_streaming_table(name=%s)\ndp.%s(\n    target=%[1]s,\n    source=%[3]s,", table, function, literal(p.prepared))
	p.linef("    keys=%s,\n    stored_as_scd_type=%d,", literals(w.Keys), kind)
	if p.streams {
		p.linef("    sequence_by=%s,", literal(p.sequence()))
		if w.Deletes != nil {
			p.linef("    apply_as_deletes=%s,", literal(dbsql.Print(w.Deletes)))
		}
	} else if w.Deletes != nil || w.Sequence != "" || w.EffectiveFrom != "" {
		notef(&n.lost, "The contract's sequence, effective time and delete condition. A snapshot's version is the time of the update.")
	}
	if tracked := slices.DeleteFunc(slices.Clone(w.Hashed), func(name string) bool { return slices.Contains(w.Unhashed, name) }); kind == 2 && len(tracked) > 0 {
		p.linef("    track_history_column_list=%s,", literals(tracked))
	} else if kind == 2 && len(w.Unhashed) > 0 {
		p.linef("    track_history_except_column_list=%s,", literals(w.Unhashed))
	}
	p.linef(")")
	switch w.Mode {
	case model.Historical:
		notef(&n.lost, "valid_from, valid_to, is_current, row_hash and changed_columns, for which AUTO CDC has __START_AT and __END_AT. It also places late rows by itself.")
	case model.Snapshot:
		notef(&n.lost, "Soft deletes: AUTO CDC removes an absent key's row, where lakepact sets is_active and deleted_at.")
	case model.HashDiff:
		notef(&n.lost, "row_hash, and any versions that the mode keeps. Every newer row replaces its key's.")
	default:
	}
	return fmt.Sprintf("%s, as SCD type %d", how, kind)
}

// sequence returns the column that orders a key's changes.
func (p *pipeline) sequence() string {
	w, work := p.work.Write, p.work
	candidates := []string{w.Sequence, w.EffectiveFrom}
	if step := work.Prepare.Deduplicate; step != nil && len(step.OrderBy) > 0 && step.OrderBy[0].Desc {
		if column, ok := step.OrderBy[0].X.(*dbsql.Column); ok && len(column.Path) == 1 {
			candidates = append(candidates, column.Path[0])
		}
	}
	for _, name := range append(candidates, work.Watermark...) {
		if name != "" {
			notef(&p.native.checks, "%s must order each key's changes, with no NULL and no tie.", name)
			return dbsql.Ident(name)
		}
	}
	p.open = append(p.open, "AUTO CDC needs a column that orders each key's changes, and the contract names none. Give it as sequence_by.")
	return "COLUMN"
}
