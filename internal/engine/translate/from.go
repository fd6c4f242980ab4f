package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
)

// relation is an entry of a DuckDB FROM clause, and the columns it offers.
type relation struct {
	sql     string
	columns []column
	large   bool
}

// relation translates what FROM reads. A lateral one also sees the columns to its left.
func (s *scope) relation(x dbsql.Relation, left []column) relation {
	sees := func(lateral bool) *scope {
		if lateral {
			return s.child(left)
		}
		return s
	}
	switch x := x.(type) {
	case *dbsql.TableRef:
		return s.table(x)
	case *dbsql.Derived:
		if values, ok := x.Query.Body.(*dbsql.Values); ok && len(x.As.Columns) > 0 && len(x.As.Columns) != len(values.Rows[0]) {
			panic(fail("INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH", "VALUES has %d columns, and names %d", len(values.Rows[0]), len(x.As.Columns)))
		}
		return s.relationOf(sees(x.Lateral).query(x.Query), nil, x.As)
	case *dbsql.TableCall:
		return s.relationOf(sees(x.Lateral).child(nil).tableFunction(x.Call), nil, x.As)
	case *dbsql.FileRef:
		return s.relationOf(s.files(x.Path, x.Format, nil), nil, x.As)
	case *dbsql.Join:
		return s.join(x)
	case *dbsql.Pivot:
		return s.pivot(x, s.relation(x.From, left))
	case *dbsql.Unpivot:
		return s.unpivot(x, s.relation(x.From, left))
	case *dbsql.LateralView:
		from := relation{sql: "(SELECT 1)"}
		if x.From != nil {
			from = s.relation(x.From, left)
		}
		view := s.relationOf(s.child(from.columns).generated(x.Call, x.Outer), nil, x.As)
		return relation{sql: from.sql + " CROSS JOIN " + view.sql, columns: slices.Concat(from.columns, view.columns)}
	}
	panic(unsupported("this kind of relation"))
}

// relationOf gives a source an alias and column names of our own, so that no user's name can clash in DuckDB.
func (s *scope) relationOf(src Source, table dbsql.Path, as dbsql.TableAlias) relation {
	if as.Name != "" {
		table = dbsql.Path{as.Name}
	}
	alias := s.newAlias()
	columns, names := make([]column, len(src.Columns)), make([]string, len(src.Columns))
	for i, field := range renameColumns(src.Columns, as.Name, as.Columns) {
		names[i] = fmt.Sprint("c", i+1)
		columns[i] = column{val: imported(Value{alias + "." + names[i], field.Type}), name: field.Name, table: table}
	}
	return relation{"(" + src.SQL + ") AS " + alias + "(" + commas(names) + ")", columns, src.Large}
}

func renameColumns(columns []dbsql.Field, table string, names []string) []dbsql.Field {
	if len(names) == 0 {
		return columns
	}
	if len(names) != len(columns) {
		panic(fail("ASSIGNMENT_ARITY_MISMATCH", "%s has %d columns, and names %d", table, len(columns), len(names)))
	}
	columns = slices.Clone(columns)
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

func (s *scope) table(ref *dbsql.TableRef) relation {
	for at := s; at != nil && ref.Name.Schema == ""; at = at.outer {
		if cte, ok := at.ctes[strings.ToLower(ref.Name.Object)]; ok {
			if ref.Version != nil {
				panic(fail("UNSUPPORTED_FEATURE.TIME_TRAVEL", "%s is a WITH query, and has no versions", ref.Name))
			}
			return s.relationOf(cte, ref.Name.Parts(), ref.As)
		}
	}
	full := *ref
	full.Name = ref.Name.In(s.Schema)
	if ref.Timestamp != nil {
		panic(unsupported("TIMESTAMP AS OF"))
	}
	if s.Catalog == nil {
		panic(fail("TABLE_OR_VIEW_NOT_FOUND", "there is no table or view %s", full.Name))
	}
	return s.relationOf(must(s.Catalog.Table(&full)), full.Name.Parts(), ref.As)
}

func (s *scope) join(x *dbsql.Join) relation {
	left := s.relation(x.L, nil)
	right := s.relation(x.R, left.columns)
	switch x.R.(type) {
	case *dbsql.Join, *dbsql.LateralView:
		right.sql = "(" + right.sql + ")"
	}
	columns, on := slices.Concat(left.columns, right.columns), "true"
	switch {
	case x.On != nil:
		v := s.child(columns).filter(x.On, "ON", "UNSUPPORTED_EXPR_FOR_OPERATOR")
		if v.Type.Kind != dbsql.Boolean {
			panic(fail("JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE", "ON must be boolean, and this one is %s", typeName(v.Type)))
		}
		on = v.SQL
	case x.Natural:
		columns, on = using(x.Kind, sharedNames(left.columns, right.columns), columns, len(left.columns))
	case len(x.Using) > 0:
		columns, on = using(x.Kind, x.Using, columns, len(left.columns))
	}
	kind := x.Kind
	switch kind {
	case "CROSS":
		kind = "INNER"
	case "SEMI", "ANTI":
		columns = columns[:len(columns)-len(right.columns)]
	}
	return relation{sql: left.sql + " " + kind + " JOIN " + right.sql + " ON " + on, columns: columns}
}

func visible(columns []column, name string) int {
	return slices.IndexFunc(columns, func(c column) bool { return !c.hidden && strings.EqualFold(c.name, name) })
}

func sharedNames(left, right []column) []string {
	var names []string
	for _, c := range left {
		if !c.hidden && visible(right, c.name) >= 0 {
			names = append(names, c.name)
		}
	}
	return names
}

// using returns the columns of a join on equal names, with the keys first, and its condition.
func using(kind string, names []string, columns []column, leftCount int) ([]column, string) {
	left, right := columns[:leftCount], columns[leftCount:]
	keys, terms := make([]column, len(names)), []string{"true"}
	for n, name := range names {
		i, j := visible(left, name), visible(right, name)
		if i < 0 || j < 0 {
			panic(fail("UNRESOLVED_USING_COLUMN_FOR_JOIN", "USING names %s, which is not on both sides of the join", name))
		}
		terms = append(terms, compare("=", left[i].val, right[j].val).SQL)
		keys[n] = column{val: left[i].val, name: left[i].name}
		switch kind {
		case "RIGHT":
			keys[n].val = right[j].val
		case "FULL":
			keys[n].val = coalesce([]val{left[i].val, right[j].val})
		}
		left[i].hidden, right[j].hidden = true, true
	}
	return slices.Concat(keys, columns), strings.Join(terms, " AND ")
}
