package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
)

// Cast is CAST(v AS to).
func Cast(v Value, to dbsql.Type) (_ Value, err error) {
	defer catch(&err)
	return cast(imported(v), plain(to)).exported(), nil
}

// Assign converts v for storing in a column of the type, as Delta does. Struct fields match by name or by position.
// A value that does not fit fails with CAST_OVERFLOW_IN_TABLE_INSERT or DELTA_EXCEED_CHAR_VARCHAR_LIMIT.
// NOT NULL is the caller's to check.
func Assign(v Value, to dbsql.Type, byName bool) (_ Value, err error) {
	defer catch(&err)
	return Value{SQL: caster{store: true, byName: byName}.cast(imported(v), to).exported().SQL, Type: to}, nil
}

// caster is one flavour of conversion.
type caster struct{ try, store, byName bool }

func cast(v val, to dbsql.Type) val { return caster{}.cast(v, to) }

func (c caster) cast(v val, to dbsql.Type) val {
	from := v.Type
	switch {
	case identical(from, to):
		return v
	case from.Kind == dbsql.Void && atom().MatchString(v.SQL):
		return null(to)
	case from.Kind == dbsql.Void:
		// It may be raise_error(…), which has to run. DuckDB drops an argument of coalesce that can only be NULL.
		unreached := when(strings.Contains(v.SQL, "error("), " ELSE error('')")
		return typed(to, "CASE WHEN "+v.SQL+" IS NULL THEN "+null(to).SQL+unreached+" END")
	case to.Kind == dbsql.Char || to.Kind == dbsql.Varchar:
		return fitText(c.cast(v, tString), to)
	case from.Kind == dbsql.Variant:
		return c.fromVariant(v, to)
	case to.Kind == dbsql.Variant:
		return toVariant(v)
	case to.Kind == dbsql.String:
		return typed(to, text(v))
	case from.IsNested() && from.Kind == to.Kind:
		return c.nested(v, to)
	case v.literal != nil && from.IsText() && isCanonical(inUTC(v.literal.Text, to), to):
		return exactly(to, duck.Quote(inUTC(v.literal.Text, to)))
	case v.literal != nil && from.IsText() && to.IsDatetime() && namedDay(v.literal.Text) != "":
		return fromWallClock(namedDay(v.literal.Text), to)
	}
	return c.scalar(v, to)
}

func cannotCast(from, to dbsql.Type) failure {
	subclass := "CAST_WITHOUT_SUGGESTION"
	if from.IsNumeric() && to.Kind == dbsql.Date || from.Kind == dbsql.Date && to.IsNumeric() {
		subclass = "CAST_WITH_FUNC_SUGGESTION"
	}
	return mismatch(subclass, "cannot cast %s to %s", typeName(from), typeName(to))
}

// fitText drops the spaces past the limit, refuses any other excess, and pads a CHAR.
func fitText(v val, to dbsql.Type) val {
	fitted := fmt.Sprintf("left($1, %d)", to.Length)
	if to.Kind == dbsql.Char {
		fitted = fmt.Sprintf("rpad($1, %d, ' ')", to.Length)
	}
	tooLong := raise("DELTA_EXCEED_CHAR_VARCHAR_LIMIT", "a value is too long for "+to.String())
	return typed(to, fill(fmt.Sprintf("CASE WHEN length(rtrim($1, ' ')) > %d THEN %s ELSE %s END", to.Length, tooLong, fitted), v.SQL))
}

func (c caster) nested(v val, to dbsql.Type) val {
	switch to.Kind {
	case dbsql.Array:
		return typed(to, each(v.SQL, func(e string) string { return c.cast(typed(*v.Type.Elem, e), *to.Elem).SQL }))
	case dbsql.Map:
		if c.try && !identical(*v.Type.Key, *to.Key) && !to.Key.IsText() {
			panic(unsupported("try_cast of a map's keys"))
		}
		return typed(to, eachEntry(v, func(key, value val) (val, val) { return c.cast(key, *to.Key), c.cast(value, *to.Elem) }).SQL)
	}
	if len(v.Type.Fields) != len(to.Fields) {
		panic(cannotCast(v.Type, to))
	}
	return typed(to, unlessNull(v.SQL, func(s string) string {
		values := make([]val, len(to.Fields))
		for i, field := range to.Fields {
			at := i
			if c.byName {
				if at = dbsql.FieldIndex(v.Type.Fields, field.Name); at < 0 {
					panic(cannotCast(v.Type, to))
				}
			}
			values[i] = c.cast(fieldOf(typed(v.Type, s), at), field.Type)
		}
		return structOf(namesOf(to.Fields), values).SQL
	}))
}

const outOfRange = "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"

// conversion is a template that gives NULL for a value it cannot convert, and the class of that failure.
// With no class, it cannot fail.
type conversion struct{ template, class string }

