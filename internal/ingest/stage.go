package ingest

import (
	"context"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/govern"
	"github.com/lakepact/lakepact/internal/ingest/audit"
	"github.com/lakepact/lakepact/internal/ingest/evidence"
	"github.com/lakepact/lakepact/internal/ingest/prepare"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/plan"
)

// prepareWorkSchema makes sure that batches can be staged in private, and drops those that dead runs left.
func (l *load) prepareWorkSchema(ctx context.Context) error {
	name := plan.WorkSchema(l.table.Catalog)
	objects, err := l.catalog.around(ctx, model.KeyOf(dbsql.Schema, name))
	if err != nil {
		return err
	}
	schema := objects.Get(dbsql.Schema, name)
	if schema == nil {
		return l.catalog.once(ctx, dbsql.Print(l.createWorkSchema()))
	}
	if readers := govern.Readers(schema); len(readers) > 0 {
		return l.errorf("work-schema-open", "%s can read %s, where the rows would be staged before their audit", readers[0], name).Fixf("revoke that first")
	}
	for _, o := range objects {
		needed := l.dry() || l.interrupted != nil && l.interrupted.Stage == o.Name
		if o.Kind == dbsql.Table && strings.HasPrefix(o.Name.Object, stagePrefix(l.table)) && !needed {
			l.drop(ctx, o.Name)
		}
	}
	return nil
}

func (l *load) createWorkSchema() dbsql.Statement {
	return &dbsql.CreateContainer{Kind: dbsql.Schema, Name: plan.WorkSchema(l.table.Catalog), IfNotExists: true, Comment: plan.WorkSchemaComment}
}

func (l *load) drop(ctx context.Context, stage dbsql.Name) {
	l.tidy(ctx, "the staged copy "+stage.String(), func(ctx context.Context) error {
		return engine.Exec(ctx, l.engine, &dbsql.Drop{Kind: dbsql.Table, Name: stage, IfExists: true})
	})
}

func (r *run) dropStage(ctx context.Context) {
	if r.stage.Object != "" && r.intent == nil {
		r.drop(ctx, r.stage)
	}
}

func (l *load) describe(ctx context.Context, query *dbsql.Query) ([]dbsql.Field, error) {
	empty := dbsql.SelectFrom(dbsql.FromQuery(query, "lakepact_described"), nil, &dbsql.Star{})
	empty.Limit = dbsql.Integer(0)
	result, err := engine.Fetch(ctx, l.engine, empty)
	if err != nil {
		return nil, err
	}
	return result.Columns, nil
}

// stageRows reads the source, for the only time.
func (r *run) stageRows(ctx context.Context) error {
	query, columns, err := prepare.Query(ctx, r.batch.Rows, r.Prepare, prepare.Load{Narrow: r.narrow, Cast: castColumn, Typed: r.typed, Required: r.required()}, r.describe)
	if err != nil {
		return err
	}
	fitted, err := r.fit(columns)
	if err != nil {
		return err
	}
	r.warnOfTextOrder()
	if r.rules, err = audit.New(r.Audit, r.columns, r.hiddenColumns().Has); err != nil {
		return err
	}
	rows, items := dbsql.FromQuery(dbsql.SelectFrom(dbsql.FromQuery(query, "lakepact_prepared"), nil, fitted...), "lakepact_batch"), refsTo(r.columns)
	for _, flag := range r.rules.Flags() {
		items = append(items, flag.Item)
	}
	create := &dbsql.CreateTable{As: dbsql.SelectFrom(rows, nil, items...)}
	if slices.ContainsFunc(r.columns, needsMapping) {
		create.Properties = map[string]string{model.ColumnMappingProperty: "name"}
	}
	if create.RowFilter, err = r.stageFilter(ctx); err != nil {
		return err
	}
	r.stage = plan.WorkSchema(r.table.Catalog)
	r.stage.Object = stagePrefix(r.table) + strings.ReplaceAll(r.ID, "-", "")
	create.Name = r.stage
	if err := engine.Exec(ctx, r.engine, create); err != nil {
		return r.blameRule(ctx, rows, err)
	}
	r.explain(ctx, query)
	if r.last {
		return r.releaseSource()
	}
	return nil
}

// required lists the columns in which a NULL keeps a row out of the table.
func (r *run) required() (columns []string) {
	for _, rule := range r.Audit.Rules {
		if check, ok := rule.Check.(model.Required); ok && len(check.Column) == 1 && rule.Reaction != model.Warn {
			columns = append(columns, check.Column[0])
		}
	}
	return columns
}

func needsMapping(field dbsql.Field) bool {
	return dbsql.NeedsColumnMapping(field.Name) || slices.ContainsFunc(field.Type.Children(), needsMapping)
}

// blameRule finds the rule, if any, for whose sake the engine refused to stage the rows.
func (r *run) blameRule(ctx context.Context, rows dbsql.Relation, err error) error {
	if engine.ClassOf(err) == "" {
		return err
	}
	for _, flag := range r.rules.Flags() {
		if _, refused := r.describe(ctx, dbsql.SelectFrom(rows, nil, flag.Item)); engine.ClassOf(refused) != "" {
			return audit.CannotRun(flag.Rule, refused)
		}
	}
	return r.explainMisfit(err)
}

func (r *run) explain(ctx context.Context, query *dbsql.Query) {
	format := strings.ToUpper(r.Evidence.Explain)
	if format == "" {
		return
	}
	if !slices.Contains([]string{"EXTENDED", "CODEGEN", "COST", "FORMATTED"}, format) {
		format = ""
	}
	found, err := engine.FetchSQL(ctx, r.engine, "EXPLAIN "+format+" "+dbsql.Print(query))
	if err != nil || len(found.Rows) == 0 {
		r.warnf("explain-unrecorded", "the %s engine gave no query plan, so none is recorded", r.opts.EngineName)
		return
	}
	r.details.Add(evidence.Explain, evidence.Row{
		"source_table": r.record["source_table"], "mode": string(r.Write.Mode), "explain_format": r.Evidence.Explain, "plan_text": found.Rows[0][0].Text,
	})
}
