package audit

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/model"
)

// Result is what the rules found in a batch.
type Result struct {
	Rows, Rejected int64
	Verdicts       []Verdict
	onFail         string
	// withNull counts, for each rule about a key, the rows that lack part of it.
	withNull map[*rule]int64
}

// Scan judges the staged rows in one pass. Only a key that repeats costs another, which finds an example.
func (a *Audit) Scan(ctx context.Context, q engine.Querier, staged dbsql.Relation) (*Result, error) {
	figures := []dbsql.Expr{dbsql.CountAll(), dbsql.Fn("count_if", dbsql.Or(a.Rejected(), dbsql.Bool(false)))}
	for _, r := range a.rules {
		figures = append(figures, a.figure(r))
	}
	var keys []*rule
	for _, r := range a.rules {
		if key, ok := r.Check.(model.UniqueKey); ok && r.absent == "" {
			values, nulls := keyParts(key)
			keys, figures = append(keys, r), append(figures, dbsql.Fn("count_if", dbsql.Or(nulls...)), dbsql.CountDistinct(values...))
		}
	}
	for i, figure := range figures {
		figures[i] = dbsql.As(figure, fmt.Sprint("lakepact_", i))
	}
	row, err := engine.FetchRow(ctx, q, dbsql.SelectFrom(staged, nil, figures...))
	if err != nil {
		return nil, err
	}
	counts := make([]int64, len(row))
	for i, value := range row {
		if counts[i], err = value.Int64(); err != nil {
			return nil, fmt.Errorf("reading a count: %w", err)
		}
	}
	result := &Result{Rows: counts[0], Rejected: counts[1], onFail: a.onFail, withNull: map[*rule]int64{}}
	for i, r := range keys {
		own := counts[2+len(a.rules)+2*i:]
		result.withNull[r] = own[0]
		counts[2+slices.Index(a.rules, r)] -= own[1]
	}
	for i, r := range a.rules {
		verdict := a.judge(r, counts[i+2], result.Rows)
		if key, ok := r.Check.(model.UniqueKey); ok && verdict.Status == Failed {
			if verdict.Count, verdict.Message, err = a.repeats(ctx, q, staged, key); err != nil {
				return nil, err
			}
		}
		result.Verdicts = append(result.Verdicts, verdict)
	}
	return result, nil
}

// FoundKey reports whether Scan has shown that no two accepted rows agree in these columns, and that no row has a NULL in them.
func (a *Audit) FoundKey(found *Result, columns []string) (unique, filled bool) {
	for i, r := range a.rules {
		if key, ok := r.Check.(model.UniqueKey); ok && slices.Equal(key.Columns, columns) && found.Verdicts[i].Status == Passed {
			return true, found.withNull[r] == 0
		}
	}
	return false, false
}

// figure counts the rows at fault. For a key, Scan takes off the distinct keys that have no NULL.
func (a *Audit) figure(r *rule) dbsql.Expr {
	key, isKey := r.Check.(model.UniqueKey)
	switch {
	case r.flag != "":
		return dbsql.Fn("count_if", dbsql.Col(r.flag))
	case !isKey || r.absent != "":
		return dbsql.Integer(0)
	}
	// count(DISTINCT …) passes over NULL, so a key with one is told apart by its text and by where its NULLs are.
	values, nulls := keyParts(key)
	incomplete := dbsql.And(dbsql.Or(nulls...), a.keyed(key))
	partial := dbsql.Fn("least", dbsql.Fn("count_if", incomplete), dbsql.Integer(1))
	if len(values) > 1 {
		spelled := []dbsql.Expr{dbsql.If(incomplete, dbsql.Bool(true), nil)}
		for i, value := range values {
			// Spelling out the other rows too would be most of the scan's work.
			spelled = append(spelled, nulls[i], dbsql.If(incomplete, dbsql.Fn("coalesce", asText(value), dbsql.Text("")), nil))
		}
		partial = dbsql.Fn("count", spelled...)
		partial.Distinct = true
	}
	return dbsql.Op(dbsql.Fn("count_if", a.keyed(key)), "-", partial)
}

func keyParts(key model.UniqueKey) (values, nulls []dbsql.Expr) {
	for _, column := range key.Columns {
		values, nulls = append(values, dbsql.Col(column)), append(nulls, dbsql.IsNull(dbsql.Col(column)))
	}
	return values, nulls
}

func asText(x dbsql.Expr) dbsql.Expr { return dbsql.CastTo(x, dbsql.Of(dbsql.String)) }

// keyed leaves out the rejected rows that lack part of their key: they are nobody's repeats.
func (a *Audit) keyed(key model.UniqueKey) dbsql.Expr {
	if a.Rejected() == nil {
		return dbsql.Bool(true)
	}
	_, nulls := keyParts(key)
	return dbsql.Not(dbsql.And(dbsql.Or(nulls...), a.Rejected()))
}

