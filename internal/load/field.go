package load

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/lazy"
	"github.com/lakepact/lakepact/internal/model"
)

// field is one column on its way from a source to its declared type.
type field struct {
	name string
	// source is nil for a declared column that the source lacks, and declared for one that the contract lacks.
	source   *duck.Column
	declared *model.Column
	// typ is the type it gets.
	typ dbsql.Type
	duck.Conversion
	// hidden is set where no message may show a value.
	hidden bool
}

// fields is the declared columns in their order, and then the source's others in theirs.
type fields []field

// match pairs a source's columns with the declared ones, by name and without regard to case.
func match(declared []model.Column, source *duck.Relation) (fields, error) {
	unmatched := make(map[string]*duck.Column, len(source.Columns))
	for i, column := range source.Columns {
		unmatched[strings.ToLower(column.Name)] = &source.Columns[i]
	}
	var all fields
	for i, column := range declared {
		key := strings.ToLower(column.Name)
		all = append(all, field{name: column.Name, declared: &declared[i], source: unmatched[key], hidden: column.Sensitive || column.Mask != nil})
		delete(unmatched, key)
	}
	for _, column := range source.Columns {
		if extra := unmatched[strings.ToLower(column.Name)]; extra != nil {
			all = append(all, field{name: column.Name, source: extra})
		}
	}
	for i := range all {
		if err := all[i].convert(source.Notation); err != nil {
			return nil, fmt.Errorf("column %s: %w", all[i].name, err)
		}
	}
	return all, nil
}

// unstorable matches the DuckDB types that Parquet cannot hold as they are. It would round a HUGEINT to a double.
var unstorable = lazy.Regexp(`HUGEINT|BIGNUM|"NULL"|UNION\(|TUPLE\(|VARIANT`)

func (f *field) convert(notation duck.Notation) (err error) {
	if f.source == nil {
		f.typ = f.declared.Type
		f.Conversion, err = duck.Convert("NULL", "NULL", f.typ)
		return err
	}
	expr := duck.Ident(f.source.Name)
	keepsType := f.declared == nil || f.declared.Loose && f.declared.Accepts(f.source.Type)
	switch {
	case !keepsType:
		return f.retype(f.declared.Type, notation)
	case unstorable().MatchString(f.source.DuckType):
		return f.retype(f.source.Type, notation)
	default:
		f.typ, f.Conversion = f.source.Type, duck.Conversion{Value: expr, Strict: expr, Lost: "false"}
		return nil
	}
}

func (f *field) retype(to dbsql.Type, notation duck.Notation) (err error) {
	f.typ = to
	if to.Kind == dbsql.Double && f.source.DuckType == "VARCHAR" && (f.extra() || f.declared.Loose) {
		f.Conversion = notation.ExactDouble(duck.Ident(f.source.Name))
		return nil
	}
	f.Conversion, err = notation.Convert(duck.Ident(f.source.Name), f.source.DuckType, to)
	return err
}

func (all fields) find(name string) *field {
	if i := slices.IndexFunc(all, func(f field) bool { return strings.EqualFold(f.name, name) }); i >= 0 {
		return &all[i]
	}
	return nil
}

func (all fields) where(keep func(field) bool) fields {
	return slices.DeleteFunc(slices.Clone(all), func(f field) bool { return !keep(f) })
}

func (f field) missing() bool { return f.source == nil }
func (f field) present() bool { return f.source != nil }
func (f field) extra() bool   { return f.declared == nil }

func (f field) isDeclared() bool { return f.declared != nil }

func (all fields) names() []string {
	names := make([]string, len(all))
	for i, f := range all {
		names[i] = f.name
	}
	return names
}

// list names a few of the fields, for a message.
func (all fields) list() string {
	const shown = 12
	if len(all) > shown {
		return fmt.Sprintf("%s and %d more", all[:shown].list(), len(all)-shown)
	}
	return strings.Join(all.names(), ", ")
}

