// Package translate turns Databricks SQL queries and expressions into DuckDB SQL with the same meaning.
//
// It resolves every name and infers every type by Spark's rules, in ANSI mode and UTC. The SQL it gives has
// exactly the DuckDB type that duck.Type names for the inferred type. What it cannot say faithfully it refuses
// with the class engine.Unsupported. Pass every error of running that SQL through Classify.
package translate

import (
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/model"
)

// Source is a DuckDB SELECT whose columns match Columns by position, whatever it calls them.
type Source struct {
	SQL     string
	Columns []dbsql.Field
	// Large says that a table has very many rows, stored by column, so that reading one column twice can pay.
	Large bool
}

// As returns (SQL) AS alias(names), with the names of Columns, which must differ from each other.
func (s Source) As(alias string) string {
	names := make([]string, len(s.Columns))
	for i, column := range s.Columns {
		names[i] = duck.Ident(column.Name)
	}
	return "(" + s.SQL + ") AS " + duck.Ident(alias) + "(" + strings.Join(names, ", ") + ")"
}

// Catalog finds what a query names. Names arrive completed from Session.Schema.
type Catalog interface {
	// Table reads a table or a view. A missing one is an error of the class TABLE_OR_VIEW_NOT_FOUND.
	Table(ref *dbsql.TableRef) (Source, error)
	// Function returns a SQL function, or nil where there is none.
	Function(name dbsql.Name) (*model.Object, error)
	// Files serves read_files and format.`path`. The format and the keys of options are in lower case.
	Files(path, format string, options map[string]string) (Source, error)
}

// Session is who asks, and where names are looked up. It holds no state, so Catalog may call back into it.
type Session struct {
	// Catalog may be nil where nothing is to be found.
	Catalog Catalog
	User    string
	Groups  []string
	// Schema completes names that lack a catalog or a schema.
	Schema dbsql.Name
}

// Table is a relation that an expression may read.
type Table struct {
	// Name is how the user's SQL qualifies a column: the table's name, or only Object for an alias.
	Name dbsql.Name
	// Alias is the DuckDB alias, unquoted. The DuckDB columns have the names of Columns.
	Alias   string
	Columns []dbsql.Field
}

// Value is a DuckDB expression of the type duck.Type(Type). It can stand as an operand without parentheses.
type Value struct {
	SQL  string
	Type dbsql.Type
}

// Query translates a query.
func (s *Session) Query(query *dbsql.Query) (_ Source, err error) {
	defer catch(&err)
	src := s.root(nil).query(query)
	checkLambdas(src.SQL)
	return src, nil
}

// Expr translates an expression over the columns of scope. It may hold subqueries, but no aggregate or window.
func (s *Session) Expr(x dbsql.Expr, scope ...Table) (_ Value, err error) {
	defer catch(&err)
	return s.root(scope).scalar(x, "this place", "UNSUPPORTED_EXPR_FOR_OPERATOR").exported(), nil
}

// Condition is Expr for a WHERE, an ON or a CHECK: the value is a BOOLEAN.
func (s *Session) Condition(x dbsql.Expr, scope ...Table) (_ Value, err error) {
	defer catch(&err)
	return condition(s.root(scope).filter(x, "a condition", "UNSUPPORTED_EXPR_FOR_OPERATOR")).exported(), nil
}

// Call translates a call of a SQL function, such as a mask or a row filter, on values already translated.
func (s *Session) Call(function dbsql.Name, args ...Value) (_ Value, err error) {
	defer catch(&err)
	root := s.root(nil)
	return root.inline(root.function(function), mapped(args, imported)).exported(), nil
}

func (s *Session) root(tables []Table) *scope {
	root := &scope{translation: &translation{Session: s}}
	for _, table := range tables {
		for _, field := range table.Columns {
			sql := duck.Ident(table.Alias) + "." + duck.Ident(field.Name)
			root.columns = append(root.columns, column{val: imported(Value{sql, field.Type}), name: field.Name, table: table.Name.Parts()})
		}
	}
	return root
}
