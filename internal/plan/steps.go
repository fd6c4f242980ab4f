package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/govern"
	"github.com/lakepact/lakepact/internal/model"
)

// add appends a main step of the least risk. The result is valid until the next step is added.
func (u *unit) add(title string, statement dbsql.Statement, undo ...dbsql.Statement) *Step {
	step := u.addSQL(title, dbsql.Print(statement))
	step.Undo = printAll(undo)
	return step
}

func printAll(statements []dbsql.Statement) []string {
	return convertAll(statements, func(s dbsql.Statement) string { return dbsql.Print(s) })
}

func (u *unit) addSQL(title, sql string) *Step {
	u.main = append(u.main, Step{Object: u.Name, Kind: u.Kind, Title: title, SQL: sql, Risk: Meta})
	return &u.main[len(u.main)-1]
}

func (u *unit) alter(title string, action dbsql.Action, undo ...dbsql.Action) *Step {
	return u.add(title, u.altering(action), convertAll(undo, u.altering)...)
}

func (u *unit) altering(action dbsql.Action) dbsql.Statement {
	return &dbsql.Alter{Kind: u.Kind, Name: u.Name, Action: action}
}

// later makes late steps of those that write adds.
func (u *unit) later(write func()) {
	n := len(u.main)
	write()
	u.late, u.main = append(u.late, u.main[n:]...), u.main[:n]
}

func (u *unit) writeStep(c change) {
	switch c := c.(type) {
	case setComment:
		comment := func(text string) dbsql.Statement { return &dbsql.CommentOn{Kind: u.Kind, Name: u.Name, Comment: text} }
		u.add(pick(c.after == "", "remove the comment", "set the comment"), comment(c.after), comment(c.before))
	case record:
		u.storeProperties("record what the contract names", map[string]string{govern.RecordProperty: c.text})
	case schemaRecord:
		u.writeSchemaRecord(c.text)
	case unmark:
		u.alter("take the record off the table", &dbsql.UnsetProperties{Keys: slices.Sorted(maps.Keys(c.before))}, &dbsql.SetProperties{Properties: c.before})
	case setTags:
		u.noteGovernedTags(c.after)
		u.setTags(c)
	case unsetTags:
		column := columnPath(c.column)
		u.add(words("untag", c.column, "("+list(slices.Sorted(maps.Keys(c.before)))+")"),
			u.tagging(column, &dbsql.UnsetTags{Column: column, Keys: slices.Sorted(maps.Keys(c.before))}), u.tagging(column, &dbsql.SetTags{Column: column, Tags: c.before}))
	case setProperties:
		u.setProperties(c)
	case unsetProperties:
		var undo []dbsql.Action
		if u.Live != nil {
			undo = append(undo, &dbsql.SetProperties{Properties: c.before})
		}
		u.alter("unset "+list(slices.Sorted(maps.Keys(c.before))), &dbsql.UnsetProperties{Keys: slices.Sorted(maps.Keys(c.before))}, undo...)
	case grant:
		u.noteCatalogUse(c.principal)
		u.add(words("grant", list(c.privileges), "to", c.principal), u.granting(holding(c), false), u.granting(holding(c), true))
	case revoke:
		u.add(words("revoke", list(c.privileges), "from", c.principal), u.granting(holding(c), true), u.granting(holding(c), false))
	case addConstraint:
		u.addConstraint(c)
	case dropConstraint:
		u.dropConstraint(c)
	case bind:
		u.bind(c)
	case hold:
		u.bind(bind(c)).Why = "hides every row from the restricted readers, until the masks and the real filter are bound"
	case recluster:
		u.alter(words("cluster by", cmp.Or(describeClustering(c.after), "nothing")), &c.after, &c.before).
			Why = "applies to rows written from now on; OPTIMIZE reclusters the others"
	case loadSeed:
		u.loadSeed(c.seed)
	default:
		u.writeColumnStep(c)
	}
}

func columnPath(column string) dbsql.Path {
	if column == "" {
		return nil
	}
	return dbsql.Path{column}
}

// tagging uses ALTER TABLE for a column, also a view's.
func (u *unit) tagging(column dbsql.Path, action dbsql.Action) dbsql.Statement {
	return &dbsql.Alter{Kind: pick(column == nil, u.Kind, dbsql.Table), Name: u.Name, Action: action}
}

