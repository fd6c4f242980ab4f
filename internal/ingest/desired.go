package ingest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/model"
)

// askedBy returns what a contract says of its table, less what its policies ignore or only want compared.
func askedBy(work *model.Ingestion) *model.Object {
	asked := *work.Table
	asked.Columns = slices.Clone(asked.Columns)
	annotates, protects := work.Enforcement.Annotations != "ignore", appliesAccess(work)
	if !annotates {
		asked.Comment, asked.Tags = "", nil
	}
	if !protects {
		asked.Grants, asked.RowFilter = nil, nil
	}
	for i := range asked.Columns {
		if !annotates {
			asked.Columns[i].Comment, asked.Columns[i].Tags = "", nil
		}
		if !protects {
			asked.Columns[i].Mask = nil
		}
	}
	return &asked
}

func appliesAccess(work *model.Ingestion) bool {
	return work.Enforcement.Access != "ignore" && work.Enforcement.Access != "validate_only"
}

func (l *load) asked() *model.Object { return askedBy(l.Ingestion) }

// wanted returns the table as it must be before the batch is written.
func (r *run) wanted() (*model.Object, diag.List) {
	want, diags := desired(r.Ingestion, r.live, r.stored, false)
	protectAs(want, r.others())
	return want, diags
}

// protectAs adds the masks and the row filter that other steps give the table, as any step may be the first to run.
func protectAs(want *model.Object, others []*model.Ingestion) {
	for _, other := range others {
		asked := askedBy(other)
		want.RowFilter = cmp.Or(want.RowFilter, asked.RowFilter)
		for _, said := range asked.Columns {
			if column := want.Column(said.Name); column != nil {
				column.Mask = cmp.Or(column.Mask, said.Mask)
			}
		}
	}
}

// Governed returns what plan and apply hold a loaded table to: all that its last step says, the protection of the
// others, and nothing of its shape. Only they revoke unmanaged grants, as a person sees the plan.
func Governed(steps []*model.Ingestion, live *model.Object) (*model.Object, diag.List) {
	want, diags := desired(steps[len(steps)-1], live, live.Columns, true)
	if slices.ContainsFunc(steps, func(step *model.Ingestion) bool { return step.ShapePolicy != model.ShapeStrict }) {
		awaitColumns(diags)
	}
	protectAs(want, steps)
	want.Intent.GovernanceOnly, want.ClusterBy = true, nil
	for i, column := range want.Columns {
		want.Columns[i].Field = dbsql.Field{Name: column.Name, Comment: column.Comment}
	}
	return want, diags
}

// awaitColumns is for columns that the next load may add. A mask stays an error: its name may be a slip for that of
// a column that is readable now.
func awaitColumns(diags diag.List) {
	for _, d := range diags {
		switch d.Code {
		case "annotation-unused":
			d.Severity = diag.Warning
			fallthrough
		case "column-missing":
			d.Fixf("if the next load brings the column, run lakepact build; otherwise %s", d.Fix)
		}
	}
}

// desired returns a table for the planner: the columns given, with what the contract says of them. It takes nothing
// from the live table, which may be nil, unless revoke is set and the contract wants unmanaged grants revoked.
func desired(work *model.Ingestion, live *model.Object, columns []model.Column, revoke bool) (*model.Object, diag.List) {
	var diags diag.List
	want := askedBy(work)
	said := want.Columns
	want.Kind, want.Columns = dbsql.Table, nil
	want.Intent.GovernanceOnly, want.Intent.Claim, want.Intent.Project = false, false, ""
	want.Intent.Keep = model.Keep{Comments: true, Partitions: true, Clustering: true, Expressions: true}
	for _, column := range columns {
		want.Columns = append(want.Columns, model.Column{Field: column.Field})
	}
	for _, s := range said {
		switch column := want.Column(s.Name); {
		case column != nil:
			column.Tags, column.Mask, column.Sensitive = s.Tags, s.Mask, s.Sensitive
			if s.Comment != "" {
				column.Comment = s.Comment
			}
		case s.Mask != nil:
			diags.Errorf(s.Pos, "column-missing", "a mask is for the column %s, which %s does not have", s.Name, want.Name).Suggest(s.Name, dbsql.FieldNames(model.Fields(columns)))
		case s.Comment != "" || len(s.Tags) > 0:
			severity := map[bool]diag.Severity{true: diag.Error, false: diag.Warning}[work.Enforcement.Annotations == "fail"]
			diags.Add(severity, s.Pos, "annotation-unused", "an annotation is for the column %s, which %s does not have", s.Name, want.Name).Suggest(s.Name, dbsql.FieldNames(model.Fields(columns)))
		}
	}
	if live == nil {
		return want, diags
	}
	if len(want.PartitionBy) > 0 && !dbsql.Path(want.PartitionBy).Equal(live.PartitionBy) {
		diags.Warnf(want.Pos, "partitions-kept", "%s keeps the layout it has, as partition_columns count only when a table is created", want.Name)
	}
	want.PartitionBy = nil
	want.Grants = withHeld(want.Grants, live.Grants, revoke && work.Enforcement.RevokeUnmanaged && appliesAccess(work))
	return want, diags
}

// withHeld adds to the grants what their principals hold besides or, to revoke, each other principal with nothing.
func withHeld(want, held model.Grants, revoke bool) model.Grants {
	all := maps.Clone(want)
	for principal, privileges := range held {
		switch name := spelling(want, principal); {
		case name != "" && !revoke:
			all.Add(name, privileges...)
		case name == "" && revoke:
			all.Add(principal)
		}
	}
	return all
}

// spelling finds a principal without regard to case, or returns "".
func spelling(grants model.Grants, principal string) string {
	for name := range grants {
		if strings.EqualFold(name, principal) {
			return name
		}
	}
	return ""
}

// surplus lists what a holds and b does not, as "SELECT to analysts".
func surplus(a, b model.Grants) (found []string) {
	for _, principal := range slices.Sorted(maps.Keys(a)) {
		for _, privilege := range a[principal] {
			if !slices.Contains(b[spelling(b, principal)], privilege) {
				found = append(found, privilege+" to "+principal)
			}
		}
	}
	return found
}
