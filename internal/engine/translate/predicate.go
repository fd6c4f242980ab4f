package translate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/lazy"
)

func (s *scope) binary(x *dbsql.BinaryOp) val {
	switch x.Op {
	case "AND", "OR":
		return typed(tBool, shortCircuit(x.Op, s.terms(x)))
	case "||":
		return concat(s.exprs(chain(x)))
	case "=", "<>", "<", "<=", ">", ">=", "<=>":
		return compare(x.Op, s.expr(x.L), s.expr(x.R))
	case "&", "|", "^":
		return bitwise(x.Op, s.expr(x.L), s.expr(x.R))
	case "<<", ">>", ">>>":
		return shift(x.Op, s.expr(x.L), s.expr(x.R))
	case "+", "-":
		if call, ok := x.R.(*dbsql.Call); ok && call.Name.String() == "make_interval" && len(call.Args) <= 7 {
			return s.calendarSum(x.Op, s.expr(x.L), call.Args)
		}
	}
	return arithmetic(x.Op, s.expr(x.L), s.expr(x.R))
}

func (s *scope) terms(x *dbsql.BinaryOp) []string {
	values := s.exprs(chain(x))
	if values[0].Type.IsText() && values[1].Type.IsText() {
		panic(mismatch("BINARY_OP_WRONG_TYPE", "%s needs booleans, and got strings", x.Op))
	}
	return mapped(values, func(v val) string { return logical(x.Op, v).SQL })
}

// mayFail finds SQL that raises an error, or computes what can overflow.
var mayFail = lazy.Regexp(`error\(|` + goFunction + `| (//|[-+*%]) `)

// shortCircuit skips a term that could fail once those before it have settled the result, as in v = 0 OR 1 / v > 2.
func shortCircuit(op string, terms []string) string {
	half, plain := len(terms)/2, "("+strings.Join(terms, " "+op+" ")+")"
	if !slices.ContainsFunc(terms[1:], mayFail().MatchString) {
		return plain
	}
	// In a long run, reading each term twice costs less than a lambda for each halving.
	if longRun := 8; len(terms) > longRun && !isRandom(typed(tBool, plain)) {
		settled := func(term string) string { return fmt.Sprintf("WHEN %s = %t THEN %[2]t ", term, op == "OR") }
		return "CASE " + strings.Join(mapped(terms, settled), "") + "ELSE " + plain + " END"
	}
	return reuse(shortCircuit(op, terms[:half]), terms[half:], func(left string) string {
		return fmt.Sprintf("CASE WHEN %s = %t THEN %[2]t ELSE %[1]s %[3]s %s END", left, op == "OR", op, shortCircuit(op, terms[half:]))
	})
}

// filter translates what picks rows. Its ANDs stay plain, so that DuckDB finds the keys of a join and skips rows early.
func (s *scope) filter(x dbsql.Expr, place, class string) val {
	and, ok := x.(*dbsql.BinaryOp)
	if !ok || and.Op != "AND" {
		return s.scalar(x, place, class)
	}
	terms := mapped(chain(and), func(term dbsql.Expr) string { return logical(and.Op, s.filter(term, place, class)).SQL })
	return typed(tBool, "("+strings.Join(terms, " AND ")+")")
}

// chain returns the operands of a run of one operator, which may span a thousand columns.
func chain(x *dbsql.BinaryOp) []dbsql.Expr {
	var operands []dbsql.Expr
	for {
		operands = append(operands, x.R)
		left, ok := x.L.(*dbsql.BinaryOp)
		if !ok || left.Op != x.Op {
			operands = append(operands, x.L)
			slices.Reverse(operands)
			return operands
		}
		x = left
	}
}

func logical(op string, v val) val {
	if !coercible(v.Type, tBool) {
		panic(mismatch("BINARY_OP_DIFF_TYPES", "%s needs booleans, and got %s", op, typeName(v.Type)))
	}
	return cast(v, tBool)
}

func negated(not bool, v val) val {
	if not {
		return typed(tBool, "(NOT "+v.SQL+")")
	}
	return v
}

func is(v val, not bool, what string) val {
	if what != "NULL" {
		v = logical("IS "+what, v)
	}
	return typed(tBool, "("+v.SQL+" IS "+when(not, "NOT ")+what+")")
}

// comparands casts values to the type in which Spark compares them.
func comparands(op, subclass string, values ...val) []val {
	values = castByPosition(padded(values))
	common, ok := widest(typesOf(values))
	if !ok || op != "IN" && common.IsNested() && !widensInside(values[0].Type, values[1].Type) {
		panic(mismatch(subclass, "%s cannot compare %s", op, describe(values)))
	}
	needOrder(op, common)
	return castAll(values, common)
}

