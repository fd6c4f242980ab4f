package source

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/engine/translate"
)

// The forms that Spark's CSV reader takes. They are stricter than a cast.
const (
	wholeForm   = `[+-]?\d+`
	decimalForm = `[+-]?(\d+\.?\d*|\.\d+|\d{1,3}(,\d{3})+(\.\d*)?)([eE][+-]?\d+)?`
	doubleForm  = `\s*[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?[dDfF]?|NaN|Infinity)\s*|-?Inf`
	booleanForm = `(?i)true|false`
	dateForm    = `\d{4}-\d\d-\d\d`
	timeForm    = `\s*\d{4}-\d.*`
)

// serialForm is a spreadsheet's number of a day, such as 45323, which Spark's cast takes for a year.
const serialForm = `\s*\d{5,}\s*`

func hasForm(x, form string) string { return "regexp_full_match(" + x + ", " + duck.Quote(form) + ")" }

// parse returns the SQL that reads the text x as a type, or gives NULL.
func (s *scan) parse(x string, to dbsql.Type) (string, error) {
	when := func(form, text string) (string, error) {
		value, err := sparkSQL(dbsql.TryCastTo(cellValue, to), text)
		return "CASE WHEN " + hasForm(x, form) + " THEN " + value + " END", err
	}
	switch {
	case to.IsText():
		return x, nil
	case to.IsInteger():
		return "CASE WHEN " + hasForm(x, wholeForm) + " THEN TRY_CAST(" + x + " AS " + duck.Type(to) + ") END", nil
	case to.IsFloat():
		return "CASE WHEN " + hasForm(x, doubleForm) + " THEN TRY_CAST(CASE WHEN " + x + " LIKE '%Inf' THEN " + x + " ELSE rtrim(" + x + ", 'dDfF ') END AS " + duck.Type(to) + ") END", nil
	case to.Kind == dbsql.Decimal:
		return when(decimalForm, "replace("+x+", ',', '')")
	case to.Kind == dbsql.Boolean:
		return when(booleanForm, x)
	case to.Kind == dbsql.Binary:
		return "encode(" + x + ")", nil
	case to.IsDatetime():
		return s.parseTime(x, to)
	default:
		return "", s.errorf("type-unsupported", "a cell of text cannot be read as %s", to).Fixf("read it as STRING, and convert it with shape.parse_json")
	}
}

var formatOptions = map[dbsql.Kind]string{dbsql.Date: "dateformat", dbsql.Timestamp: "timestampformat", dbsql.TimestampNTZ: "timestampntzformat"}

func (s *scan) parseTime(x string, to dbsql.Type) (string, error) {
	pattern := s.wanted.Options[formatOptions[to.Kind]]
	if pattern == "" {
		value, err := sparkSQL(dbsql.TryCastTo(cellValue, to), x)
		return "CASE WHEN strlen(" + x + ") < 10 AND " + hasForm(x, serialForm) + " THEN NULL ELSE " + value + " END", err
	}
	return sparkSQL(dbsql.CastTo(dbsql.Fn("try_to_timestamp", cellValue, dbsql.Text(pattern)), to), x)
}

var cellValue = dbsql.Col("cell")

// sparkSQL translates an expression of cellValue, so that the local engine and its readers agree on every date and number.
func sparkSQL(x dbsql.Expr, text string) (string, error) {
	scope := translate.Table{Alias: "_lakepact", Columns: []dbsql.Field{{Name: "cell", Type: dbsql.Of(dbsql.String)}}}
	value, err := new(translate.Session).Expr(x, scope)
	return strings.ReplaceAll(value.SQL, `"_lakepact"."cell"`, text), err
}

func (s *scan) cell(field dbsql.Field, x string) (column, error) {
	value, err := s.parse(x, field.Type)
	c := column{Field: field, value: value}
	if !field.Type.IsText() {
		c.misfit = x + " IS NOT NULL AND " + value + " IS NULL"
	}
	if field.Type.Kind == dbsql.Decimal {
		c.rounded = rounds(x, field.Type)
	}
	return c, err
}

