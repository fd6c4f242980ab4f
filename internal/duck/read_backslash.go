package duck

import (
	"context"
	"fmt"
	"regexp"

	"github.com/lakepact/lakepact/internal/diag"
)

func (s Source) guessedBackslash(l layout) bool { return l.Escape == `\` && !s.has("escape") }

// refuseIdleBackslashes refuses a file that writes \" for a quote, and has a backslash before another character
// in a quoted cell. DuckDB would drop that one, and read C:\temp as C:temp.
func (s Source) refuseIdleBackslashes(ctx context.Context, db Querier, file string, l layout) error {
	if !s.guessedBackslash(l) {
		return nil
	}
	const idle = `\\([^"\\]|$)`
	opened := fmt.Sprintf(`^(( *"([^"\\]|\\.)*" *|[^"%s][^%[1]s]*|)%[1]s)* *"([^"\\]|\\["\\])*`, regexp.QuoteMeta(l.Delimiter))
	anyLine := func(pattern string) string { return "bool_or(regexp_matches(line, " + Quote(pattern) + "))" }
	// Where a cell goes on past its line, any line may lie inside quotes.
	query := fmt.Sprintf("SELECT %s OR %s AND %s FROM %s", anyLine(opened+idle), anyLine(opened+"$"), anyLine(`(^|[^\\])(\\\\)*`+idle), s.lines(file))
	var mixed bool
	if err := db.QueryRowContext(ctx, query).Scan(&mixed); err != nil || !mixed {
		return err
	}
	return diag.Errorf(diag.Pos{File: file}, codeUnreadable, `a backslash escapes a quote in one place, and in another stands before a character that needs no escape, as in C:\temp or \n`).
		Fixf(`write a quote inside a cell as "", so that every backslash stands for itself; or write each such backslash as \\`)
}
