package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/lazy"
)

// translation is the state of one statement.
type translation struct {
	*Session
	relations int // named so far
	queries   int // nested in expressions so far
	depth     int // of the expression at hand
	calls     int // SQL functions being inlined
	lambdas   int // enclosing the expression at hand
}

func (t *translation) newAlias() string {
	t.relations++
	return fmt.Sprint("_r", t.relations)
}

// column is something that a name can mean.
type column struct {
	val
	name  string
	table dbsql.Path
	// hidden marks a side of USING, which only a qualified name reaches.
	hidden bool
}

// scope is what the expressions of one SELECT can see.
type scope struct {
	*translation
	outer   *scope
	ctes    map[string]Source
	columns []column
	byName  map[string][]int
	// params are those of the enclosing lambdas, innermost last.
	params []column
	// aliases are the select items that a name may mean, and preferAlias says when one beats a column.
	aliases     []item
	preferAlias func(column val) bool
	windows     []dbsql.NamedWindow
	// subtotalKeys are the keys of a GROUP BY that adds subtotals.
	subtotalKeys []dbsql.Expr
	// pivotCell is the condition on the aggregate in one column of a PIVOT.
	pivotCell string
	// correlated marks the edge of a subquery.
	correlated bool
	// selecting is set while the select list is read, and aggregating within an aggregate.
	selecting, aggregating bool
	// large says that FROM is one large table.
	large bool
	uses
}

// uses is what the expressions translated so far hold.
type uses struct {
	// loose are the columns read outside any aggregate.
	loose              []looseColumn
	aggregate, overall bool // overall is a window function
	// outward reads a column of an enclosing query, and inward holds a subquery that reads one of this.
	outward, inward bool
	// lateral reads an alias of its own select list.
	lateral bool
}

// looseColumn needs GROUP BY to hold it, or one of the expressions around it.
type looseColumn struct {
	name   string
	within []string
}

// item is a translated expression, with what it uses.
type item struct {
	val
	uses
	name string
}

func (s *scope) child(columns []column) *scope {
	return &scope{translation: s.translation, outer: s, columns: columns}
}

// track runs translate, and returns what it used without adding that to the scope.
func (s *scope) track(translate func() val) item {
	before := s.uses
	s.uses = uses{}
	result := item{val: translate()}
	result.uses, s.uses = s.uses, before
	return result
}

func (s *scope) item(x dbsql.Expr) item { return s.track(func() val { return s.expr(x) }) }

func (s *scope) use(it item) val {
	for _, loose := range it.loose {
		s.loose = append(s.loose, looseColumn{loose.name, slices.Clip(loose.within)})
	}
	s.aggregate, s.overall = s.aggregate || it.aggregate, s.overall || it.overall
	s.lateral = s.lateral || it.lateral && s.preferAlias == nil && !it.aggregate
	return it.val
}

// scalar translates an expression in a place that takes no aggregate and no window function.
func (s *scope) scalar(x dbsql.Expr, place, class string) val {
	it := s.item(x)
	if it.overall && place == "WHERE" {
		class = "WINDOW_FUNCTION_NOT_ALLOWED_IN_CLAUSE"
	}
	if it.aggregate || it.overall {
		panic(fail(class, "%s cannot hold an aggregate or a window function: %s", place, columnName(x)))
	}
	return it.val
}

// resolve finds what a dotted name means, from the innermost scope out.
func (s *scope) resolve(path dbsql.Path) val {
	levels := 0
	for at := s; at != nil; at = at.outer {
		if at.correlated {
			levels++
		}
		if v, rest, ok := at.lookup(path, at == s); ok {
			if levels > 1 {
				panic(unsupported("reading %s from two subqueries further out", path))
			}
			if levels > 0 {
				s.outward, at.inward = true, true
			}
			for _, name := range rest {
				v = member(v, name)
			}
			return v
		}
	}
	if name := strings.ToLower(path[0]); len(path) == 1 && slices.Contains(niladic, name) {
		return s.call(dbsql.Fn(name))
	}
	panic(s.unresolved(path))
}

var niladic = []string{"current_date", "current_timestamp", "current_user", "session_user", "user"}

func (s *scope) lookup(path dbsql.Path, withAliases bool) (_ val, rest dbsql.Path, ok bool) {
	for _, param := range slices.Backward(s.params) {
		if strings.EqualFold(param.name, path[0]) {
			return param.val, path[1:], true
		}
	}
	found, rest := s.matches(path)
	if withAliases && (len(found) == 0 || s.preferAlias != nil && len(rest) == len(path)-1 && s.preferAlias(found[0].val)) {
		if alias, ok := s.alias(path[0]); ok {
			if s.preferAlias == nil && isRandom(alias.val) {
				panic(unsupported("using the alias %s of a random value again", alias.name))
			}
			s.lateral = s.lateral || s.selecting
			return s.use(alias), path[1:], true
		}
	}
	if len(found) == 0 {
		return val{}, nil, false
	}
	if slices.ContainsFunc(found, func(c column) bool { return c.SQL != found[0].SQL }) {
		panic(fail("AMBIGUOUS_REFERENCE", "%s could be any of %s", path, commas(mapped(found, func(c column) string { return c.table.Child(c.name).String() }))))
	}
	return s.read(found[0]), rest, true
}