// rounds is true where a decimal does not keep the text x as it is.
func rounds(x string, to dbsql.Type) string {
	converted, _ := duck.Convert("replace("+x+", ',', '')", "VARCHAR", to) // Only the name of the type could be at fault.
	return converted.Lost
}

// What a cell can be, as bits, in the order that Spark tries.
const (
	isInt = 1 << iota
	isBigInt
	isDecimal
	isDouble
	isDate
	isTimestamp
	isBoolean
	isString
)

// infer gives each text the type that Spark infers from all its values, in one scan.
func (s *scan) infer(ctx context.Context, from string, texts []string) ([]dbsql.Type, error) {
	kinds, digits := make([]sql.NullInt64, len(texts)), make([]sql.NullInt64, len(texts))
	var items []string
	var into []any
	for i, x := range texts {
		kind, err := s.kindOf(x)
		if err != nil {
			return nil, err
		}
		items = append(items, "bit_or("+kind+")", "max(CASE WHEN strlen("+x+") > 18 THEN strlen(ltrim("+x+", '+-0')) END)")
		into = append(into, &kinds[i], &digits[i])
	}
	if err := s.db.QueryRowContext(ctx, "SELECT "+strings.Join(items, ", ")+" FROM "+from).Scan(into...); err != nil {
		return nil, err
	}
	types := make([]dbsql.Type, len(texts))
	for i := range types {
		types[i] = s.commonType(kinds[i].Int64, int(digits[i].Int64))
	}
	return types, nil
}

func (s *scan) kindOf(x string) (string, error) {
	date, err := s.parseTime(x, dbsql.Of(dbsql.Date))
	if err != nil {
		return "", err
	}
	timestamp, err := s.parseTime(x, dbsql.Of(dbsql.Timestamp))
	if s.wanted.Options["dateformat"] == "" {
		date = "CASE WHEN " + hasForm(x, dateForm) + " THEN TRY_CAST(" + x + " AS DATE) END"
	}
	if strings.EqualFold(s.wanted.Options["preferdate"], "false") {
		date = "NULL"
	}
	if s.wanted.Options["timestampformat"] == "" {
		timestamp = "CASE WHEN " + hasForm(x, timeForm) + " THEN " + timestamp + " END"
	}
	whole := fmt.Sprintf("CASE WHEN TRY_CAST(%s AS INTEGER) IS NOT NULL THEN %d WHEN TRY_CAST(%[1]s AS BIGINT) IS NOT NULL THEN %[3]d"+
		" WHEN strlen(ltrim(%[1]s, '+-0')) <= %[4]d THEN %[5]d ELSE %[6]d END", x, isInt, isBigInt, dbsql.MaxPrecision, isDecimal, isDouble)
	return fmt.Sprintf("CASE WHEN %s IS NULL THEN 0 WHEN %s THEN %s WHEN %s THEN %d WHEN %s IS NOT NULL THEN %d WHEN %s IS NOT NULL THEN %d WHEN %s THEN %d ELSE %d END",
		x, hasForm(x, wholeForm), whole, hasForm(x, doubleForm), isDouble, date, isDate, timestamp, isTimestamp, hasForm(x, booleanForm), isBoolean, isString), err
}

func (s *scan) commonType(kinds int64, digits int) dbsql.Type {
	within := func(allowed int64) bool { return kinds != 0 && kinds&^allowed == 0 }
	switch {
	case within(isInt):
		return dbsql.Of(dbsql.Int)
	case within(isInt | isBigInt):
		return dbsql.Of(dbsql.BigInt)
	case within(isInt | isDecimal):
		return dbsql.DecimalOf(digits, 0)
	case within(isInt | isBigInt | isDecimal):
		return dbsql.DecimalOf(max(digits, 20), 0)
	case within(isInt | isBigInt | isDecimal | isDouble):
		return dbsql.Of(dbsql.Double)
	case within(isDate):
		return dbsql.Of(dbsql.Date)
	case within(isTimestamp), within(isDate|isTimestamp) && s.wanted.Options["dateformat"]+s.wanted.Options["timestampformat"] == "":
		return dbsql.Of(dbsql.Timestamp)
	case within(isBoolean):
		return dbsql.Of(dbsql.Boolean)
	default:
		return dbsql.Of(dbsql.String)
	}
}