func (a *Audit) repeats(ctx context.Context, q engine.Querier, staged dbsql.Relation, key model.UniqueKey) (int64, string, error) {
	values, _ := keyParts(key)
	example := []dbsql.Expr{dbsql.Text(", ")}
	for i, column := range key.Columns {
		shown := dbsql.Fn("coalesce", asText(values[i]), dbsql.Text("NULL"))
		if a.hidden(column) {
			shown.Args = []dbsql.Expr{dbsql.Text("hidden")}
		}
		example = append(example, dbsql.Fn("concat", dbsql.Text(column+" = "), shown))
	}
	repeated := &dbsql.Select{Items: values, From: staged, Where: a.keyed(key), GroupBy: values, Having: dbsql.Op(dbsql.CountAll(), ">", dbsql.Integer(1))}
	from := &dbsql.Derived{Query: &dbsql.Query{Body: repeated}, As: dbsql.TableAlias{Name: "lakepact_keys"}}
	row, err := engine.FetchRow(ctx, q, dbsql.SelectFrom(from, nil, dbsql.CountAll(), dbsql.Fn("min", dbsql.Fn("concat_ws", example...))))
	if err != nil {
		return 0, "", err
	}
	keys, err := row[0].Int64()
	if keys == 1 {
		return keys, fmt.Sprintf("the batch has several rows for the key (%s)", row[1].Text), err
	}
	return keys, fmt.Sprintf("the batch has several rows for %d keys, such as (%s)", keys, row[1].Text), err
}

func (a *Audit) judge(r *rule, count, rows int64) Verdict {
	v := Verdict{Name: r.Name, Reaction: r.Reaction, Status: Passed, Pos: r.Pos}
	if r.absent != "" {
		return notRun(v, r.absent)
	}
	message := fmt.Sprintf("%s (%d of %d rows)", strings.TrimSuffix(r.demand(), "."), count, rows)
	switch c := r.Check.(type) {
	case model.Unenforceable:
		v.Status, v.Message = NotRun, c.Reason
	case model.HasColumns:
		missing := slices.DeleteFunc(slices.Clone(c.Columns), func(name string) bool { return dbsql.FieldIndex(a.columns, name) >= 0 })
		count, message = int64(len(missing)), "the batch has no column "+strings.Join(missing, ", ")
	case model.RowCount:
		least, _ := strconv.ParseInt(c.Bound.Limit, 10, 64) // The reader gives a lower bound, as a whole number.
		count, message = least-rows, fmt.Sprintf("the batch must have at least %d rows, and has %d", least, rows)
	case model.NullShare:
		message = fmt.Sprintf("%s is NULL in %d of %d rows, and the share may be %s at most", c.Column, count, rows, c.Max)
		if most, ok := new(big.Rat).SetString(c.Max); ok && big.NewRat(count, max(rows, 1)).Cmp(most) <= 0 {
			count = 0
		}
	}
	if count > 0 {
		v.Status, v.Count, v.Message = Failed, count, message
	}
	return v
}

func notRun(v Verdict, column string) Verdict {
	v.Status, v.Message = NotRun, "the batch has no column "+column
	return v
}

func (r *Result) first(reaction model.Reaction) *Verdict {
	if i := slices.IndexFunc(r.Verdicts, func(v Verdict) bool { return v.Status == Failed && v.Reaction == reaction }); i >= 0 {
		return &r.Verdicts[i]
	}
	return nil
}

// Stop says why the batch must not be written, or is nil.
func (r *Result) Stop() error {
	if v := r.first(model.Abort); v != nil {
		return broken(v).Fixf("correct the source, or the rule")
	}
	if v := r.first(model.Quarantine); v != nil && r.onFail != "quarantine" && r.onFail != "warn" {
		return broken(v).Fixf("correct the rows, which are in the quarantine, or load the others with on_quality_fail: quarantine")
	}
	return nil
}

func broken(v *Verdict) *diag.Diagnostic {
	return diag.Errorf(v.Pos, "audit-failed", "the rule %s is broken, so nothing is written: %s", v.Name, v.Message)
}

// Status is the run's quality_status.
func (r *Result) Status() string {
	switch {
	case r == nil:
		return "SKIPPED"
	case len(r.Verdicts) == 0:
		return "NOT_CONFIGURED"
	case r.Stop() != nil, r.Rejected > 0 && r.onFail == "warn":
		return "FAILED"
	case r.Rejected > 0:
		return "QUARANTINED"
	case slices.ContainsFunc(r.Verdicts, func(v Verdict) bool { return v.Status != Passed }):
		return "WARNED"
	default:
		return "PASSED"
	}
}