var (
	randomCall = lazy.Regexp(`(uuid|random)\(\)`)
	quotedText = lazy.Regexp(`'[^']*'|"[^"]*"`)
)

func isRandom(v val) bool {
	return strings.Contains(v.SQL, "()") && randomCall().MatchString(quotedText().ReplaceAllString(v.SQL, ""))
}

func (s *scope) read(c column) val {
	s.loose = append(s.loose, looseColumn{c.name, []string{c.SQL}})
	return c.val
}

// matches returns the columns that the start of path names, by the longest qualifier that fits.
func (s *scope) matches(path dbsql.Path) (found []column, rest dbsql.Path) {
	if s.byName == nil {
		s.byName = make(map[string][]int, len(s.columns))
		for i, c := range s.columns {
			key := strings.ToLower(c.name)
			s.byName[key] = append(s.byName[key], i)
		}
	}
	for n, name := range slices.Backward(path) {
		for _, i := range s.byName[strings.ToLower(name)] {
			if s.columns[i].under(path[:n]) {
				found = append(found, s.columns[i])
			}
		}
		if found != nil {
			return found, path[n+1:]
		}
	}
	return nil, nil
}

func (c column) under(qualifier dbsql.Path) bool {
	if len(qualifier) == 0 {
		return !c.hidden
	}
	return len(qualifier) <= len(c.table) && c.table[len(c.table)-len(qualifier):].Equal(qualifier)
}

func (s *scope) alias(name string) (found item, ok bool) {
	for _, alias := range s.aliases {
		if !strings.EqualFold(alias.name, name) {
			continue
		}
		if ok && alias.SQL != found.SQL {
			class := "AMBIGUOUS_LATERAL_COLUMN_ALIAS"
			if s.preferAlias != nil {
				class = "AMBIGUOUS_REFERENCE"
			}
			panic(fail(class, "more than one item of the select list is called %s", name))
		}
		found, ok = alias, true
	}
	return found, ok
}

func (s *scope) unresolved(path dbsql.Path) failure {
	names := mapped(s.columns, func(c column) string { return c.name })
	if len(names) == 0 {
		return fail("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "there is no column %s", path)
	}
	near, ok := diag.Closest(path.Last(), names)
	return fail("UNRESOLVED_COLUMN.WITH_SUGGESTION", "there is no column %s%s", path, when(ok && near != path.Last(), "; did you mean "+near+"?"))
}

// star returns the columns that * or t.* stands for.
func (s *scope) star(star *dbsql.Star) []item {
	var items []item
	for _, c := range s.columns {
		if c.under(star.Qualifier) {
			items = append(items, item{val: c.val, name: c.name, uses: uses{loose: []looseColumn{{c.name, []string{c.SQL}}}}})
		}
	}
	switch {
	case items != nil:
	case len(star.Qualifier) == 0:
		panic(fail("INVALID_USAGE_OF_STAR_OR_REGEX", "* needs a FROM clause"))
	default:
		items = s.structStar(star.Qualifier)
	}
	for _, path := range star.Except {
		if found, rest := s.matches(path); len(star.Qualifier) == 0 && len(found) > 0 {
			path = path[len(path)-len(rest)-1:]
			s.track(func() val { return s.resolve(found[0].table.Child(path[0])) })
			items = except(items, path, found[0].SQL)
		} else {
			items = except(items, path, "")
		}
	}
	return items
}

func (s *scope) structStar(path dbsql.Path) []item {
	if found, _ := s.matches(path); found == nil {
		panic(fail("CANNOT_RESOLVE_STAR_EXPAND", "there is no table or struct %s to expand", path))
	}
	whole := s.item(&dbsql.Column{Path: path})
	if whole.Type.Kind != dbsql.Struct {
		panic(fail("CANNOT_RESOLVE_STAR_EXPAND", "%s is %s, and only a struct expands", path, typeName(whole.Type)))
	}
	items := fieldItems(whole.val)
	for i := range items {
		items[i].uses = whole.uses
	}
	return items
}

func fieldItems(v val) []item {
	items := make([]item, len(v.Type.Fields))
	for i, field := range v.Type.Fields {
		items[i] = item{val: fieldOf(v, i), name: field.Name}
	}
	return items
}

// except takes a column, or a field inside one, out of items. Where names repeat, sql says which is meant.
func except(items []item, path dbsql.Path, sql string) []item {
	named := func(it item) bool { return strings.EqualFold(it.name, path[0]) }
	i := slices.IndexFunc(items, func(it item) bool { return named(it) && it.SQL == sql })
	if i < 0 {
		i = slices.IndexFunc(items, named)
	}
	switch {
	case i < 0:
		panic(fail("UNRESOLVED_COLUMN.WITH_SUGGESTION", "EXCEPT names %s, which * does not hold", path))
	case len(path) == 1:
		return slices.Delete(items, i, i+1)
	case items[i].Type.Kind != dbsql.Struct:
		panic(fail("EXCEPT_NESTED_COLUMN_INVALID_TYPE", "EXCEPT names a field of %s, which is no struct", path[0]))
	}
	kept := except(fieldItems(items[i].val), path[1:], "")
	items[i].val = structOf(itemNames(kept), itemValues(kept))
	return items
}

func itemNames(items []item) []string { return mapped(items, func(it item) string { return it.name }) }

func itemValues(items []item) []val { return mapped(items, func(it item) val { return it.val }) }
