package write

import (
	"slices"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/lists"
	"github.com/lakepact/lakepact/internal/model"
)

// What the statements call the table and the batch. A column of the same name could hide a shorter alias.
const (
	target = "lakepact_t"
	source = "lakepact_s"
)

func old(column string) dbsql.Expr   { return dbsql.Col(target, column) }
func fresh(column string) dbsql.Expr { return dbsql.Col(source, column) }
func plain(column string) dbsql.Expr { return dbsql.Col(column) }

func each(columns []string, expr func(string) dbsql.Expr) []dbsql.Expr {
	exprs := make([]dbsql.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = expr(column)
	}
	return exprs
}

func without(columns, excluded []string) []string {
	return slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return lists.ContainsFold(excluded, column) })
}

func named(alias string, query *dbsql.Query) dbsql.Relation {
	return &dbsql.Derived{Query: query, As: dbsql.TableAlias{Name: alias}}
}

func unionAll(first *dbsql.Query, rest ...*dbsql.Query) *dbsql.Query {
	body := first.Body
	for _, query := range rest {
		body = &dbsql.SetOp{Op: "UNION", All: true, L: body, R: query.Body}
	}
	return &dbsql.Query{Body: body}
}

// data names the batch's own columns, in its order.
func (l *Load) data() (names []string) {
	for _, column := range l.Columns {
		if dbsql.FieldIndex(Technical(l.Mode), column.Name) < 0 {
			names = append(names, column.Name)
		}
	}
	return names
}

// typeOf is the table's type for a column. Text stays unbounded, so that the table itself refuses what is too long.
func (l *Load) typeOf(column string) dbsql.Type {
	fields := slices.Concat(l.Stored, l.Columns)
	if t := fields[dbsql.FieldIndex(fields, column)].Type; !t.IsText() {
		return t.Bare()
	}
	return dbsql.Of(dbsql.String)
}

// asStored reads a column of the batch as the table's type, so that keys and hashes do not change when a source narrows.
func (l *Load) asStored(column string) dbsql.Expr {
	if l.Columns[dbsql.FieldIndex(l.Columns, column)].Type.Same(l.typeOf(column)) {
		return plain(column)
	}
	return dbsql.As(dbsql.CastTo(plain(column), l.typeOf(column)), column)
}

func (l *Load) typed() *dbsql.Query {
	return dbsql.SelectFrom(l.Batch, nil, each(l.data(), l.asStored)...)
}

// hashed names the inputs of the row hash, in order. Unless the contract lists them, that is the
// table's order: in the batch's, a reordered file would change every hash, or hide two swapped values.
func (l *Load) hashed() []string {
	names := l.inputs()
	if len(l.Hashed) == 0 || l.Mode == model.Snapshot {
		slices.SortStableFunc(names, func(a, b string) int { return dbsql.FieldIndex(l.Stored, a) - dbsql.FieldIndex(l.Stored, b) })
	}
	return names
}

// sameRow is true where a stored row has the batch's hash. ContractForge hashes
// in the batch's order, so where that is not the table's, the same values count too.
func (l *Load) sameRow() dbsql.Expr {
	if slices.Equal(l.hashed(), l.inputs()) {
		return l.sameHash()
	}
	return dbsql.Or(l.sameHash(), dbsql.And(dbsql.IsNotNull(old(rowHash)), dbsql.And(each(l.hashed(), l.sameValue)...)))
}

// sameHash asks the values too where a hash cannot tell them apart. It holds no names, so a stored one may be of
// columns that the batch lacks; and ["a, b"] has the text of ["a", "b"].
func (l *Load) sameHash() dbsql.Expr {
	renamed := (len(l.Hashed) == 0 || l.Mode == model.Snapshot) &&
		len(without(dbsql.FieldNames(l.Stored), append(l.data(), dbsql.FieldNames(Technical(l.Mode))...))) > 0
	doubtful := slices.DeleteFunc(without(l.hashed(), l.Keys), func(column string) bool {
		t := l.typeOf(column)
		return !renamed && !t.IsNested() || l.padsValues(column)
	})
	return dbsql.And(same(rowHash), dbsql.And(each(doubtful, l.sameValue)...))
}

// padsValues reports whether the table stores a column's text otherwise than the batch has it.
func (l *Load) padsValues(column string) bool {
	i := dbsql.FieldIndex(l.Stored, column)
	return i >= 0 && l.Stored[i].Type.Contains(dbsql.Char)
}

func (l *Load) inputs() []string {
	switch {
	case l.Mode == model.Snapshot:
		return l.data()
	case l.Mode == model.Historical && len(l.Hashed) == 0:
		return without(l.data(), slices.Concat(l.Keys, l.Unhashed))
	case l.Mode == model.Historical:
		return l.Hashed
	case len(l.Hashed) == 0:
		return without(l.data(), l.Unhashed)
	default:
		return without(l.Hashed, l.Unhashed)
	}
}

// hash is ContractForge's recipe, so that either tool can load a table after the other.
func (l *Load) hash() dbsql.Expr {
	args := []dbsql.Expr{dbsql.Fn("chr", dbsql.Integer(31))}
	for _, column := range l.hashed() {
		args = append(args, dbsql.Fn("coalesce", text(plain(column)), dbsql.Fn("chr", dbsql.Integer(0))))
	}
	return dbsql.Fn("sha2", dbsql.Fn("concat_ws", args...), dbsql.Integer(256))
}

func text(x dbsql.Expr) dbsql.Expr { return dbsql.CastTo(x, dbsql.Of(dbsql.String)) }

// withHash selects the batch's columns, its hash, and more.
func (l *Load) withHash(more ...dbsql.Expr) *dbsql.Query {
	items := append(each(l.data(), plain), dbsql.As(l.hash(), rowHash))
	return dbsql.SelectFrom(named(source, l.typed()), nil, append(items, more...)...)
}

func same(column string) dbsql.Expr { return dbsql.Op(old(column), "<=>", fresh(column)) }

// sameKey uses = where that gives the same matches, as only then do the engines skip the table's rows by the batch's keys.
func (l *Load) sameKey() dbsql.Expr {
	return dbsql.And(each(l.Keys, func(key string) dbsql.Expr {
		if l.Known.FilledKeys && !l.typeOf(key).IsNested() {
			return dbsql.Op(old(key), "=", fresh(key))
		}
		return same(key)
	})...)
}

func (l *Load) table() *dbsql.TableRef {
	return &dbsql.TableRef{Name: l.Table, As: dbsql.TableAlias{Name: target}}
}

func (l *Load) now() dbsql.Expr {
	return &dbsql.Literal{Kind: dbsql.Timestamp, Text: l.Now.UTC().Format("2006-01-02 15:04:05.999999Z")}
}

func set(column string, value dbsql.Expr) dbsql.Assignment {
	return dbsql.Assignment{Column: dbsql.Path{column}, Value: value}
}

// copied assigns the batch's values to the columns, and then the rest.
func copied(columns []string, rest ...dbsql.Assignment) []dbsql.Assignment {
	var all []dbsql.Assignment
	for _, column := range columns {
		all = append(all, set(column, fresh(column)))
	}
	return append(all, rest...)
}
