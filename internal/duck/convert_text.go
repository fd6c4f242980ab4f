package duck

import (
	"fmt"
	"strings"
	"time"

	"github.com/lakepact/lakepact/internal/dbsql"
)

// Notation says how a file writes numbers and dates. The zero value is a decimal point and ISO 8601.
type Notation struct {
	// DateFormat and TimestampFormat are strptime patterns.
	DateFormat, TimestampFormat string
	DecimalSeparator, Thousands string
}

// DuckDB's own casts from text are too kind: they round 1.7 to 2, read 1_0 and 0xA as ten, take
// 01/02/24 for the year 1, and drop a time of day or a zone. So the text is checked too.
const (
	numberPattern    = `'\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?\s*'`
	yearFirstPattern = `'\s*\d{4}[-/]\d[^A-Za-z]*(T[^A-Za-z]*)?(` + certainZone + `)?\s*'`
	subMicroPattern  = `'\.\d{6}\d*[1-9]'`
	// certainZone leaves out abbreviations, as DuckDB takes BST for the time of Bangladesh.
	certainZone = `Z|(?i:UTC|GMT)[^A-Za-z]*|[A-Za-z]+/[A-Za-z]\S*`
)

// ShortenedNumber matches the exponent with which a spreadsheet, or C's %g, cuts a long number to six digits: 1.23457E+15.
const ShortenedNumber = `E\+\d\d|\.\d{5}e\+`

func (c converter) fromText(x string, to dbsql.Type) Conversion {
	switch {
	case to.IsNumeric():
		return numberFromText(c.plainNumber(x), to)
	case to.IsDatetime():
		return c.timeFromText(x, to)
	case to.Kind == dbsql.Boolean:
		return checked(x, tryCast("trim("+x+")", "BOOLEAN"), "true")
	case to.Kind == dbsql.Binary:
		return Conversion{Value: fmt.Sprintf("coalesce(%s, encode(%s))", tryCast(x, "BLOB"), x), Lost: never}
	case to.IsNested():
		parsed := checked(x, tryCast(x, "JSON"), "true")
		inner := c.fromJSON(parsed.Value, to)
		return Conversion{Value: inner.Value, Lost: anyOf(parsed.Lost, inner.Lost)}
	default:
		return checked(x, tryCast(x, Type(to)), "true")
	}
}

// plainNumber rewrites a number with a decimal point and no grouping. Any other point is spoiled,
// so that 1.5 in a file with decimal commas is refused.
func (n Notation) plainNumber(x string) string {
	if n.Thousands != "" {
		grouped := fmt.Sprintf(`\s*[+-]?\d{1,3}(\Q%s\E\d{3})+(\D\d*)?\s*`, n.Thousands)
		x = fmt.Sprintf("CASE WHEN regexp_full_match(%s, %s) THEN replace(%[1]s, %[3]s, '') ELSE %[1]s END", x, Quote(grouped), Quote(n.Thousands))
	}
	if n.DecimalSeparator != "" && n.DecimalSeparator != "." {
		x = fmt.Sprintf("replace(replace(%s, '.', '?'), %s, '.')", x, Quote(n.DecimalSeparator))
	}
	return "(" + x + ")"
}

// textCast casts x. Where the cheap test plain holds, DuckDB's cast is exact or fails; elsewhere exact decides.
func textCast(x string, to dbsql.Type, plain, exact string) Conversion {
	c := checked(x, tryCast(x, Type(to)), fmt.Sprintf("CASE WHEN %s THEN true ELSE %s END", plain, exact))
	cast := "CAST(" + x + " AS " + Type(to) + ")"
	c.Strict = fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", plain, cast, failWhere(fmt.Sprintf("%s IS NOT NULL AND (%s) IS NOT TRUE", x, exact), cast))
	return c
}

func numberFromText(x string, to dbsql.Type) Conversion {
	plain, exact := plainText(x, tryCast(x, Type(to)), to), exactText(x, to)
	c := textCast(x, to, plain, exact)
	c.Lost = fmt.Sprintf("(CASE WHEN %s THEN false ELSE %s END)", plain, checked(x, c.Value, exact).Lost) // Plain text always casts.
	slow := failWhere(checked(x, c.Value, exact).Lost, c.Value)
	c.StrictGiven = func(value string) string {
		return fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", plainText(x, value, to), value, slow)
	}
	return c
}

// ExactDouble converts text to a double where nobody has declared one, and so loses a number of more digits than that keeps.
func (n Notation) ExactDouble(expr string) Conversion {
	x := n.plainNumber(expr)
	c := numberFromText(x, dbsql.Of(dbsql.Double))
	lost := anyOf(c.Lost, roundedByDouble(x))
	return Conversion{Value: c.Value, Lost: lost, Strict: failWhere(lost, c.Value)}
}

