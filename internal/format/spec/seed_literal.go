package spec

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/lazy"
)

var (
	floatBits = map[dbsql.Kind]int{dbsql.Float: 32, dbsql.Double: 64}
	truths    = map[string]bool{"true": true, "1": true, "yes": true, "false": false, "0": false, "no": false}

	floatForm = lazy.Regexp(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$`)
	// shortenedForm is how a spreadsheet cuts a long number to six digits: 1.23457E+15.
	shortenedForm = lazy.Regexp(`(?:\.(\d*))?E\+(\d\d)$`)
	timestampForm = lazy.Regexp(`^(\d{4}-\d\d-\d\d)(?:[ T]((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d(?:\.\d{1,6})?)?(Z|[+-](?:0\d|1[0-4]):[0-5]\d)?)?$`)
)

func isSeedable(t dbsql.Type) bool {
	return t.IsText() || t.IsNumeric() || t.IsDatetime() || t.Kind == dbsql.Boolean
}

// literal returns text as a constant of a seedable type, or nil where the type cannot hold it
// unchanged. form says how such a value is written.
func literal(text string, t dbsql.Type) (expr dbsql.Expr, form string) {
	trimmed := strings.TrimSpace(text)
	switch {
	case t.IsText():
		return validIf(t.Kind == dbsql.String || utf8.RuneCountInString(text) <= t.Length, dbsql.Text(text)), fmt.Sprintf("at most %d characters", t.Length)
	case t.IsInteger():
		n, err := strconv.ParseInt(trimmed, 10, t.Bits())
		return validIf(err == nil, dbsql.Integer(n)), fmt.Sprintf("a whole number that fits %d bits, without separators", t.Bits())
	case t.IsFloat():
		return floatLiteral(trimmed, t), "a number such as 1234.5 or 1.2e-3, with a point and without separators"
	case t.Kind == dbsql.Decimal:
		return decimalLiteral(trimmed, t), fmt.Sprintf("at most %d digits before the point and %d after it, all written out, without separators", t.Precision-t.Scale, t.Scale)
	case t.Kind == dbsql.Boolean:
		truth, ok := truths[strings.ToLower(trimmed)]
		return validIf(ok, dbsql.Bool(truth)), "true or false"
	case t.Kind == dbsql.Date:
		return validIf(isDate(trimmed), &dbsql.Literal{Kind: dbsql.Date, Text: trimmed}), "a date as YYYY-MM-DD"
	default:
		return timestampLiteral(trimmed, t), "YYYY-MM-DD HH:MM:SS; only a timestamp may add a zone, as Z or +01:00"
	}
}

func validIf(valid bool, expr dbsql.Expr) dbsql.Expr {
	if !valid {
		return nil
	}
	return expr
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

// floatLiteral always has an exponent: plain digits would be a decimal, and rounded to fit the other rows'.
func floatLiteral(text string, t dbsql.Type) dbsql.Expr {
	_, err := strconv.ParseFloat(text, floatBits[t.Kind])
	if !strings.ContainsAny(text, "eE") {
		text += "e0"
	}
	return validIf(err == nil && floatForm().MatchString(text), dbsql.Number(strings.TrimPrefix(text, "+")))
}

// decimalLiteral pads to the column's scale, so that equal values are equal literals.
func decimalLiteral(text string, t dbsql.Type) dbsql.Expr {
	// The bound on length, like floatForm's on the exponent, keeps the arithmetic small.
	if len(text) > 10*dbsql.MaxPrecision || !floatForm().MatchString(text) {
		return nil
	}
	if parts := shortenedForm().FindStringSubmatch(text); parts != nil {
		if exponent, _ := strconv.Atoi(parts[2]); exponent > len(parts[1]) {
			return nil
		}
	}
	value, _ := new(big.Rat).SetString(text)
	scale, _ := value.FloatPrec()
	padded := value.FloatString(t.Scale)
	whole, _, _ := strings.Cut(strings.TrimLeft(padded, "-0"), ".")
	return validIf(scale <= t.Scale && len(whole) <= t.Precision-t.Scale, dbsql.Number(padded))
}

func timestampLiteral(text string, t dbsql.Type) dbsql.Expr {
	match := timestampForm().FindStringSubmatch(text)
	if match == nil || !isDate(match[1]) || match[4] != "" && t.Kind == dbsql.TimestampNTZ {
		return nil
	}
	clock := match[2] + match[3]
	return &dbsql.Literal{Kind: t.Kind, Text: match[1] + " " + clock + "00:00:00"[min(len(clock), 8):] + match[4]}
}
