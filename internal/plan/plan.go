// Package plan compares desired objects with live ones: typed changes first, then steps as data.
// It does no I/O.
package plan

import (
	"slices"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/model"
)

// Plan is what would make a catalog match its files. Its JSON form is public.
type Plan struct {
	// Objects lists every object that was compared, changed or not, in the order of their steps.
	Objects []Object `json:"objects"`
	// Steps is never nil. It is in an order that satisfies every After.
	Steps []Step `json:"steps"`
	// Checks count, before any step runs, the rows that would break one.
	Checks []Check `json:"checks,omitempty"`
}

// Check is one query over a changing table as it is before the first step.
type Check struct {
	// Object is the table's name in the plan. SQL reads it under its former name, if it has one.
	Object dbsql.Name `json:"object"`
	// SQL gives one row, with a whole number for each of Counts, in order.
	SQL    string  `json:"sql"`
	Counts []Count `json:"counts"`
}

// Count is one figure of a Check.
type Count struct {
	// What follows a number of rows, as in: 3 rows "with NULL in region, which becomes NOT NULL".
	What string `json:"what"`
	// Blocking says that the plan must not start unless Rows is 0.
	Blocking bool `json:"blocking"`
	// Lost says that the plan discards values of these rows, so the table's swap is destructive unless Rows is 0.
	Lost bool `json:"lost,omitempty"`
	// Obscured says that a mask or a row filter may hide such rows from the caller, so that 0 would prove nothing.
	Obscured bool `json:"obscured,omitempty"`
	// Rows is nil until the query has run, and where it found none of rows that are obscured.
	Rows *int64 `json:"rows,omitempty"`
}

// Postcheck must hold after a step, or the step has failed.
type Postcheck struct {
	// SQL gives one boolean.
	SQL     string `json:"sql"`
	Failure string `json:"failure"`
}

// Action is what happens to an object, or to a part of it.
type Action string

// The actions.
const (
	Create    Action = "create"
	Update    Action = "update"
	Delete    Action = "delete"
	Unchanged Action = "unchanged"
	// Orphaned is managed, no longer described by any file, and kept.
	Orphaned Action = "orphaned"
	// Unmanaged is in one of the project's schemas, and someone else's.
	Unmanaged Action = "unmanaged"
)

// Changes reports whether the action does anything.
func (a Action) Changes() bool { return a == Create || a == Update || a == Delete }

// Object is one object's part of a plan.
type Object struct {
	Name   dbsql.Name       `json:"name"`
	Kind   dbsql.ObjectKind `json:"kind"`
	Action Action           `json:"action"`
	// FormerName is set where the plan renames the object. Live has that name.
	FormerName dbsql.Name `json:"former_name,omitzero"`
	// Project owned a table or view that the plan drops.
	Project string `json:"project,omitempty"`
	// Bytes is a table's size. It is nil until someone has measured it.
	Bytes *int64 `json:"bytes,omitempty"`
	// Changes describes each difference for a reader.
	Changes []Line `json:"changes,omitempty"`
	// Notes tell what was left alone, what is not enforced, and which hints are spent.
	Notes   []string      `json:"notes,omitempty"`
	Desired *model.Object `json:"desired,omitempty"`
	Live    *model.Object `json:"live,omitempty"`
}

// Key returns the object's key, under the name that it has after the plan.
func (o Object) Key() model.Key { return model.KeyOf(o.Kind, o.Name) }

