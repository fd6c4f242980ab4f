package local

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/engine/translate"
	"github.com/lakepact/lakepact/internal/model"
)

// rowAlias is what DuckDB calls the row that a mask, a CHECK or a generated column reads.
const rowAlias = "${this}"

func rowScope(o *model.Object) translate.Table {
	return translate.Table{Alias: rowAlias, Columns: model.Fields(o.Columns)}
}

func columnOf(alias, name string) string { return duck.Ident(alias) + "." + duck.Ident(name) }

// Table implements translate.Catalog.
func (t *transaction) Table(ref *dbsql.TableRef) (translate.Source, error) {
	var none translate.Source
	if ref.Name.Schema == informationSchema {
		return t.information(ref.Name)
	}
	e, err := t.lookUp(dbsql.Table, ref.Name)
	switch {
	case err != nil && ref.Name.Catalog == "system":
		return none, unsupported("The system table %s", ref.Name)
	case err != nil:
		return none, err
	case len(e.Object.Columns) == 0:
		return none, unsupported("Reading the %s %s", cmp.Or(e.Object.Foreign, e.Object.Kind.Word()), ref.Name)
	case ref.Version != nil && e.Object.Kind == dbsql.View:
		return none, engine.Errorf("UNSUPPORTED_FEATURE.TIME_TRAVEL", "%s is a view, and has no versions.", ref.Name)
	case ref.Version != nil:
		past, err := t.snapshotAt(e, *ref.Version, "DELTA_VERSION_NOT_FOUND")
		if err != nil {
			return none, err
		}
		return past.rowsAt(*ref.Version), nil
	case e.Inherited && len(e.Parts) == 0:
		// With no rows there is nothing to hide, and what defines it may be beyond this engine.
		return noRows(model.Fields(e.Object.Columns)), nil
	case e.Object.Kind == dbsql.View:
		return t.readView(e)
	}
	if err := t.checkCloneSource(e); err != nil {
		return none, err
	}
	rows := e.rowsAt(e.Version)
	if !e.Object.Protected() || t.Exempt != nil && t.Exempt(e.Object) {
		return rows, nil
	}
	values, filter, err := t.protect(e.Object)
	return translate.Source{SQL: "SELECT " + commas(values) + " FROM " + rows.As(rowAlias) + " WHERE " + filter, Columns: rows.Columns}, err
}

// Function implements translate.Catalog.
func (t *transaction) Function(name dbsql.Name) (*model.Object, error) {
	function := t.catalog.Get(dbsql.Function, name)
	if function != nil && function.Foreign != "" {
		return nil, unsupported("Calling the %s %s", function.Foreign, name)
	}
	return function, nil
}

// checkCloneSource fails as Databricks does, where a shallow clone reads the files of its source.
func (t *transaction) checkCloneSource(e *entry) error {
	if e.ShallowCloneOf == "" {
		return nil
	}
	for _, source := range t.catalog {
		if source.ID == e.ShallowCloneOf && source.Dropped.IsZero() {
			return nil
		}
	}
	return engine.Errorf("DELTA_SHALLOW_CLONE_FILE_NOT_FOUND", "%s is a shallow clone of a table that was dropped. UNDROP that table to read it.", e.Object.Name)
}

// expand notes that the definition of name is being translated, until done is called.
func (t *transaction) expand(name dbsql.Name, class string) (done func(), err error) {
	const maxDepth = 100
	switch {
	case slices.Contains(t.expanding, name):
		return nil, engine.Errorf(class, "%s depends on itself, by way of %s.", name, t.expanding[len(t.expanding)-1])
	case len(t.expanding) > maxDepth:
		return nil, engine.Errorf("VIEW_EXCEED_MAX_NESTED_DEPTH", "%s lies more than %d views deep.", name, maxDepth)
	}
	t.expanding = append(t.expanding, name)
	return func() { t.expanding = t.expanding[:len(t.expanding)-1] }, nil
}

func (t *transaction) viewQuery(name dbsql.Name, query *dbsql.Query) (translate.Source, error) {
	done, err := t.expand(name, "RECURSIVE_VIEW")
	if err != nil {
		return translate.Source{}, err
	}
	defer done()
	return t.session.Query(query)
}

// readView gives the columns that the view was created with, whatever its tables have gained since.
func (t *transaction) readView(e *entry) (none translate.Source, _ error) {
	view := e.Object
	query, err := dbsql.ParseQuery(view.Body)
	if err != nil {
		return none, unsupported("The query of %s (%v)", view.Name, err)
	}
	// The names in a view mean what they meant to its creator.
	asked := t.session.Schema
	t.session.Schema = e.CreatedIn
	rows, err := t.viewQuery(view.Name, query)
	t.session.Schema = asked
	if err != nil {
		return none, err
	}
	from, offered := byPosition(rows)
	names := slices.Clone(rows.Columns)
	values := make([]string, len(view.Columns))
	for i, column := range view.Columns {
		at := dbsql.FieldIndex(names, e.Selected[i])
		if at < 0 {
			return none, engine.Errorf("INCOMPATIBLE_VIEW_SCHEMA_CHANGE", "The query of %s no longer gives the column %s. Replace the view.", view.Name, dbsql.Ident(e.Selected[i]))
		}
		// Columns of one name are taken in turn.
		names[at].Name = ""
		value, err := translate.Cast(offered[at], column.Type)
		if err != nil {
			return none, err
		}
		values[i] = value.SQL
	}
	return translate.Source{SQL: "SELECT " + commas(values) + " FROM " + from, Columns: model.Fields(view.Columns)}, nil
}

// byPosition returns a relation for FROM, and its columns, whose names need not differ.
func byPosition(rows translate.Source) (from string, values []translate.Value) {
	const alias = "${rows}"
	rows.Columns = slices.Clone(rows.Columns)
	for i, column := range rows.Columns {
		rows.Columns[i].Name = "c" + strconv.Itoa(i)
		values = append(values, translate.Value{SQL: columnOf(alias, rows.Columns[i].Name), Type: column.Type})
	}
	return rows.As(alias), values
}

// protect returns each column as the user sees it, and the condition for a row to be seen, over rowAlias.
func (t *transaction) protect(o *model.Object) (values []string, filter string, err error) {
	done, err := t.expand(o.Name, "ROW_COLUMN_ACCESS.CYCLIC_DEPENDENCY")
	if err != nil {
		return nil, "", err
	}
	defer done()
	for _, column := range o.Columns {
		value := translate.Value{SQL: columnOf(rowAlias, column.Name)}
		if column.Mask != nil {
			if value, err = t.session.Expr(dbsql.CastTo(call(o, column.Mask, dbsql.Col(column.Name)), column.Type), rowScope(o)); err != nil {
				return nil, "", err
			}
		}
		values = append(values, value.SQL)
	}
	if o.RowFilter == nil {
		return values, "true", nil
	}
	visible, err := t.session.Condition(call(o, o.RowFilter), rowScope(o))
	return values, visible.SQL, err
}

// call returns the call that a binding stands for. What is not a column's name is a constant.
func call(o *model.Object, binding *model.Binding, args ...dbsql.Expr) *dbsql.Call {
	for _, text := range binding.Columns {
		if o.Column(text) != nil {
			args = append(args, dbsql.Col(text))
		} else {
			args = append(args, dbsql.ExprOrRaw(text))
		}
	}
	return &dbsql.Call{Name: binding.Function, Args: args}
}