// selectFrom returns the query that converts the rows, and fails on a value that it would lose.
func (all fields) selectFrom(from string) string {
	items, inner := make([]string, len(all)), []string{"*"}
	for i, f := range all {
		if items[i] = f.Strict; f.StrictGiven != nil {
			value := fmt.Sprintf("lakepact_value_%d", i)
			items[i], inner = f.StrictGiven(value), append(inner, f.Value+" AS "+value)
		}
		items[i] += " AS " + duck.Ident(f.name)
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM (SELECT " + strings.Join(inner, ", ") + " FROM " + from + ")"
}

// sourceFor describes files to the reader, so that declared columns come exactly as they are written.
func sourceFor(files []string, format string, declared []model.Column) duck.Source {
	source := duck.Source{Files: files, Format: format}
	for _, column := range declared {
		source.Expected = append(source.Expected, column.Name)
		if column.Coarse() {
			source.Coarse = append(source.Coarse, column.Name)
		}
		// A loose type of one of these families leaves the choice to the values.
		open := column.Type.IsNumeric() || column.Type.IsNested() || column.Type.Kind == dbsql.TimestampNTZ
		if !column.Loose || !open {
			source.AsWritten = append(source.AsWritten, column.Name)
			if column.Type.Contains(dbsql.Double) || column.Type.Contains(dbsql.Float) {
				source.Rounded = append(source.Rounded, column.Name)
			}
		}
	}
	return source
}

// stage writes the converted rows to a Parquet file in one pass. Only after a failure does it look for the cause.
func (r *run) stage(ctx context.Context, t *target, all fields, from string) (err error) {
	r.opts.Progress("staging")
	t.staged = r.scratch("output-%d.parquet", len(r.result.Outputs))
	if t.Rows, err = r.exec(ctx, copyTo(all.selectFrom(from), t.staged, "parquet")); err != nil {
		return r.blameValues(ctx, err, all, from, t.Dataset.Pos)
	}
	t.whole, t.Total = t.staged, t.Rows
	if !slices.Contains(r.result.Outputs, t.Output) {
		r.result.Outputs = append(r.result.Outputs, t.Output)
	}
	return nil
}

func stagedRows(parquet string) string {
	return "read_parquet(" + duck.List(duck.ExactPaths(parquet)) + ", hive_partitioning = false)"
}

func copyTo(query, file, format string) string {
	return fmt.Sprintf("COPY (%s) TO %s (FORMAT %s)", query, duck.Quote(file), format)
}

// blameValues returns the loss that made a conversion fail, or else the failure itself.
func (r *run) blameValues(ctx context.Context, failure error, all fields, from string, pos diag.Pos) error {
	if _, located := errors.AsType[*diag.Diagnostic](failure); located {
		return failure
	}
	if err := r.findLoss(ctx, all, from, pos); err != nil {
		return err
	}
	return failure
}

// findLoss returns an error that shows the values which their declared types cannot hold, if there are any.
func (r *run) findLoss(ctx context.Context, all fields, from string, pos diag.Pos) error {
	all = all.where(func(f field) bool { return f.Lost != "false" })
	if len(all) == 0 {
		return nil
	}
	counts, examples := make([]int64, len(all)), make([]sql.NullString, len(all))
	var flags, items []string
	var into []any
	for i, f := range all {
		flags = append(flags, fmt.Sprintf("CASE WHEN %s THEN left(CAST(%s AS VARCHAR), 80) END AS lost_%d", f.Lost, duck.Ident(f.source.Name), i))
		items = append(items, fmt.Sprintf("count(lost_%d), any_value(lost_%[1]d)", i))
		into = append(into, &counts[i], &examples[i])
	}
	if err := r.fetch(ctx, "SELECT "+strings.Join(items, ", ")+" FROM (SELECT "+strings.Join(flags, ", ")+" FROM "+from+")", into...); err != nil {
		return err
	}
	var problem *diag.Diagnostic
	for i, f := range all {
		f.hidden = f.hidden || r.secretive // A value of the wrong type may have slipped out of a hidden column.
		switch {
		case counts[i] == 0:
		case problem == nil:
			if f.declared != nil && f.declared.Pos.File != "" {
				pos = f.declared.Pos
			}
			problem = diag.Errorf(pos, "value-lost", "%s", f.loss(counts[i], examples[i].String)).Fixf("%s", f.lossFix(examples[i].String))
		default:
			problem.Text += "; " + f.loss(counts[i], examples[i].String)
		}
	}
	if problem == nil {
		return nil
	}
	return problem
}

func (f field) loss(count int64, example string) string {
	text := fmt.Sprintf("column %s has %s that %s cannot hold", f.name, plural(count, "value"), f.typ)
	if f.hidden {
		return text + " (not shown, as the data is sensitive)"
	}
	if f.source.DuckType == "JSON" {
		return text + ", such as " + example
	}
	return fmt.Sprintf("%s, such as %q", text, example)
}

var shortened = lazy.Regexp(duck.ShortenedNumber)

func (f field) lossFix(example string) string {
	fromText := f.source.Type.IsText() || f.source.Type.Kind == dbsql.Variant
	switch {
	case f.source.DuckType == "JSON" && f.typ.Kind == dbsql.Decimal:
		return "correct the values, or declare a type that holds them; in JSON, write a fraction of more than 15 digits as a string"
	case f.source.DuckType == "JSON" && f.typ.IsText() && f.typ.Length == 0:
		return "write the values as JSON strings, as the reader cannot tell 1.50 from 1.5; or declare the column as a number"
	case fromText && f.typ.IsFloat():
		return "correct the values; for more than 15 digits declare decimal(p,s), or double to round them; for 1.234,5 set the reader options decimal_separator and thousands, and for n/a set nullstr"
	case fromText && f.typ.IsNumeric() && shortened().MatchString(example):
		return "export the numbers with all their digits: a spreadsheet cuts a long one to six, unless its column is formatted as text"
	case fromText && f.typ.IsNumeric():
		return "correct the values, or declare a type that holds them; for 1.234,5 set the reader options decimal_separator and thousands, and for n/a set nullstr"
	case fromText && f.typ.Kind == dbsql.Boolean:
		return "write true or false, yes or no, or 1 or 0; or declare the column as string"
	case fromText && f.typ.Kind == dbsql.Date:
		return "write dates as 2024-01-31, or set the reader option dateformat, such as %d/%m/%Y, with %y for a year of two digits; a time of day needs the type timestamp"
	case fromText && f.typ.IsTimestamp():
		return "write times as 2024-01-31 10:00:00, to the microsecond, or set the reader option timestampformat; a zone needs the type timestamptz, and is written as Z, +01:00 or Europe/London, not as BST"
	default:
		return "declare a type that holds the values, or round or cast them in SQL to say that the loss is meant"
	}
}
