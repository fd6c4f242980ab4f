package prepare

import (
	"slices"
	"sort"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/engine"
)

// rows is the query so far. Steps share its outermost SELECT until one reads what another has set there.
type rows struct {
	from     dbsql.Relation
	where    dbsql.Expr
	columns  []column
	load     Load
	describe func(*dbsql.Query) ([]dbsql.Field, error)
	// untyped are the steps that have run a user's expression since the types were last asked for.
	untyped []checkpoint
}

// column is an item of the outermost SELECT. Its Type is zero until the engine is asked.
type column struct {
	dbsql.Field
	// value is nil for a column that passes through under its name.
	value dbsql.Expr
}

// checkpoint is the query just after a step, kept to tell which step an engine's error belongs to.
type checkpoint struct {
	name  string
	pos   diag.Pos
	query *dbsql.Query
}

func (c column) expr() dbsql.Expr {
	if c.value == nil {
		return dbsql.Col(c.Name)
	}
	return c.value
}

func (r *rows) read() error {
	fields, err := r.describe(dbsql.SelectFrom(r.from, nil, &dbsql.Star{}))
	for _, field := range fields {
		r.columns = append(r.columns, column{Field: dbsql.Field{Name: field.Name, Type: field.Type}})
	}
	return err
}

func (r *rows) query() *dbsql.Query {
	items := make([]dbsql.Expr, len(r.columns))
	for i, c := range r.columns {
		if items[i] = c.expr(); c.value != nil {
			items[i] = dbsql.As(c.value, c.Name)
		}
	}
	return dbsql.SelectFrom(r.from, r.where, items...)
}

func (r *rows) fields() []dbsql.Field {
	fields := make([]dbsql.Field, len(r.columns))
	for i, c := range r.columns {
		fields[i] = c.Field
	}
	return fields
}

func (r *rows) index(name string) int {
	return slices.IndexFunc(r.columns, func(c column) bool { return strings.EqualFold(c.Name, name) })
}

// nest starts a new outermost SELECT, in which every column passes through.
func (r *rows) nest() {
	r.from, r.where = dbsql.FromQuery(r.query(), "prepared"), nil
	for i := range r.columns {
		r.columns[i].value = nil
	}
}

// settle nests if x might read a column that the outermost SELECT sets.
func (r *rows) settle(x dbsql.Expr) {
	paths, complete := pathsIn(x)
	if slices.ContainsFunc(r.columns, func(c column) bool {
		return c.value != nil && (!complete || slices.ContainsFunc(paths, func(p dbsql.Path) bool { return strings.EqualFold(p[0], c.Name) }))
	}) {
		r.nest()
	}
}

// set replaces a column in its place, or appends it.
func (r *rows) set(name string, value dbsql.Expr, t dbsql.Type) {
	r.settle(value)
	set := column{dbsql.Field{Name: name, Type: t}, value}
	i := r.index(name)
	if i < 0 {
		r.columns = append(r.columns, set)
		return
	}
	r.columns[i] = set
}

// drop removes a column, which no later step can then read.
func (r *rows) drop(name string) {
	if i := r.index(name); i >= 0 {
		r.columns = slices.Delete(r.columns, i, i+1)
		r.nest()
	}
}

func (r *rows) restrict(condition dbsql.Expr) {
	r.settle(condition)
	// A window function in this SELECT must still see the rows that the condition removes.
	if r.where != nil || slices.ContainsFunc(r.columns, func(c column) bool { return c.value != nil }) {
		r.nest()
	}
	r.where = condition
}

// learnTypes has the engine check the user's expressions so far, and tell their types.
func (r *rows) learnTypes() error {
	if len(r.untyped) == 0 {
		return nil
	}
	fields, err := r.describe(r.query())
	if err != nil {
		return r.locate(err)
	}
	for i, field := range fields {
		r.columns[i].Type = field.Type
	}
	r.untyped = nil
	return nil
}

// locate gives a rejected query's error the place of the first step that the engine rejects.
func (r *rows) locate(err error) error {
	if engine.ClassOf(err) == "" {
		return err
	}
	rejections := make([]error, len(r.untyped))
	first := sort.Search(len(r.untyped), func(i int) bool {
		_, rejections[i] = r.describe(r.untyped[i].query)
		return engine.ClassOf(rejections[i]) != ""
	})
	if first == len(r.untyped) {
		return err
	}
	return diag.Errorf(r.untyped[first].pos, "bad-expression", "%s: %v", r.untyped[first].name, rejections[first])
}

func (r *rows) checkpoint(name string, pos diag.Pos) {
	r.untyped = append(r.untyped, checkpoint{name, pos, r.query()})
}

var tString = dbsql.Of(dbsql.String)
