package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
)

// block is one SELECT under translation.
type block struct {
	*scope
	*dbsql.Select
	items []item
	// keys holds the SQL of what GROUP BY names.
	keys map[string]bool
	// late are the expressions of HAVING, QUALIFY and ORDER BY.
	late      []item
	generates bool
}

func (s *scope) selectBlock(x *dbsql.Select, order []dbsql.SortKey) Source {
	var from relation
	if x.From != nil {
		from = s.relation(x.From, nil)
	}
	b := &block{scope: s.child(from.columns), Select: x, keys: map[string]bool{}}
	b.windows, b.subtotalKeys, b.large = x.Windows, subtotalKeys(x.GroupBy), from.large
	clauses := when(x.From != nil, " FROM "+from.sql)
	if x.Where != nil {
		clauses += " WHERE " + condition(b.filter(x.Where, "WHERE", "INVALID_WHERE_CONDITION")).SQL
	}
	b.selecting = true
	b.selectList()
	b.selecting = false
	groupBy := b.groupBy()
	filters := b.having() + b.qualify()
	order = b.expandOrderByAll(order)
	// After DISTINCT or a generator, only the result's columns are left to sort by.
	sortsResult := x.Distinct || b.generates
	if !sortsResult {
		filters += b.orderBy(order)
	}
	if b.checkGrouping() && groupBy == "" {
		groupBy = " GROUP BY ()"
	}
	b.countDistinctByBits(from)
	src := Source{Columns: mapped(b.items, func(it item) dbsql.Field { return dbsql.Field{Name: it.name, Type: it.Type} })}
	outputs := make([]string, len(b.items))
	for i, it := range b.items {
		outputs[i] = fmt.Sprint(it.SQL, " AS _c", i+1)
	}
	src.SQL = "SELECT " + when(x.Distinct, "DISTINCT ") + commas(outputs) + clauses + groupBy + filters
	if x.Distinct {
		needDistinct("DISTINCT", src.Columns)
	}
	if sortsResult {
		return s.sorted(src, b.byOrdinal(order))
	}
	return src
}

func (b *block) selectList() {
	for _, x := range b.Items {
		x, names := unaliased(x)
		if star, ok := x.(*dbsql.Star); ok {
			b.items = append(b.items, b.star(star)...)
			continue
		}
		if call, ok := x.(*dbsql.Call); ok && call.IsGenerator() {
			b.generate(call, names)
			continue
		}
		it := b.item(x)
		switch len(names) {
		case 0:
			it.name = outputName(x)
		case 1:
			it.name = names[0]
			b.aliases = append(b.aliases, it)
		default:
			panic(fail("MULTI_ALIAS_WITHOUT_GENERATOR", "%s is one column, and has %d names", columnName(x), len(names)))
		}
		b.items = append(b.items, it)
	}
	if len(b.items) == 0 {
		panic(unsupported("a result with no columns"))
	}
	if b.generates && (b.Qualify != nil || slices.ContainsFunc(b.items, func(it item) bool { return it.overall })) {
		panic(unsupported("a generator beside a window function"))
	}
}

// unaliased takes the names off an item.
func unaliased(x dbsql.Expr) (dbsql.Expr, []string) {
	switch x := x.(type) {
	case *dbsql.Alias:
		return x.X, []string{x.Name}
	case *dbsql.Aliases:
		return x.X, x.Names
	}
	return x, nil
}

func (b *block) generate(call *dbsql.Call, names []string) {
	if b.generates {
		panic(unsupported("more than one generator in a select list"))
	}
	b.generates = true
	var outputs []item
	used := b.track(func() val {
		outputs = b.generator(call, false)
		return val{}
	})
	if names != nil && len(names) != len(outputs) {
		panic(fail("UDTF_ALIAS_NUMBER_MISMATCH", "%s gives %d columns, and has %d names", call.Name, len(outputs), len(names)))
	}
	for i, name := range names {
		outputs[i].name = name
	}
	for _, output := range outputs {
		output.uses = used.uses
		b.items = append(b.items, output)
	}
}

