package duck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

const joinedFiles = "a second file starts among the rows, with its header or its byte-order mark"

// JoinedFiles is the error for a row of which StartsFile is true.
func JoinedFiles(file string) error {
	return diag.Errorf(diag.Pos{File: file}, codeUnreadable, joinedFiles).Fixf("keep only its rows, or read the files through a wildcard")
}

// StartsFile is SQL that is true of a row that starts with a byte-order mark, or is a header: in any letter case,
// it starts with the first two names, or holds all of them in another order. The columns are text. With one, only the mark counts.
func StartsFile(columns ...string) string {
	marked := fmt.Sprintf("prefix(%s, %s)", asText(Ident(columns[0])), Quote("\ufeff"))
	var names, cells []string
	for _, column := range columns {
		if !unnamedColumn().MatchString(column) {
			names, cells = append(names, folded(Quote(column))), append(cells, folded(Ident(column)))
		}
	}
	if len(names) < 2 {
		return marked
	}
	return fmt.Sprintf("%s OR CASE WHEN %s IN (%s) THEN %[2]s = %[4]s AND %s = %s OR list_has_all([%s], [%[3]s]) ELSE false END",
		marked, cells[0], strings.Join(names, ", "), names[0], cells[1], names[1], strings.Join(cells, ", "))
}

func folded(x string) string { return "lower(replace(" + x + ", ' ', ''))" }

// refusingJoined is a WHEN for such a row. Where a column has another type than text, no row is a header, or reading it fails anyway.
func (l layout) refusingJoined(types map[string]string) string {
	typed := func(name string) bool { return cmp.Or(types[strings.ToLower(name)], "VARCHAR") != "VARCHAR" }
	columns := l.names()
	if !l.HasHeader || slices.ContainsFunc(columns, func(name string) bool { return typed(name) && !unnamedColumn().MatchString(name) }) {
		columns = columns[:1]
	}
	if len(columns) == 1 && typed(columns[0]) {
		return ""
	}
	return "WHEN " + StartsFile(columns...) + " THEN error(" + Quote(joinedFiles) + ")"
}
