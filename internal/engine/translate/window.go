package translate

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
)

var (
	skipsNulls = []string{"first", "first_value", "last", "last_value", "any_value", "lag", "lead", "nth_value"}
	takesOrder = []string{"listagg", "string_agg", "percentile_cont", "percentile_disc", "mode"}
)

// overRows translates a call of an aggregate or a window function.
func (c *call) overRows(fn overload) val {
	x := c.node
	c.checkClauses(fn.role)
	if x.Over == nil {
		// Inside an aggregate, a column beats an alias of its name.
		prefer := c.preferAlias
		c.preferAlias, c.aggregating = nil, true
		defer func() { c.preferAlias, c.aggregating = prefer, false }()
	}
	it := c.track(func() val {
		if _, ok := firstArg(x).(*dbsql.Star); !ok || c.name != "count" || x.Distinct {
			c.args = c.arguments(x.Args, c.name == "count")
		}
		if x.Filter != nil {
			c.filter = condition(c.expr(x.Filter)).SQL
		}
		if c.pivotCell != "" {
			c.filter += when(c.filter != "", " AND ") + c.pivotCell
		}
		if x.Over != nil {
			c.over = " OVER (" + c.window(fn.role) + ")"
		}
		return val{Value: fn.build(c).Value}
	})
	switch {
	case it.overall:
		panic(unsupported("a window function inside %s", c.name))
	case it.lateral:
		panic(fail("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC", "%s cannot read an alias of its own select list", c.name))
	case it.outward:
		panic(fail("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.CORRELATED_REFERENCE", "%s cannot read a column of an enclosing query", c.name))
	case x.Over != nil:
		it.overall = true
	case slices.ContainsFunc(c.args, isRandom):
		panic(fail("AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION", "%s cannot hold a random value; compute that in a subquery", c.name))
	case it.aggregate:
		panic(fail("NESTED_AGGREGATE_FUNCTION", "%s holds another aggregate; compute that in a subquery", c.name))
	default:
		it.uses = uses{aggregate: true}
	}
	return c.use(it)
}

