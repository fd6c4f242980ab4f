package ingestion

import (
	"path/filepath"
	"time"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/format/terms"
	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/yamldoc"
)

// reader reads one contract.
type reader struct {
	values
	library *library
	file    *File
	// project is nil for a contract outside any.
	project *project

	// doc is the contract with its connection, siblings and defaults. parts lists the files they came from.
	doc   *yamldoc.Node
	parts []string
	// lookalikes are the files beside it that are named like its siblings.
	lookalikes []lookalike
	// defaults are the project's, as they apply to this file.
	defaults *yamldoc.Node
	layer    string
	// written is the table as the contract names it, and target after its catalog is renamed.
	written, target dbsql.Name

	kind string
	load model.Ingestion
	// refusals are the reasons why a valid contract cannot run.
	refusals diag.List
	contract *model.Contract
	outlined *Outline
}

func (r *reader) lower() {
	if r.diags.HasErrors() {
		return
	}
	r.load.Source = r.lowerSource(r.doc.Get("source"))
	r.load.Prepare = r.lowerPreparation()
	r.load.Watermark = r.split(r.doc.Get("watermark_columns"), ",")
	r.load.Windows = r.lowerWindows()
	r.lowerWrite()
	r.lowerAudit()
	r.lowerTable()
	r.lowerRun()
	r.lowerEvidence()
	r.noteReviews()
	r.outlined = r.outline()
	if len(r.refusals) == 0 {
		r.noteUnread(r.doc)
	}
	r.contract = r.newContract()
}

func (r *reader) lowerRun() {
	load, doc := &r.load, r.doc
	load.ShapePolicy = model.ShapePolicy(r.textOr(doc.Get("schema_policy"), string(model.ShapePermissive)))
	load.Idempotency = model.Idempotency{Key: r.text(doc.Get("idempotency_key")), Policy: r.textOr(doc.Get("idempotency_policy"), "always_run")}
	if load.Idempotency.Key == "" && load.Idempotency.Policy != "always_run" {
		r.diags.Warnf(r.at("idempotency_policy"), "no-effect", "idempotency_policy has no effect without a key, so every run loads").Fixf("add idempotency_key")
	}
	load.Attempts = int(r.whole(doc.Get("retry_attempts"), 1))
	load.Backoff = r.seconds(doc.Get("retry_backoff_seconds"), time.Second)
	load.DryRun = r.flag(doc.Get("dry_run"))
	load.Lock = r.flag(r.extension("lock_enabled"))
	if load.ShapePolicy != model.ShapeStrict {
		load.Widen = r.flag(r.extension("allow_type_widening"))
	}
	if load.Optimize = r.flag(r.extension("optimize_after_write")); load.Optimize {
		load.ZOrder = r.split(r.extension("zorder_columns"), ",")
	}
}

func (r *reader) newContract() *model.Contract {
	contract := &model.Contract{ID: r.target.String(), File: r.file.Path, Dir: fspath.Absolute(filepath.Dir(r.file.Path))}
	contract.Datasets = []*model.Dataset{{
		ID: r.target.Object, Pos: r.at("target"), Contract: contract, About: r.about(), Rules: r.tableRules(),
		Location: model.Location{Place: model.InCatalog, Platform: databricks, Table: r.target},
	}}
	var work model.Work = &r.load
	if len(r.refusals) > 0 {
		why := *r.refusals[0]
		why.Severity = diag.Error
		work = &model.Refused{Why: &why, Terms: terms.Of(r.doc, "", nil)}
	}
	for _, id := range r.buildIDs() {
		contract.Builds = append(contract.Builds, &model.Build{ID: id, Pos: r.doc.Pos, Contract: contract, Outputs: contract.Datasets, Work: work})
	}
	return contract
}

// buildIDs names the steps that run the contract or, where there are none, the file.
func (r *reader) buildIDs() (ids []string) {
	for _, s := range r.project.stepsOf(r.file.Path) {
		ids = append(ids, s.name)
	}
	if ids == nil {
		return []string{filepath.Base(stem(r.file.Path, "ingestion"))}
	}
	return ids
}

func (r *reader) finish() {
	f := r.file
	if !f.Skipped {
		f.Plan = r.plan()
	}
	if f.Diags = r.diags.Sorted(); !f.Diags.HasErrors() {
		f.Contract = r.contract
	}
}

// refuse records that the contract is valid, but asks for what lakepact cannot do.
func (r *reader) refuse(pos diag.Pos, code, format string, args ...any) *diag.Diagnostic {
	d := r.diags.Warnf(pos, code, format, args...)
	r.refusals = append(r.refusals, d)
	return d
}

// at returns where a key of the contract is written or, if it is absent, the nearest one above it.
func (r *reader) at(keys ...string) diag.Pos {
	n, pos := r.doc, r.doc.Pos
	for _, key := range keys {
		entry := n.Entry(key)
		if entry == nil {
			break
		}
		n, pos = entry.Value, entry.KeyPos
	}
	return pos
}

func (r *reader) extension(keys ...string) *yamldoc.Node {
	return r.doc.Get("extensions", databricks).Get(keys...)
}
