package ingest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/lazy"
	"github.com/lakepact/lakepact/internal/model"
)

// A misfit is a value that a cast would refuse, or change without a word. The statement that meets one raises an error
// in this form, so that the check costs no statement of its own.
const misfitForm = "lakepact_misfit<%s|%s|"

var misfitRaised = lazy.Regexp(`(?s)lakepact_misfit<([^|]*)\|(.*?)\|(.*)>`)

// unless casts x, and fails where that gives no value, or where changes is true. That may be nil.
func (c converter) unless(changes, x dbsql.Expr, to dbsql.Type) dbsql.Expr {
	value := dbsql.TryCastTo(x, to)
	if changes != nil {
		value = dbsql.If(changes, dbsql.CastTo(dbsql.Null(), to), value)
	}
	const shown = 60
	message := dbsql.Fn("concat", dbsql.Text(fmt.Sprintf(misfitForm, to, c.column)), dbsql.Fn("left", dbsql.AsText(x), dbsql.Integer(shown)), dbsql.Text(">"))
	return dbsql.Fn("coalesce", value, dbsql.If(dbsql.IsNotNull(x), dbsql.CastTo(dbsql.Fn("raise_error", message), to), nil))
}

func holds(x dbsql.Expr, pattern string) dbsql.Expr {
	return &dbsql.Like{Op: "RLIKE", X: x, Pattern: dbsql.Text(pattern)}
}

// textChanges is true where a cast of text would drop a part of it, or make one up.
func textChanges(x dbsql.Expr, to dbsql.Type) dbsql.Expr {
	const day, utc = `\A\s*\d{4}-\d\d?-\d\d?`, `Z|UTC|GMT|[+-]00:?(00)?`
	switch {
	case to.Kind == dbsql.Date:
		return dbsql.Not(holds(x, day+`([ T][0:.]+ ?(`+utc+`|[+-][\d:]+)?)?\s*\z`))
	case to.Kind == dbsql.Timestamp:
		return dbsql.Not(holds(x, day))
	case to.Kind == dbsql.TimestampNTZ:
		return dbsql.Not(holds(x, day+`([ T][\d:.]+ ?(`+utc+`)?)?\s*\z`))
	case to.Kind == dbsql.Decimal:
		// A number with an exponent is a printed double.
		return dbsql.If(holds(x, `[eE]`), differsAs(dbsql.Of(dbsql.Double), x, to), holds(x, fmt.Sprintf(`\.\d{%d}\d*[1-9]`, to.Scale)))
	case to.IsFloat():
		// Java reads 12D and 0x1p3. A whole number may be an identifier, and must keep each digit.
		return dbsql.Or(holds(x, `[\d.][dDfFxX]`), dbsql.If(holds(x, `[eE]|\d{8}`), dbsql.Or(leavesRange(x, to), differsAs(dbsql.Of(dbsql.BigInt), x, to)), nil))
	default:
		return nil
	}
}

// numberChanges is true where a cast of a number would round it. A float may round a fraction.
func numberChanges(x dbsql.Expr, from, to dbsql.Type) dbsql.Expr {
	switch {
	case from.IsInteger() && to.IsInteger(), !from.IsInteger() && to.Kind == dbsql.Double:
		return nil
	case !from.IsInteger() && to.Kind == dbsql.Float:
		return leavesRange(x, to)
	default:
		return dbsql.Not(dbsql.Op(dbsql.TryCastTo(dbsql.TryCastTo(x, to), from), "<=>", x))
	}
}

// differsAs compares x with its cast, both as a third type.
func differsAs(third dbsql.Type, x dbsql.Expr, to dbsql.Type) dbsql.Expr {
	return dbsql.Op(dbsql.TryCastTo(dbsql.TryCastTo(x, to), third), "<>", dbsql.TryCastTo(x, third))
}

// leavesRange is true where a number would become infinite or zero as a float.
func leavesRange(x dbsql.Expr, to dbsql.Type) dbsql.Expr {
	size := dbsql.Fn("abs", dbsql.TryCastTo(x, to))
	infinity := dbsql.CastTo(dbsql.Text("Infinity"), to)
	return dbsql.If(dbsql.Or(dbsql.Op(size, "=", infinity), dbsql.Op(size, "=", dbsql.Integer(0))), holds(dbsql.AsText(x), `\A[^eE]*[1-9]`), nil)
}

// castColumn is a cast that the contract asks for, and which may round. It only keeps a spreadsheet's number of a day,
// such as 45323, from being taken for a year.
func castColumn(column dbsql.Field, to dbsql.Type) dbsql.Expr {
	x, c := dbsql.Col(column.Name), converter{column: column.Name}
	switch {
	case column.Type.IsText() && to.IsDatetime():
		return c.unless(holds(x, `\A\s*\d{5}`), x, to)
	case column.Type.IsText() && (to.IsNumeric() || to.Kind == dbsql.Boolean):
		return c.unless(nil, x, to)
	default:
		return dbsql.CastTo(x, to)
	}
}

// checkStarts tries the cast by which a history reads the starts of its versions from text.
func (r *run) checkStarts(ctx context.Context) error {
	at := dbsql.FieldIndex(r.columns, r.Write.EffectiveFrom)
	if r.Write.Mode != model.Historical || at < 0 || !r.columns[at].Type.IsText() {
		return nil
	}
	_, err := engine.Fetch(ctx, r.engine, dbsql.SelectFrom(r.staged(r.accepted()), nil, dbsql.Fn("max", castColumn(r.columns[at], dbsql.Of(dbsql.Timestamp)))))
	return r.explainMisfit(err)
}

// explainMisfit words the error of a statement that has met a misfit. Like any other, it shows no hidden value.
func (r *run) explainMisfit(err error) error {
	hidden := r.hiddenColumns()
	var parts []string
	if raised, ok := errors.AsType[*engine.Error](err); ok && engine.ClassOf(err) == "USER_RAISED_EXCEPTION" {
		parts = misfitRaised().FindStringSubmatch(raised.Message)
	}
	if parts == nil {
		return hidden.Redact(err)
	}
	to, column, value := parts[1], parts[2], fmt.Sprintf("%q", parts[3])
	if len(hidden) > 0 {
		value = "a value" // The column may be derived from a hidden one.
	}
	if path := r.record["source_path"]; path != "" {
		column += " of " + path
	}
	fix := "correct the source, or convert the value in transform.derive"
	if strings.HasPrefix(to, "date") || strings.HasPrefix(to, "timestamp") {
		fix += ", as to_date(x, 'dd/MM/yyyy') does"
	}
	return r.errorf("value-malformed", "the column %s holds %s, which is no %s or would change as one, so nothing is written", column, value, to).Fixf("%s", fix)
}