// widensInside reports whether an operator finds a common type for what two nested values hold. One must hold the other.
func widensInside(a, b dbsql.Type) bool {
	if a.IsNested() && b.IsNested() {
		return slices.EqualFunc(a.Children(), b.Children(), func(x, y dbsql.Field) bool { return widensInside(x.Type, y.Type) })
	}
	if a.Kind == dbsql.Void || b.Kind == dbsql.Void || a.Same(b) {
		return true
	}
	if b.Kind == dbsql.Decimal {
		a, b = b, a
	}
	return !promotesString(a, b) && (a.Kind != dbsql.Decimal || b.IsInteger() && widerNumber(a, b).Same(a))
}

// padded gives CHAR columns, and the constants they meet, one length.
func padded(values []val) []val {
	length, isChar := 0, false
	for _, v := range values {
		switch {
		case v.padded > 0:
			length, isChar = max(length, v.padded), true
		case v.literal != nil && v.Type.IsText():
			length = max(length, utf8.RuneCountInString(v.literal.Text))
		case !v.isNull():
			return values
		}
	}
	if !isChar {
		return values
	}
	return mapped(values, func(v val) val {
		return typed(tString, fmt.Sprintf("rpad(%s, %d, ' ')", cast(v, tString).SQL, length))
	})
}

func compare(op string, l, r val) val {
	pair := comparands(op, "BINARY_OP_DIFF_TYPES", l, r)
	switch op {
	case "<=>":
		op = "IS NOT DISTINCT FROM"
	case "<", "<=", ">", ">=":
		return typed(tBool, "("+sortable(op, pair[0])+" "+op+" "+sortable(op, pair[1])+")")
	}
	return typed(tBool, "("+pair[0].SQL+" "+op+" "+pair[1].SQL+")")
}

func between(v, low, high val) val {
	both := func(n []string) string {
		return "(" + compare(">=", v.named(n[0]), low.named(n[1])).SQL + " AND " + compare("<=", v.named(n[0]), high.named(n[2])).SQL + ")"
	}
	if atom().MatchString(v.SQL) {
		return typed(tBool, both([]string{v.SQL, low.SQL, high.SQL}))
	}
	return typed(tBool, let(both, v.SQL, low.SQL, high.SQL))
}

func (s *scope) in(x *dbsql.In) val {
	if x.Query != nil {
		return s.inQuery(x)
	}
	values := comparands("IN", "DATA_DIFF_TYPES", s.exprs(append([]dbsql.Expr{x.X}, x.List...))...)
	if among, ok := s.amongTexts(x, values); ok {
		return negated(x.Not, among)
	}
	return negated(x.Not, typed(tBool, "("+values[0].SQL+" IN ("+commas(sqlOf(values[1:]))+"))"))
}

func (s *scope) inQuery(x *dbsql.In) val {
	left := s.exprs(dbsql.Items(x.X))
	rows := s.relationOf(s.nestedQuery(x.Query), nil, dbsql.TableAlias{})
	if len(left) != len(rows.columns) {
		panic(mismatch("IN_SUBQUERY_LENGTH_MISMATCH", "IN has %d values on its left, and a subquery of %d columns", len(left), len(rows.columns)))
	}
	right := make([]val, len(left))
	for i, c := range rows.columns {
		pair := comparands("IN", "IN_SUBQUERY_DATA_TYPE_MISMATCH", left[i], c.val)
		left[i], right[i] = pair[0], pair[1]
	}
	// Spark runs this as a join, which gives false where the standard has NULL.
	return typed(tBool, "coalesce(("+commas(sqlOf(left))+") "+when(x.Not, "NOT ")+"IN (SELECT "+commas(sqlOf(right))+" FROM "+rows.sql+"), false)")
}

func like(op string, v, pattern val, escape string) val {
	v = coerce(op, v, tString)
	if op == "RLIKE" {
		return regexMatches(v, pattern)
	}
	pattern, escape = coerce(op, pattern, tString), cmp.Or(escape, `\`)
	escaped := pattern.literal == nil || hasEscapes(pattern.literal.Text, escape)
	if pattern.literal == nil {
		quoted := regexp.QuoteMeta(escape)
		form := duck.Quote("(?s)([^" + quoted + "]|" + quoted + "[%_" + quoted + "])*")
		pattern.SQL = fill("CASE WHEN NOT regexp_full_match($1, $2) THEN "+Raise("INVALID_FORMAT", "'the pattern ', $1, ' has a stray escape'")+" ELSE $1 END", pattern.SQL, form)
	}
	if op == "ILIKE" {
		v, pattern = lower(v), lower(pattern)
	}
	return typed(tBool, "("+v.SQL+" LIKE "+pattern.SQL+when(escaped, " ESCAPE "+duck.Quote(escape))+")")
}

// hasEscapes also checks that each escape is followed by something that needs one.
func hasEscapes(pattern, escape string) bool {
	rest := strings.NewReplacer(escape+escape, "", escape+"%", "", escape+"_", "").Replace(pattern)
	if strings.Contains(rest, escape) {
		panic(fail("INVALID_FORMAT.ESC_IN_THE_MIDDLE", "in the pattern %q, %s must be followed by %%, _ or itself", pattern, escape))
	}
	return rest != pattern
}