func (u *unit) setTags(c setTags) {
	column := columnPath(c.column)
	var undo []dbsql.Statement
	if len(c.before) > 0 {
		undo = append(undo, u.tagging(column, &dbsql.SetTags{Column: column, Tags: c.before}))
	}
	if added := missingFrom(slices.Sorted(maps.Keys(c.before)), slices.Sorted(maps.Keys(c.after))); len(added) > 0 {
		undo = append(undo, u.tagging(column, &dbsql.UnsetTags{Column: column, Keys: added}))
	}
	u.add(words("tag", c.column, "("+list(slices.Sorted(maps.Keys(c.after)))+")"), u.tagging(column, &dbsql.SetTags{Column: column, Tags: c.after}), undo...)
}

// setProperties gives each property that turns a table feature on a step of its own.
func (u *unit) setProperties(c setProperties) {
	plain := overlay(c.after)
	for _, key := range slices.Sorted(maps.Keys(c.after)) {
		if f, ok := featureOf(key, c.after[key]); ok && u.Kind == dbsql.Table {
			u.enable(f)
			delete(plain, key)
		}
	}
	if len(plain) > 0 {
		u.storeProperties("set "+list(slices.Sorted(maps.Keys(plain))), plain)
	}
}

func (u *unit) storeProperties(title string, values map[string]string) {
	var before map[string]string
	var added []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if old, ok := u.properties[key]; ok {
			put(&before, key, old)
		} else {
			added = append(added, key)
		}
	}
	var undo []dbsql.Action
	if len(before) > 0 {
		undo = append(undo, &dbsql.SetProperties{Properties: before})
	}
	if len(added) > 0 && u.Kind != dbsql.Schema {
		undo = append(undo, &dbsql.UnsetProperties{Keys: added})
	}
	maps.Copy(u.properties, values)
	u.alter(title, &dbsql.SetProperties{Properties: values}, undo...)
}

func (u *unit) granting(h holding, revoke bool) dbsql.Statement {
	return &dbsql.Grant{Revoke: revoke, Privileges: h.privileges, Kind: u.Kind, Name: u.Name, Principal: h.principal}
}

func (u *unit) setOwner(c setOwner) {
	var undo []dbsql.Action
	if c.before != "" {
		undo = append(undo, &dbsql.SetOwner{Principal: c.before})
	}
	step := u.alter("make "+c.after+" the owner", &dbsql.SetOwner{Principal: c.after}, undo...)
	if u.spec.Owner != "" {
		step.Warnings = []string{"later changes need the caller to be " + c.after + ", a member of it, or to hold MANAGE"}
	}
}

// loadSeed records the digest last, so that a stop in between loads the same rows again.
func (u *unit) loadSeed(seed *model.Seed) {
	rows := convertAll(seed.Rows, func(row []string) []dbsql.Expr { return convertAll(row, dbsql.ExprOrRaw) })
	var load dbsql.Statement = &dbsql.Insert{Table: u.Name, Overwrite: true, Columns: seed.Columns, Query: &dbsql.Query{Body: &dbsql.Values{Rows: rows}}}
	if len(rows) == 0 {
		load = &dbsql.Delete{Table: dbsql.From(u.Name)}
	}
	step := u.add("seed "+diag.Count(len(rows), "row")+" from "+seed.Source, load)
	step.Risk = Rewrite
	if u.Live != nil {
		step.Risk, step.Why, step.Reseeds = Destructive, ReseedsWhy, true
		u.restoreOnly(step)
	}
	u.storeProperties("record the seed's digest", map[string]string{model.SeedProperty: seed.Digest})
}

// restoreOnly marks a step that no statement takes back.
func (u *unit) restoreOnly(step *Step) {
	step.RestorePoint = u.Live == nil || !u.Live.Protected()
	if !step.RestorePoint {
		step.Warnings = append(step.Warnings, "cannot be undone: a table with a mask or a row filter has no restore points")
	} else if u.Live != nil && u.want.Protected() {
		step.Warnings = append(step.Warnings, "its restore point cannot be used once the table has its mask or row filter")
	}
}

func exprOrNil(sql string) dbsql.Expr {
	if sql == "" {
		return nil
	}
	return dbsql.ExprOrRaw(sql)
}
