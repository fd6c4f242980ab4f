package project

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/lazy"
	"github.com/lakepact/lakepact/internal/model"
)

var (
	curlyQuoted = lazy.Regexp(`(?s)^[“”„‘’‚].*[“”‘’]$`)
	// Inside a name, joiners, direction marks and wide spaces belong to some scripts.
	unseen = lazy.Regexp(`[\x{A0}\x{AD}\x{2007}\x{200B}\x{202F}\x{2060}\x{FEFF}]|^[\p{Cf}\x{2000}-\x{200A}\x{3000}]|[\p{Cf}\x{2000}-\x{200A}\x{3000}]$`)
)

// lookalikes finds the names that a word processor or a web page has made into others that read the same.
type lookalikes struct {
	diags diag.List
	// told holds the names of the contract at hand that have their warning.
	told map[string]bool
}

func warnOfLookalikes(contracts []*model.Contract) diag.List {
	l := lookalikes{told: map[string]bool{}}
	for _, contract := range contracts {
		clear(l.told)
		for _, object := range contract.Objects {
			l.object(object)
		}
		for _, dataset := range contract.Datasets {
			l.columns(dataset.Pos, dataset.Columns)
		}
		for _, build := range contract.Builds {
			if load, ok := build.Work.(*model.Ingestion); ok {
				l.object(load.Table)
			}
		}
	}
	return l.diags
}

func (l *lookalikes) object(o *model.Object) {
	for _, part := range []string{o.Name.Catalog, o.Name.Schema, o.Name.Object} {
		l.name(o.Pos, "name", part)
	}
	l.name(o.Pos, "owner", o.Owner)
	for _, principal := range slices.Sorted(maps.Keys(o.Grants)) {
		l.name(o.Pos, "principal", principal)
	}
	l.pairs(o.Pos, "tag", o.Tags)
	l.pairs(o.Pos, "property", o.Properties)
	l.columns(o.Pos, o.Columns)
}

func (l *lookalikes) columns(pos diag.Pos, columns []model.Column) {
	for _, column := range columns {
		l.field(cmp.Or(column.Pos, pos), column.Field)
		l.pairs(cmp.Or(column.Pos, pos), "tag", column.Tags)
	}
}

func (l *lookalikes) field(pos diag.Pos, field dbsql.Field) {
	l.name(pos, "column", field.Name)
	for _, child := range field.Type.Children() {
		l.field(pos, child)
	}
}

// pairs looks at values too, as policies and table features match them.
func (l *lookalikes) pairs(pos diag.Pos, what string, pairs map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		l.name(pos, what, key)
		if curlyQuoted().MatchString(pairs[key]) {
			l.name(pos, what+" value", pairs[key])
		}
	}
}

func (l *lookalikes) name(pos diag.Pos, what, name string) {
	const code = "lookalike-name"
	if l.told[name] || !slices.ContainsFunc([]byte(name), func(b byte) bool { return b > '~' }) {
		return
	}
	l.told[name] = true
	if curlyQuoted().MatchString(name) {
		l.diags.Warnf(pos, code, "the curly quotes are part of the %s %s", what, name).Fixf("write straight quotes, or none")
	} else if found := unseen().FindString(name); found != "" {
		l.diags.Warnf(pos, code, "the %s %q holds %U, which a reader cannot see", what, name, []rune(found)[0]).Fixf("type it again, instead of pasting it")
	}
}