// roundedByDouble is true where the text x, as a double, prints with other digits.
func roundedByDouble(x string) string {
	digits := func(text string) string { return `trim(regexp_replace(` + text + `, '[eE].*|\D', '', 'g'), '0')` }
	return fmt.Sprintf("(CASE WHEN strlen(%s) > %d THEN coalesce(%s <> %s, false) ELSE false END)", x, doubleDigits, digits(x), digits(asText(tryCast(x, "DOUBLE"))))
}

// plainText is the cheap test that the text x has lost nothing as the number value.
func plainText(x, value string, to dbsql.Type) string {
	if to.IsFloat() {
		return fmt.Sprintf("abs(%s) BETWEEN 1e-30 AND 1e7 AND NOT contains(%s, '_')", value, x)
	}
	return fmt.Sprintf("starts_with(%s, %s)", asText(value), x) // As 1.50 does with 1.5.
}

// exactText is the full test.
func exactText(x string, to dbsql.Type) string {
	expand := strings.NewReplacer("$x", x, "$value", tryCast(x, Type(to))).Replace
	if to.IsFloat() {
		return expand(
			`NOT contains($x, '_') AND (NOT isinf($value) OR $x ILIKE '%inf%') AND ($value <> 0 OR NOT regexp_matches($x, '^[^eE]*[1-9]'))` +
				` AND (abs($value) < 1e7 OR NOT regexp_full_match($x, '\s*[+-]?\d+\s*') OR TRY_CAST($x AS HUGEINT) = TRY_CAST($value AS HUGEINT))`)
	}
	digits := expand(`regexp_replace($x, '[eE].*|\D', '', 'g')`)
	decimals := expand(`strlen(regexp_extract($x, '\.(\d*)', 1)) - coalesce(TRY_CAST(regexp_extract($x, '[eE]([+-]?\d+)', 1) AS INTEGER), 0)`)
	exact := fmt.Sprintf("rtrim(%s, '0') = '' OR %s - (strlen(%[1]s) - strlen(rtrim(%[1]s, '0'))) <= %[3]d", digits, decimals, to.Scale)
	if finer := to.Scale + 7; finer <= dbsql.MaxPrecision {
		// A printed double, such as 0.30000000000000004, has 16 or 17 digits, of which the last are noise.
		fine := fmt.Sprintf("DECIMAL(38, %d)", finer)
		exact += fmt.Sprintf(" OR strlen(ltrim(%s, '0')) IN (16, 17) AND %s = %s", digits, tryCast(x, fine), tryCast(expand("$value"), fine))
	}
	shortened := fmt.Sprintf("regexp_matches(%s, %s) AND %s < 0", x, Quote(ShortenedNumber), decimals)
	return fmt.Sprintf("regexp_full_match(%s, %s) AND (%s) AND NOT (%s)", x, numberPattern, exact, shortened)
}

func (c converter) timeFromText(x string, to dbsql.Type) Conversion {
	if formats := c.formatsFor(to); len(formats) > 0 {
		parsed := fmt.Sprintf("CAST(try_strptime(trim(%s), %s) AS TIMESTAMPTZ)", x, List(formats))
		value := tryCast(parsed, Type(to))
		// %Y would take 24 for the year 0024.
		fullYear := fmt.Sprintf("(year(%s) >= 1000 OR contains(%s, printf('%%04d', year(%[1]s))))", "try_strptime(trim("+x+"), "+List(formats)+")", x)
		exact := tryCast(value, "TIMESTAMPTZ") + " = " + parsed + " AND " + fullYear
		if strings.Contains(formats[0], "%Z") {
			exact += fmt.Sprintf(" AND regexp_matches(%s, %s)", x, Quote(`(^|[^A-Za-z])(`+certainZone+`)($|[^A-Za-z])`))
		}
		return checked(x, value, exact)
	}
	exact := fmt.Sprintf("regexp_full_match(%s, %s) AND NOT regexp_matches(%[1]s, %[3]s)", x, yearFirstPattern, subMicroPattern)
	if to.Kind != dbsql.Timestamp {
		exact += fmt.Sprintf(" AND %s = %s", tryCast(tryCast(x, Type(to)), "TIMESTAMPTZ"), tryCast(x, "TIMESTAMPTZ"))
	}
	plain := x + " LIKE '____-________:__:__'" // No zone fits in that.
	if to.Kind == dbsql.Date {
		plain = fmt.Sprintf("strlen(%s) = %d AND instr(%[1]s, '-') = 5", x, len(time.DateOnly))
	}
	return textCast(x, to, plain, exact)
}

// formatsFor returns the patterns to try. A date's pattern alone leaves timestamps in ISO 8601, and the reverse.
func (n Notation) formatsFor(to dbsql.Type) []string {
	switch {
	case to.Kind == dbsql.Date && n.DateFormat != "":
		return []string{n.DateFormat}
	case to.IsTimestamp() && n.TimestampFormat != "":
		return []string{n.TimestampFormat}
	default:
		return nil
	}
}
