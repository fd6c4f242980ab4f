package duck

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/internal/lists"
)

// guess is a column, and the type that DuckDB detected for it.
type guess struct{ Name, Type string }

// wider gives the type to try next, where a value does not fit. After the last comes text.
var wider = map[string]string{"BIGINT": "DOUBLE", "DATE": "TIMESTAMP", "TIMESTAMP": "TIMESTAMP WITH TIME ZONE"}

// fit widens each guess until it holds every value, as DuckDB would round a long number and take
// 01-02-24 for a date. The relation gives the columns as textType. One with no value gets the type "".
func (s Source) fit(ctx context.Context, db Querier, relation, textType string, guesses []*guess) error {
	if len(guesses) == 0 {
		return nil
	}
	n := s.notation()
	items, into, lost := make([]string, len(guesses)), make([]any, len(guesses)), make([]sql.NullBool, len(guesses))
	for i, g := range guesses {
		if g.Type == "BIGINT" && n.Thousands != "" {
			g.Type = "DOUBLE" // DuckDB's reader groups the digits of no other type.
		}
		misfit, err := n.misfit(Ident(g.Name), textType, g.Type)
		if err != nil {
			return err
		}
		switch {
		case !lists.ContainsFold(s.Spelled, g.Name):
		case textType == "VARCHAR":
			misfit = anyOf(misfit, respelled(Ident(g.Name), g.Type))
		case !strings.ContainsAny(g.Type, "(["):
			misfit = anyOf(misfit, respelled("json_extract_string("+Ident(g.Name)+", '$')", g.Type))
		}
		items[i], into[i] = fmt.Sprintf("bool_or(CASE WHEN %s IS NOT NULL THEN %s END)", Ident(g.Name), misfit), &lost[i]
	}
	if err := db.QueryRowContext(ctx, "SELECT "+strings.Join(items, ", ")+" FROM "+relation).Scan(into...); err != nil {
		return err
	}
	var again []*guess
	for i, g := range guesses {
		switch {
		case !lost[i].Valid:
			g.Type = ""
		case !lost[i].Bool:
		case wider[g.Type] != "":
			g.Type, again = wider[g.Type], append(again, g)
		case strings.ContainsAny(g.Type, "(["):
			g.Type = textType
		default:
			g.Type = "VARCHAR"
		}
	}
	return s.fit(ctx, db, relation, textType, again)
}

// misfit returns the SQL that is true where the type would change the value x, which is not NULL.
func (n Notation) misfit(x, textType, duckType string) (string, error) {
	to, err := ParseType(duckType)
	if err != nil {
		return "", err
	}
	conversion, err := n.Convert(x, textType, to)
	switch {
	case duckType == "TIME": // Its cast drops a zone, and what is finer than a microsecond.
		text := "trim(" + asText(x) + `, '" ')`
		return anyOf(tryCast(text, duckType)+" IS NULL", "NOT regexp_full_match("+text+`, '[\d:]+(\.\d{1,6}0*)?')`), err
	case textType == "JSON":
		return conversion.Lost, err
	case to.IsText():
		return tryCast(x, duckType) + " IS NULL", err
	case to.IsFloat():
		code := fmt.Sprintf(`%s >= '00' AND %[1]s < '0:' OR CASE WHEN contains(%[1]s, 'E') OR contains(%[1]s, 'e') THEN regexp_full_match(%[1]s, '\d+[eE]\d+') ELSE false END`, x)
		return anyOf(code, n.ExactDouble(x).Lost), err // 007 and 12E3 are codes.
	case to.IsNumeric():
		return fmt.Sprintf("(%s >= '00' AND %[1]s < '0:' OR %s)", x, conversion.Lost), err // 007 is a code.
	default:
		return conversion.Lost, err
	}
}

// respelled is true where the type would not print the text x as it is. A double keeps no spelling.
func respelled(x, duckType string) string {
	if duckType == "DOUBLE" {
		return "true"
	}
	return asText(tryCast(x, duckType)) + " IS DISTINCT FROM " + x
}
