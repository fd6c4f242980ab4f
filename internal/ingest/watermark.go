package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/ingest/source"
	"github.com/lakepact/lakepact/internal/model"
)

// watermark is the largest tuple loaded, in the order of the contract's columns. It is empty before the first load.
type watermark []source.Watermark

// storedValue is one column of a watermark, in ContractForge's JSON.
type storedValue struct {
	Type  string  `json:"type"`
	Value *string `json:"value"`
}

func (w watermark) String() string {
	if len(w) == 0 {
		return ""
	}
	values := map[string]storedValue{}
	for _, part := range w {
		values[part.Column] = storedValue{part.Type.String(), &part.Value}
	}
	return asJSON(values)
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // Only maps, lists and scalars are given.
	return string(text)
}

func (l *load) readWatermark(ctx context.Context, filled bool) (err error) {
	if len(l.Watermark) == 0 {
		return nil
	}
	if slices.ContainsFunc(l.others(), func(other *model.Ingestion) bool { return len(other.Watermark) > 0 }) {
		l.warnf("watermark-shared", "%s has one watermark for all its steps, so each passes over the rows below another's", l.table).Fixf("give each source a table of its own")
	}
	if l.mark, err = l.storedWatermark(); err != nil || l.mark != nil || l.Write.Mode != model.Append {
		return err
	}
	l.begun = filled && l.memory.WatermarkColumns != ""
	columns := model.Fields(l.live.Columns)
	if l.memory.WatermarkColumns != "" && !slices.ContainsFunc(l.Watermark, func(name string) bool { return dbsql.FieldIndex(columns, name) < 0 }) {
		// ContractForge erases the value when a run fails. The table still knows it.
		l.mark, err = l.highest(ctx, dbsql.From(l.table), nil, columns)
		return err
	}
	if filled {
		l.warnf("watermark-absent", "%s holds rows and has no watermark yet, so all of the source is appended to them", l.table)
	}
	return nil
}

func (l *load) storedWatermark() (mark watermark, err error) {
	if l.memory.Watermark == "" {
		return nil, nil
	}
	unfit := l.errorf("watermark-differs", "the stored watermark of %s is on %s, and cannot be read as one on %s", l.table, l.memory.WatermarkColumns, strings.Join(l.Watermark, ", ")).
		Fixf("put watermark_columns back, or start again with --full-refresh")
	var values map[string]storedValue
	if json.Unmarshal([]byte(l.memory.Watermark), &values) != nil || len(values) > 0 && len(values) != len(l.Watermark) {
		return nil, unfit
	}
	for _, column := range l.Watermark {
		for name, stored := range values {
			if !strings.EqualFold(name, column) {
				continue
			}
			if stored.Value == nil {
				return nil, nil
			}
			if t, err := dbsql.ParseType(stored.Type); err == nil {
				mark = append(mark, source.Watermark{Column: column, Type: t, Value: *stored.Value})
			}
		}
	}
	if len(mark) != len(values) {
		return nil, unfit
	}
	return mark, nil
}

// above is true for a row beyond the watermark. It is nil where there is none.
func (w watermark) above(valueOf func(column string) dbsql.Expr) dbsql.Expr {
	if len(w) == 0 {
		return nil
	}
	column, value := valueOf(w[0].Column), dbsql.CastTo(dbsql.Text(w[0].Value), w[0].Type)
	if len(w) == 1 {
		return dbsql.Op(column, ">", value)
	}
	return dbsql.Or(dbsql.Op(column, ">", value), dbsql.And(dbsql.Op(column, "=", value), w[1:].above(valueOf)))
}

// whole is true for a row that has a value in each of the watermark's columns.
func (l *load) whole() (condition dbsql.Expr) {
	for _, name := range l.Watermark {
		condition = dbsql.And(condition, dbsql.IsNotNull(dbsql.Col(name)))
	}
	return condition
}

// highest returns the largest whole tuple among some rows, or nil.
func (l *load) highest(ctx context.Context, rows dbsql.Relation, where dbsql.Expr, columns []dbsql.Field) (mark watermark, err error) {
	selected := &dbsql.Select{From: rows, Where: dbsql.And(where, l.whole())}
	query := &dbsql.Query{Body: selected, Limit: dbsql.Integer(1)}
	for i, name := range l.Watermark {
		// A warehouse may cut a timestamp's cell to milliseconds, and the last row would then be new for ever.
		selected.Items = append(selected.Items, dbsql.As(dbsql.AsText(dbsql.Col(name)), fmt.Sprint("lakepact_", i)))
		query.OrderBy = append(query.OrderBy, dbsql.SortKey{X: dbsql.Col(name), Desc: true})
	}
	found, err := engine.Fetch(ctx, l.engine, query)
	if err != nil || len(found.Rows) == 0 {
		return nil, err
	}
	for i, name := range l.Watermark {
		mark = append(mark, source.Watermark{Column: name, Type: columns[dbsql.FieldIndex(columns, name)].Type, Value: found.Rows[0][i].Text})
	}
	return mark, nil
}

// narrow is the condition of the watermark and the window.
func (r *run) narrow(columns []dbsql.Field) (dbsql.Expr, error) {
	needed := slices.Clone(r.Watermark)
	if r.window != nil {
		needed = append(needed, r.Windows.Column)
	}
	for i, name := range needed {
		at := dbsql.FieldIndex(columns, name)
		switch {
		case at < 0:
			return nil, r.errorf("column-missing", "the watermark or the window needs the column %s, which the rows do not have", name).Suggest(name, dbsql.FieldNames(columns))
		case i >= len(r.Watermark):
		case columns[at].Type.IsNested() || columns[at].Type.Kind == dbsql.Binary || columns[at].Type.Kind == dbsql.Variant:
			return nil, r.errorf("watermark-type", "the watermark's column %s is %s", name, columns[at].Type).Fixf("use a number, a time or text")
		}
	}
	// No watermark covers a row with a NULL, so it would be new on every run.
	var whole dbsql.Expr
	if r.mark != nil || r.begun {
		whole = r.whole()
	}
	valueOf := func(name string) dbsql.Expr {
		return cmp.Or(r.typed(columns[dbsql.FieldIndex(columns, name)]), dbsql.Col(name))
	}
	return dbsql.And(whole, r.mark.above(valueOf), r.inWindow()), nil
}

// checkWatermarkIsOpen refuses to store a value that no record may show. A row filter hides no single column.
func (l *load) checkWatermarkIsOpen() error {
	hidden := (&run{load: l}).hiddenColumns()
	if i := slices.IndexFunc(l.Watermark, hidden.Has); i >= 0 {
		return l.errorf("watermark-masked", "the watermark's column %s is masked or sensitive, and the evidence would show its value", l.Watermark[i]).Fixf("use another column")
	}
	return nil
}
