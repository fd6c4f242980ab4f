package source

import (
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
)

// fromJSON returns the SQL that reads the JSON value x as a type, and the SQL that is true where a part of it does not fit.
func (s *scan) fromJSON(x string, to dbsql.Type, depth int) (value, misfit string, err error) {
	present := "coalesce(" + x + " <> 'null', false)"
	if s.findsRounding && !to.IsNested() {
		if to.Kind != dbsql.Decimal {
			return "NULL", "false", nil
		}
		return "NULL", "(" + present + " AND " + rounds("trim("+asWritten(x)+`, '"')`, to) + ")", nil
	}
	if !to.IsNested() {
		value, err = s.jsonScalar(x, to)
		if to.IsText() {
			return value, "false", err
		}
		return value, "(" + present + " AND " + value + " IS NULL)", err
	}
	opening, item := "{", fmt.Sprint("item", depth)
	if to.Kind == dbsql.Struct {
		value, misfit, err = s.jsonStruct(x, to, depth)
	} else {
		items := "json_extract(" + x + ", '$.*')"
		if to.Kind == dbsql.Array {
			opening, items = "[", "json_extract("+x+", '$[*]')"
		}
		value, misfit, err = s.fromJSON(item, *to.Elem, depth+1)
		value = "list_transform(" + items + ", lambda " + item + ": " + value + ")"
		misfit = "len(list_filter(" + items + ", lambda " + item + ": " + misfit + ")) > 0"
		if to.Kind == dbsql.Map {
			value = "CAST(map(json_keys(" + x + "), " + value + ") AS " + duck.Type(to) + ")"
		}
	}
	fits := "prefix(" + x + ", '" + opening + "')"
	return "CASE WHEN " + fits + " THEN " + value + " END", "CASE WHEN " + fits + " THEN " + misfit + " ELSE " + present + " END", err
}

func (s *scan) jsonStruct(x string, to dbsql.Type, depth int) (value, misfit string, _ error) {
	var values, misfits []string
	for _, field := range to.Fields {
		value, misfit, err := s.fromJSON("json_extract("+x+", "+duck.Quote(duck.JSONPointer(field.Name))+")", field.Type, depth)
		if err != nil {
			return "", "", err
		}
		values, misfits = append(values, duck.Quote(field.Name)+": "+value), append(misfits, misfit)
	}
	return "{" + strings.Join(values, ", ") + "}", "(" + strings.Join(misfits, " OR ") + ")", nil
}

// jsonColumn reads the JSON value x as a field.
func (s *scan) jsonColumn(field dbsql.Field, x string) (c column, err error) {
	c.Field = field
	if c.value, c.misfit, err = s.fromJSON(x, field.Type, 0); err == nil && field.Type.Contains(dbsql.Decimal) {
		_, c.rounded, err = (&scan{findsRounding: true}).fromJSON(x, field.Type, 0)
	}
	return c, err
}

// asWritten is the text of a JSON value, in which a string keeps its quotes.
func asWritten(x string) string {
	return "CASE WHEN contains(" + x + `, '"\u0001') THEN ` + duck.UnspellNumbers(x) + " ELSE CAST(" + x + " AS VARCHAR) END"
}

func (s *scan) jsonScalar(x string, to dbsql.Type) (string, error) {
	bare := asWritten(x)
	isString := "(prefix(" + x + `, '"') AND NOT prefix(` + x + `, '"\u0001'))`
	content := "json_extract_string(" + x + ", '$')"
	switch {
	case to.IsText():
		return "CASE WHEN " + isString + " THEN " + content + " ELSE nullif(" + bare + ", 'null') END", nil
	case to.Kind == dbsql.Binary:
		return "CASE WHEN " + isString + " THEN try(from_base64(" + content + ")) END", nil
	case to.Kind == dbsql.Decimal:
		return s.parse("trim("+bare+`, '"')`, to)
	case to.IsFloat() && len(s.Schema)+len(s.hints) == 0:
		// Spark would infer a decimal for a whole number this long.
		return "CASE WHEN NOT " + hasForm(x, `"\\u0001-?\d{19,}"`) + " THEN TRY_CAST(" + bare + " AS DOUBLE) END", nil
	case to.Kind == dbsql.Date || to.IsTimestamp():
		text, err := s.parseTime(content, to)
		seconds := "NULL"
		if to.Kind == dbsql.Timestamp {
			seconds = "CASE WHEN " + hasForm(x, wholeForm) + " THEN try(to_timestamp(CAST(" + x + " AS BIGINT))) END"
		}
		return "CASE WHEN " + isString + " THEN " + text + " ELSE " + seconds + " END", err
	case to.IsFloat():
		return s.parse("CASE WHEN "+hasForm(x, `"(NaN|[+-]?Infinity)"`)+" THEN "+content+" ELSE "+bare+" END", to)
	default:
		return s.parse("("+bare+")", to)
	}
}