func (b *block) qualify() string {
	if b.Qualify == nil {
		return ""
	}
	if calls := callsIn(b.Qualify, isAggregate); calls != nil {
		call, class := calls[0], "QUALIFY_AGGREGATE_NOT_ALLOWED"
		if slices.ContainsFunc(callsIn(b.Qualify, isWindow), func(window string) bool { return strings.Contains(window, call) }) {
			class = "MISSING_GROUP_BY"
		}
		panic(fail(class, "QUALIFY cannot hold %s; give it a name in the select list", call))
	}
	grouped := b.grouped()
	b.preferAlias = func(column val) bool { return grouped && !b.keys[column.SQL] }
	it := b.item(b.Qualify)
	if !it.overall && !slices.ContainsFunc(b.items, func(it item) bool { return it.overall }) {
		panic(fail("QUALIFY_REQUIRES_WINDOW_FUNCTION", "QUALIFY needs a window function, in itself or in the select list"))
	}
	b.late = append(b.late, it)
	return " QUALIFY " + condition(it.val).SQL
}

func (b *block) expandOrderByAll(keys []dbsql.SortKey) []dbsql.SortKey {
	if len(keys) != 1 {
		return keys
	}
	all, ok := keys[0].X.(*dbsql.Column)
	if found, _ := b.matches(dbsql.Path{"all"}); !ok || !all.Path.Equal(dbsql.Path{"all"}) || found != nil {
		return keys
	}
	expanded := make([]dbsql.SortKey, len(b.items))
	for i := range expanded {
		expanded[i] = keys[0]
		expanded[i].X = dbsql.Integer(int64(i + 1))
	}
	return expanded
}

func (b *block) orderBy(keys []dbsql.SortKey) string {
	b.aliases, b.preferAlias = b.items, func(val) bool { return true }
	grouped := b.grouped()
	return orderBy(keys, func(x dbsql.Expr) val {
		if i, ok := ordinal(x, len(b.items), "ORDER"); ok {
			return b.items[i].val
		}
		it := b.item(x)
		if callsIn(x, isWindow) != nil {
			panic(fail("UNSUPPORTED_EXPR_FOR_OPERATOR", "ORDER BY cannot hold a window function; give it a name in the select list"))
		}
		if it.inward {
			panic(fail("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY", "ORDER BY cannot hold a correlated subquery; give it a name in the select list"))
		}
		if callsIn(x, isAggregate) != nil && dbsql.ColumnsIn(x) != nil && b.havingAddsAggregate() {
			panic(fail("UNRESOLVED_COLUMN.WITH_SUGGESTION", "after this HAVING, ORDER BY cannot hold an aggregate; give it a name in the select list"))
		}
		if grouped {
			b.needVisible(it, "ORDER BY")
		} else if it.aggregate {
			panic(fail("UNSUPPORTED_EXPR_FOR_OPERATOR", "ORDER BY holds an aggregate, and the query is not grouped"))
		}
		return it.val
	})
}

// callsIn prints the calls in x that pass a test, but for those of its subqueries.
func callsIn(x dbsql.Expr, test func(*dbsql.Call) bool) (found []string) {
	dbsql.Walk(x, func(n dbsql.Node) bool {
		if call, ok := n.(*dbsql.Call); ok && test(call) {
			found = append(found, dbsql.Print(call))
		}
		_, isQuery := n.(*dbsql.Query)
		return !isQuery
	})
	return found
}

func isWindow(call *dbsql.Call) bool { return call.Over != nil }

func isAggregate(call *dbsql.Call) bool {
	overloads := builtins[call.Name.Object]
	return call.Over == nil && len(overloads) > 0 && overloads[0].role == aggregateRole
}

// havingAddsAggregate reports whether HAVING needs an aggregate that is no item of the select list.
// Spark then hides the grouped rows from ORDER BY.
func (b *block) havingAddsAggregate() bool {
	return b.Having != nil && slices.ContainsFunc(callsIn(b.Having, isAggregate), func(call string) bool {
		return !slices.ContainsFunc(b.Items, func(x dbsql.Expr) bool {
			if alias, ok := x.(*dbsql.Alias); ok {
				x = alias.X
			}
			return strings.EqualFold(dbsql.Print(x), call)
		})
	})
}

// byOrdinal respells the keys that repeat an item of the select list, such as t.a or upper(a), as its number.
func (b *block) byOrdinal(keys []dbsql.SortKey) []dbsql.SortKey {
	b.aliases, b.preferAlias = b.items, func(val) bool { return true }
	return mapped(keys, func(key dbsql.SortKey) dbsql.SortKey {
		if _, ok := ordinal(key.X, len(b.items), "ORDER"); ok {
			return key
		}
		if _, isName := key.X.(*dbsql.Column); b.Distinct && !isName {
			return key
		}
		sql := b.item(key.X).SQL
		if i := slices.IndexFunc(b.items, func(it item) bool { return it.SQL == sql }); i >= 0 {
			key.X = dbsql.Integer(int64(i + 1))
		}
		return key
	})
}