// Line is one difference in words: Update, "column", "amount", "int", "bigint".
type Line struct {
	Action Action `json:"action"`
	What   string `json:"what"`
	Name   string `json:"name,omitempty"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Risk is what a step can cost. It is never empty.
type Risk string

// The risks, from the least.
const (
	// Meta changes definitions only.
	Meta Risk = "meta"
	// Feature upgrades a table's protocol, which older readers may not follow.
	Feature Risk = "feature"
	// Rewrite writes rows again, and loses none.
	Rewrite Risk = "rewrite"
	// Destructive can lose data, and is gated.
	Destructive Risk = "destructive"
)

// Role marks the steps that need more care than running their SQL.
type Role string

// The roles. Most steps have none.
const (
	// Copy reads the table into its staged copy. No step writes the table between Copy and Swap,
	// so its version must be the same before the one and before the other.
	Copy Role = "copy"
	// Swap replaces the table with its staged copy, in one commit.
	Swap Role = "swap"
	// Scratch makes or drops a private copy or its schema, and leaves the step's object alone.
	Scratch Role = "scratch"
	// Hook is a user's SQL, run as written.
	Hook Role = "hook"
	// Cleanup drops what nothing uses any more, or writes a schema's first record. If it fails, the plan still succeeds.
	Cleanup Role = "cleanup"
)

// Step is one statement, with all that is needed to review it, run it and take it back.
type Step struct {
	// ID counts from 1, in plan order.
	ID     int              `json:"id"`
	Object dbsql.Name       `json:"object"`
	Kind   dbsql.ObjectKind `json:"kind"`
	// Title says what the step does, as in "add column status".
	Title string `json:"title"`
	// SQL is empty only where Refusal says why the change cannot be made. Such a plan cannot run.
	SQL     string `json:"sql"`
	Refusal string `json:"refusal,omitempty"`
	// Call is set on a step that calls the workspace. Its SQL is then only comments, one for each thing that it does.
	Call *Call `json:"call,omitempty"`
	Risk Risk  `json:"risk"`
	// Why is shown to whoever approves, where the title does not explain the step or its risk.
	Why      string     `json:"why,omitempty"`
	Warnings []string   `json:"warnings,omitempty"`
	Role     Role       `json:"role,omitempty"`
	Verify   *Postcheck `json:"verify,omitempty"`
	// Recount is the table's Check as it must pass after a before hook, which may have changed the rows.
	Recount *Check `json:"recount,omitempty"`
	// Defines is what the function must read back as after the step. It may belong to the caller, or to its Owner.
	Defines *model.Object `json:"defines,omitempty"`
	// Reseeds marks a seed into a table that exists. It is destructive until someone finds that it loses no row.
	Reseeds bool `json:"reseeds,omitempty"`
	// RestorePoint asks for the table's version just before the step. Restoring it takes the step back.
	RestorePoint bool `json:"restore_point,omitempty"`
	// Undo takes the step back, once all later steps are taken back. A step with neither
	// Undo nor RestorePoint stays: a new schema, volume or function, or a table feature.
	Undo []string `json:"undo,omitempty"`
	// UndoCall takes a Call back.
	UndoCall *Call `json:"undo_call,omitempty"`
	// UndoUnbinds says that Undo takes a mask or a row filter off the table.
	UndoUnbinds bool `json:"undo_unbinds,omitempty"`
	// After lists the steps that must succeed first. Those on one object always form a chain.
	After []int `json:"after,omitempty"`
}

// ReseedsWhy is the Why of a step that Reseeds, while it is destructive.
const ReseedsWhy = "a seed replaces every row of the table"

// Key returns the key of the step's object.
func (s Step) Key() model.Key { return model.KeyOf(s.Kind, s.Object) }

// Empty reports whether nothing would change.
func (p *Plan) Empty() bool { return len(p.Steps) == 0 }

// Destructive returns the steps that can lose data.
func (p *Plan) Destructive() []Step {
	return p.stepsWhere(func(s Step) bool { return s.Risk == Destructive })
}

// Refused returns the steps that cannot run.
func (p *Plan) Refused() []Step { return p.stepsWhere(func(s Step) bool { return s.Refusal != "" }) }

func (p *Plan) stepsWhere(keep func(Step) bool) []Step {
	return slices.DeleteFunc(slices.Clone(p.Steps), func(s Step) bool { return !keep(s) })
}
