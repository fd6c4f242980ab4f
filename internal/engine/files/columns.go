package files

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/engine/translate"
	"github.com/lakepact/lakepact/internal/model"
)

// column is a column of the file, and the type to read it as.
type column struct {
	duck.Column
	as dbsql.Type
	// wider lists the other types of the declared family, to try where a value does not fit.
	wider []dbsql.Type
}

// read settles each column's type, and the SQL that gives it.
func (f *File) read(ctx context.Context, source duck.Source, declared []model.Column) error {
	names := make([]string, len(declared))
	for i, c := range declared {
		if names[i] = c.Name; c.Coarse() {
			source.Coarse = append(source.Coarse, c.Name)
		}
	}
	source.Expected, source.AsWritten = names, names
	relation, err := duck.Read(ctx, f.db, source)
	if err != nil {
		return err
	}
	f.Notes = relation.Notes
	if len(relation.Columns) == 0 {
		f.readNothing(source.Format, declared)
		return nil
	}

	columns := make([]*column, len(relation.Columns))
	for i, found := range relation.Columns {
		columns[i] = &column{Column: found, as: found.Type}
		if want := model.FindColumn(declared, found.Name); want != nil && !f.typed {
			columns[i].as, columns[i].wider = family(want)
		}
	}
	if !f.typed {
		if err := f.judge(ctx, relation, columns); err != nil {
			return duck.ReadError(err)
		}
	}

	items := make([]string, len(columns))
	for i, c := range columns {
		conversion, err := c.convert(relation, c.as)
		if err != nil {
			return err
		}
		items[i] = conversion.Value
		f.Columns = append(f.Columns, dbsql.Field{Name: c.Name, Type: c.as})
	}
	f.source = translate.Source{SQL: "SELECT " + strings.Join(items, ", ") + " FROM " + relation.SQL, Columns: f.Columns, Large: f.typed && isLarge(source.Files)}
	return nil
}

// isLarge reports whether files take longer to scan than a query does to plan.
func isLarge(paths []string) bool {
	const large = 2 << 20
	var size int64
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return size >= large
}

// readNothing serves a file with no content. JSON has no header, so without a record it has the declared columns.
func (f *File) readNothing(format string, declared []model.Column) {
	fields := []dbsql.Field{{Name: "lakepact_nothing", Type: dbsql.Of(dbsql.Int)}}
	if format != "csv" && len(declared) > 0 {
		fields = nil
		for _, c := range declared {
			fields = append(fields, dbsql.Field{Name: c.Name, Type: c.Type.Bare()})
		}
		f.Columns = fields
	}
	items := make([]string, len(fields))
	for i, field := range fields {
		items[i] = "CAST(NULL AS " + duck.Type(field.Type) + ")"
	}
	f.source = translate.Source{SQL: "SELECT " + strings.Join(items, ", ") + " WHERE false", Columns: fields}
}

// family returns the types that text may have to satisfy a declared column, the closest first.
// Whole numbers are a family of their own: 1.5 is no int, however large an int may be.
func family(c *model.Column) (closest dbsql.Type, wider []dbsql.Type) {
	whole := dbsql.DecimalOf(dbsql.MaxPrecision, 0)
	switch t := c.Type.Bare(); {
	case t.IsText():
		return dbsql.Of(dbsql.String), nil
	case t.IsInteger():
		return t, []dbsql.Type{whole}
	case t.IsNumeric():
		return t, []dbsql.Type{whole, dbsql.DecimalOf(dbsql.MaxPrecision, 18), dbsql.Of(dbsql.Double)}
	case t.Kind == dbsql.TimestampNTZ:
		return t, []dbsql.Type{dbsql.Of(dbsql.Timestamp)}
	default:
		return t, nil
	}
}

func (c *column) convert(relation *duck.Relation, to dbsql.Type) (duck.Conversion, error) {
	conversion, err := relation.Notation.Convert(duck.Ident(c.Name), c.DuckType, to)
	if err != nil {
		return conversion, fmt.Errorf("column %s: %w", c.Name, err)
	}
	return conversion, nil
}

// judge reads every value. A second scan is needed only where some do not fit the closest type.
func (f *File) judge(ctx context.Context, relation *duck.Relation, columns []*column) error {
	var conditions []string
	for _, c := range columns {
		conversion, err := c.convert(relation, c.as)
		if err != nil {
			return err
		}
		// Reading every column brings out any fault of the file here, where the error can be given its line.
		conditions = append(conditions, conversion.Lost, duck.Ident(c.Name)+" IS NULL")
	}
	lost, err := f.countWhere(ctx, relation, conditions)
	if err != nil {
		return err
	}
	var doubtful []*column
	for i, c := range columns {
		if lost[2*i] > 0 && !c.as.IsText() { // Any value is a good string.
			doubtful = append(doubtful, c)
		}
	}
	return f.widen(ctx, relation, doubtful)
}

// widen gives each column the first type of its family that holds all its values.
func (f *File) widen(ctx context.Context, relation *duck.Relation, columns []*column) error {
	var conditions []string
	for _, c := range columns {
		var each []string
		for _, t := range slices.Concat([]dbsql.Type{c.as}, c.wider) {
			conversion, err := c.convert(relation, t)
			if err != nil {
				return err
			}
			each = append(each, conversion.Lost)
		}
		conditions = append(append(conditions, strings.Join(each, " AND ")), each[1:]...)
	}
	lost, err := f.countWhere(ctx, relation, conditions)
	if err != nil {
		return err
	}
	for _, c := range columns {
		misfits, byType := lost[0], lost[1:1+len(c.wider)]
		lost = lost[1+len(c.wider):]
		switch i := slices.Index(byType, 0); {
		case misfits > 0:
			f.misfits[strings.ToLower(c.Name)], c.as = misfits, dbsql.Of(dbsql.String)
		case i >= 0:
			c.as = c.wider[i]
		default:
			// Each value fits some type but no type fits all, so the last and widest takes them approximately.
			c.as = c.wider[len(c.wider)-1]
		}
	}
	return nil
}

// countWhere counts, in one scan, the rows that meet each condition.
func (f *File) countWhere(ctx context.Context, relation *duck.Relation, conditions []string) ([]int64, error) {
	if len(conditions) == 0 {
		return nil, nil
	}
	counts := make([]int64, len(conditions))
	items, targets := make([]string, len(conditions)), make([]any, len(conditions))
	for i, condition := range conditions {
		items[i], targets[i] = "count(CASE WHEN "+condition+" THEN 1 END)", &counts[i]
	}
	return counts, f.db.QueryRowContext(ctx, "SELECT "+strings.Join(items, ", ")+" FROM "+relation.SQL).Scan(targets...)
}