func (c caster) scalar(v val, to dbsql.Type) val {
	how := conversionOf(v.Type, to)
	if how.template == "" {
		panic(cannotCast(v.Type, to))
	}
	if how.class == "" || c.try {
		return typed(to, fill(how.template, v.SQL))
	}
	failed := "$1 IS NOT NULL"
	if v.Type.IsFloat() && to.Kind == dbsql.Decimal {
		failed = "isfinite($1)"
	}
	if c.store && v.Type.IsNumeric() && to.IsNumeric() {
		how.class = "CAST_OVERFLOW_IN_TABLE_INSERT"
	}
	message := fmt.Sprintf("'the %s value ''', $1, ''' cannot be cast to %s; try_cast gives NULL instead'", typeName(v.Type), typeName(to))
	tests := " WHEN " + failed + " THEN " + Raise(how.class, message)
	if v.Type.IsText() && to.Kind == dbsql.Decimal {
		tests = " WHEN " + trimmedMatch(decimalForm) + " <> '' THEN " + Raise(outOfRange, message) + tests
	}
	return typed(to, fill("coalesce("+how.template+", CASE"+tests+" END)", v.SQL))
}

func tryAs(sql string, t dbsql.Type) string { return "TRY_" + as(sql, t) }

func conversionOf(from, to dbsql.Type) conversion {
	switch {
	case from.IsText():
		return parsing(to)
	case from.IsNumeric() && to.IsNumeric():
		return numberConversion(from, to)
	case from.IsNumeric() && to.Kind == dbsql.Boolean:
		return conversion{template: "($1 <> 0)"}
	case from.Kind == dbsql.Boolean && to.IsNumeric():
		return conversion{template: as("CAST($1 AS TINYINT)", to)}
	case from.IsDatetime() && to.IsDatetime():
		return conversion{template: fromWallClock(wallClock(typed(from, "$1")), to).SQL}
	case from.IsNumeric() && to.Kind == dbsql.Timestamp:
		return secondsConversion(from)
	case from.Kind == dbsql.Timestamp && to.IsInteger():
		return conversion{tryAs("epoch_us(date_trunc('second', make_timestamp(epoch_us($1)))) // 1000000", to), "CAST_OVERFLOW"}
	case from.Kind == dbsql.Timestamp && to.IsNumeric():
		seconds := numberConversion(tDouble, to)
		return conversion{fill(seconds.template, "(epoch_us($1) / 1e6)"), seconds.class}
	case from.IsInterval() || to.IsInterval():
		return intervalConversion(from, to)
	}
	return conversion{}
}

func secondsConversion(from dbsql.Type) conversion {
	micros := "trunc($1 * 1000000)"
	switch {
	case from.IsInteger():
		micros = "CAST($1 AS HUGEINT) * 1000000"
	case from.IsFloat():
		return conversion{"make_timestamptz(TRY_CAST(trunc(CAST($1 AS DOUBLE) * 1e6) AS BIGINT))", "CAST_INVALID_INPUT"}
	case from.Kind == dbsql.Decimal:
		micros = fmt.Sprintf("trunc(CAST($1 AS DECIMAL(38,%d)) * 1000000)", from.Scale)
	}
	return conversion{template: "make_timestamptz(CAST(" + micros + " AS BIGINT))"}
}

func numberConversion(from, to dbsql.Type) conversion {
	// A double holds 15 digits exactly. Past that, only the way through text rounds once.
	const exactDigits = 15
	switch {
	case to.IsFloat() && from.Kind == dbsql.Decimal && (from.Precision > exactDigits || to.Kind == dbsql.Float):
		return conversion{template: as("CAST($1 AS VARCHAR)", to)}
	case to.Kind == dbsql.Float && from.Kind == dbsql.Double:
		return conversion{template: "coalesce(TRY_CAST($1 AS FLOAT), CAST($1 * CAST('inf' AS DOUBLE) AS FLOAT))"}
	case to.IsFloat():
		return conversion{template: as("$1", to)}
	case to.IsInteger() && from.WidensTo(to):
		return conversion{template: as("$1", to)}
	case to.IsInteger() && from.IsInteger():
		return conversion{tryAs("$1", to), "CAST_OVERFLOW"}
	case to.Kind == dbsql.BigInt && from.IsFloat():
		// Spark compares with the largest BIGINT as a double, which is one more.
		return conversion{"CASE WHEN $1 = pow(2, 63) THEN 9223372036854775807 ELSE " + tryAs("trunc($1)", to) + " END", "CAST_OVERFLOW"}
	case to.IsInteger():
		return conversion{tryAs("trunc($1)", to), "CAST_OVERFLOW"}
	case from.IsFloat():
		// Spark rounds the shortest digits that name the double, and not its binary value.
		return conversion{tryAs(withoutExponent("CAST(CAST($1 AS DOUBLE) AS VARCHAR)"), to), outOfRange}
	}
	from = asDecimal(from)
	spare := cmp.Compare(to.Precision-to.Scale, from.Precision-from.Scale)
	if spare > 0 || spare == 0 && to.Scale >= from.Scale {
		return conversion{template: as("$1", to)}
	}
	return conversion{tryAs("$1", to), outOfRange}
}

// castByPosition serves comparisons, in which Spark pairs the fields of structs whatever their names.
func castByPosition(values []val) []val {
	first := values[0].Type
	return mapped(values, func(v val) val {
		if first.IsNested() && renamed(v.Type, first).Same(first) {
			return cast(v, first)
		}
		return v
	})
}

// renamed returns t with the field names of like, where their shapes agree.
func renamed(t, like dbsql.Type) dbsql.Type {
	children, models := slices.Clone(t.Children()), like.Children()
	if t.Kind != like.Kind || len(children) != len(models) {
		return t
	}
	for i, model := range models {
		children[i] = dbsql.Field{Name: model.Name, Type: renamed(children[i].Type, model.Type)}
	}
	return t.WithChildren(children)
}
