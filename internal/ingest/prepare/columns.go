package prepare

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/model"
)

// keep selects columns, spelled as the contract spells them. With none listed, it keeps all.
func (r *rows) keep(listed []model.ColumnRef) error {
	wanted := slices.DeleteFunc(slices.Clone(r.columns), func(c column) bool {
		return len(listed) > 0 && !slices.ContainsFunc(listed, func(ref model.ColumnRef) bool { return strings.EqualFold(ref.Name, c.Name) })
	})
	if name, ok := repeated(wanted); ok {
		return diag.Errorf(diag.Pos{}, "repeated-column", "the source has more than one column called %q, and letter case does not tell columns apart", name).
			Fixf("give each its own name in the source's query or schema")
	}
	if len(listed) == 0 {
		return nil
	}
	var kept []column
	for _, ref := range listed {
		c, err := r.find("select_columns", ref)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(kept, func(k column) bool { return strings.EqualFold(k.Name, ref.Name) }) {
			return diag.Errorf(ref.Pos, "repeated-column", "select_columns names %q twice", ref.Name).Fixf("list it once")
		}
		kept = append(kept, c.renamed(ref.Name))
	}
	r.columns = kept
	r.nest()
	return nil
}

func (c column) renamed(name string) column {
	if name == c.Name {
		return c
	}
	return column{dbsql.Field{Name: name, Type: c.Type}, c.expr()}
}

func (r *rows) rename(renamings []model.Renaming) error {
	if len(renamings) == 0 {
		return nil
	}
	renamed := slices.Clone(r.columns)
	for _, renaming := range renamings {
		c, err := r.find("column_mapping", renaming.From)
		if err != nil {
			return err
		}
		at := r.index(c.Name)
		if renamed[at].value != nil {
			return diag.Errorf(renaming.From.Pos, "repeated-column", "column_mapping renames %q twice", c.Name).Fixf("list it once")
		}
		renamed[at] = c.renamed(renaming.To)
		if _, twice := repeated(renamed); twice || !slices.Contains([]int{-1, at}, r.index(renaming.To)) {
			return diag.Errorf(renaming.From.Pos, "repeated-column", "column_mapping renames %q to %q, and another column has that name", c.Name, renaming.To).
				Fixf("choose another name, or leave the other column out of select_columns")
		}
	}
	r.columns = renamed
	r.nest()
	return nil
}

func (r *rows) cast(step model.Retype) error {
	c, err := r.find("transform.cast", step.Column)
	if err != nil {
		return err
	}
	to := step.To.Unbounded()
	value := dbsql.CastTo(dbsql.Col(c.Name), to)
	if r.load.Cast != nil {
		value = r.load.Cast(c.Field, to)
	}
	r.set(c.Name, value, to)
	r.checkpoint("the cast of "+c.Name, step.Column.Pos)
	return nil
}

func (r *rows) standardize(step model.Standardize) error {
	c, err := r.find("transform.standardize", step.Column)
	if err != nil {
		return err
	}
	if c.Type.IsNested() {
		return diag.Errorf(step.Column.Pos, "wrong-column-type", "transform.standardize cleans text, and %q is %s", c.Name, c.Type)
	}
	text, changed := asText(c), false
	for _, flag := range []struct {
		on       bool
		function string
		more     []dbsql.Expr
	}{
		{step.NormalizeWhitespace, "regexp_replace", []dbsql.Expr{dbsql.Text(`\s+`), dbsql.Text(" ")}},
		{step.Trim, "trim", nil},
		{step.Lower, "lower", nil},
		{step.Upper, "upper", nil},
	} {
		if flag.on {
			text, changed = dbsql.Fn(flag.function, append([]dbsql.Expr{text}, flag.more...)...), true
		}
	}
	switch {
	case changed && step.EmptyAsNull:
		r.set(c.Name, dbsql.Fn("nullif", text, dbsql.Text("")), tString)
	case changed:
		r.set(c.Name, text, tString)
	case step.EmptyAsNull:
		// Alone, this flag leaves the type as it is.
		r.set(c.Name, dbsql.If(dbsql.Op(text, "<>", dbsql.Text("")), dbsql.Col(c.Name), nil), c.Type)
	}
	return nil
}

func asText(c column) dbsql.Expr {
	if c.Type.IsText() {
		return dbsql.Col(c.Name)
	}
	return dbsql.CastTo(dbsql.Col(c.Name), tString)
}

func (r *rows) derive(step model.Derived) error {
	name := "the expression of " + step.Name
	t, err := r.typeOf(name, step)
	if err != nil {
		return err
	}
	// A generator must be the only one in its SELECT, and stand beside no window function.
	if mayGenerate(step.Expr) {
		r.nest()
		defer r.nest()
	}
	r.set(step.Name, step.Expr, t)
	r.checkpoint(name, step.Pos)
	return nil
}

// typeOf checks a user's expression, and returns its type if that can be told without the engine.
func (r *rows) typeOf(name string, step model.Derived) (dbsql.Type, error) {
	switch x := step.Expr.(type) {
	case *dbsql.Column:
		if r.index(x.Path[0]) >= 0 {
			_, t, err := r.follow(name, x.Path, step.Pos)
			return t, err
		}
	case *dbsql.Cast:
		if _, isColumn := x.X.(*dbsql.Column); isColumn {
			return x.To.Unbounded(), r.check(name, x, step.Pos)
		}
	}
	return dbsql.Type{}, r.check(name, step.Expr, step.Pos)
}

func mayGenerate(x dbsql.Expr) bool {
	call, isCall := x.(*dbsql.Call)
	_, isRaw := x.(*dbsql.Raw)
	return isRaw || isCall && call.IsGenerator()
}

func (r *rows) filter(condition dbsql.Expr, pos diag.Pos) error {
	if condition == nil {
		return nil
	}
	if err := r.check("filter_expression", condition, pos); err != nil {
		return err
	}
	r.restrict(condition)
	r.checkpoint("filter_expression", pos)
	return nil
}

func (r *rows) compositeKey(key model.CompositeKey) error {
	parts := []dbsql.Expr{dbsql.Text("|")}
	for _, ref := range key.Columns {
		c, err := r.find("the composite key "+key.Name, ref)
		if err != nil {
			return err
		}
		parts = append(parts, dbsql.Fn("coalesce", asText(c), dbsql.Text("")))
	}
	r.set(key.Name, dbsql.Fn("concat_ws", parts...), tString)
	return nil
}

func (r *rows) narrow() error {
	if r.load.Narrow == nil {
		return nil
	}
	condition, err := r.load.Narrow(r.fields())
	if condition != nil {
		r.restrict(condition)
	}
	return err
}