func (c *call) checkClauses(r role) {
	x := c.node
	if x.IgnoreNulls && !slices.Contains(skipsNulls, c.name) || x.WithinGroup != nil && !slices.Contains(takesOrder, c.name) ||
		r == windowRole && (x.Distinct || x.Filter != nil) {
		panic(fail("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "%s does not take that clause", c.name))
	}
	if star, ok := firstArg(x).(*dbsql.Star); ok && c.name == "count" && star.Qualifier != nil {
		panic(fail("INVALID_USAGE_OF_STAR_WITH_TABLE_IDENTIFIER_IN_COUNT", "write count(*), or name the columns"))
	}
	if x.Over == nil && r == windowRole {
		panic(fail("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "%s needs an OVER clause", c.name))
	}
}

func firstArg(x *dbsql.Call) dbsql.Expr {
	if len(x.Args) != 1 {
		return nil
	}
	return x.Args[0]
}

func (c *call) window(r role) string {
	w := c.node.Over
	if w.Name != "" {
		i := slices.IndexFunc(c.windows, func(named dbsql.NamedWindow) bool { return strings.EqualFold(named.Name, w.Name) })
		if i < 0 {
			panic(fail("MISSING_WINDOW_SPECIFICATION", "no WINDOW clause defines %s", w.Name))
		}
		w = c.windows[i].Window
	}
	switch {
	case c.node.Distinct:
		panic(fail("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "%s cannot have both DISTINCT and OVER", c.name))
	case slices.Contains([]string{"median", "percentile_cont", "percentile_disc"}, c.name) && (len(w.OrderBy) > 0 || w.Frame != nil):
		panic(fail("INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC", "%s takes no ORDER BY and no frame in its window", c.name))
	case r == windowRole && len(w.OrderBy) == 0:
		panic(fail("WINDOW_FUNCTION_FRAME_NOT_ORDERED", "%s needs an ORDER BY in its window", c.name))
	case r == windowRole && w.Frame != nil && c.name != "nth_value" && (!ranks(c.name) || *w.Frame != runningRows):
		panic(unsupported("a frame for %s", c.name))
	}
	partition := c.exprs(w.PartitionBy)
	for _, v := range partition {
		needOrder("PARTITION BY", v.Type)
	}
	sql := when(len(partition) > 0, "PARTITION BY ") + commas(sqlOf(partition)) + orderBy(w.OrderBy, c.expr)
	if w.Frame != nil {
		checkFrame(w)
		sql += " " + frameClause(w.Frame, func(x dbsql.Expr) string { return c.frameOffset(w, x) })
	}
	return sql
}

// runningRows is the frame that the ranking functions have anyway.
var runningRows = dbsql.Frame{Unit: "ROWS", Start: dbsql.Bound{Side: "PRECEDING"}, End: dbsql.Bound{Side: "CURRENT ROW"}}

func ranks(name string) bool { return name == "row_number" || strings.HasSuffix(name, "rank") }

func checkFrame(w *dbsql.Window) {
	if w.Frame.Unit == "RANGE" && len(w.OrderBy) == 0 {
		panic(mismatch("RANGE_FRAME_WITHOUT_ORDER", "a RANGE frame needs an ORDER BY"))
	}
	place := func(b dbsql.Bound) float64 {
		distance := math.Inf(1)
		if number, ok := b.Offset.(*dbsql.Literal); ok {
			distance, _ = strconv.ParseFloat(number.Text, 64)
		}
		return map[string]float64{"PRECEDING": -distance, "FOLLOWING": distance}[b.Side]
	}
	if place(w.Frame.Start) > place(w.Frame.End) {
		panic(mismatch("SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON", "the frame ends before it starts"))
	}
}

func (c *call) frameOffset(w *dbsql.Window, x dbsql.Expr) string {
	offset := c.expr(x)
	if w.Frame.Unit == "ROWS" {
		constant("the offset of a frame", offset)
		return coerce("ROWS", offset, tInt).SQL
	}
	if len(w.OrderBy) != 1 {
		panic(mismatch("RANGE_FRAME_MULTI_ORDER", "a RANGE frame with an offset needs exactly one ORDER BY key"))
	}
	switch key := c.expr(w.OrderBy[0].X).Type; {
	case key.IsNumeric() && offset.Type.IsNumeric():
		return cast(offset, key).SQL
	case key.Kind == dbsql.Date && offset.Type.Kind == dbsql.Int, key.IsDatetime() && offset.Type.IsInterval():
		return offset.SQL
	default:
		panic(mismatch("SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", "a RANGE over %s cannot have an offset of type %s", typeName(key), typeName(offset.Type)))
	}
}

func frameClause(frame *dbsql.Frame, offset func(dbsql.Expr) string) string {
	bound := func(b dbsql.Bound) string {
		switch {
		case b.Side == "CURRENT ROW":
			return b.Side
		case b.Offset == nil:
			return "UNBOUNDED " + b.Side
		}
		return offset(b.Offset) + " " + b.Side
	}
	return frame.Unit + " BETWEEN " + bound(frame.Start) + " AND " + bound(frame.End)
}

func init() {
	for name, t := range map[string]dbsql.Type{"row_number": tInt, "rank": tInt, "dense_rank": tInt, "percent_rank": tDouble, "cume_dist": tDouble} {
		register(windowRole, name, 0, 0, func(c *call) val { return exactly(t, name+"()"+c.over) })
	}
	register(windowRole, "ntile", 1, 1, func(c *call) val { return exactly(tInt, "ntile("+c.positive(0)+")"+c.over) })
	register(windowRole, "nth_value", 2, 2, func(c *call) val {
		return exactly(c.args[0].Type, "nth_value("+c.args[0].SQL+", "+c.positive(1)+when(c.node.IgnoreNulls, " IGNORE NULLS")+")"+c.over)
	})
	register(windowRole, "lag lead", 1, 3, func(c *call) val {
		v := c.args[0]
		args := []val{v, intLiteral(c.constantInt(1, 1)), c.optional(2, null(v.Type))}
		return exactly(v.Type, c.name+"("+commas(sqlOf(args))+when(c.node.IgnoreNulls, " IGNORE NULLS")+")"+c.over)
	})
}

func (c *call) positive(i int) string {
	n := c.constantInt(i, 0)
	if n < 1 {
		panic(mismatch("VALUE_OUT_OF_RANGE", "%s needs a number above 0", c.name))
	}
	return intLiteral(n).SQL
}
