package lineage

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
)

// flow is one way in which an edge uses the columns of its From.
type flow struct {
	// from is empty for every column but those in except.
	from   dbsql.Path
	except []dbsql.Path
	effect effect
	// to is the column that is fed.
	to    string
	maybe bool
	// line is where the column is named, if that is known.
	line int
}

type effect int

const (
	// names is a mention, which fails without the column.
	names effect = iota
	feeds
	// passes hands a column on under its own name, as * does.
	passes
	// decides bears on all of To, as a filter or a join does.
	decides
)

func (f flow) takes(column dbsql.Path) bool {
	// SQL reaches the fields of an array's structs without the word element.
	bare := slices.DeleteFunc(slices.Clone(column), func(part string) bool { return part == "element" })
	overlaps := func(path dbsql.Path) bool { return len(path) > 0 && (path.HasPrefix(f.from) || f.from.HasPrefix(path)) }
	return (overlaps(column) || overlaps(bare)) && !slices.ContainsFunc(f.except, column.HasPrefix)
}

// Use is one edge by which something downstream depends on an object or a column. The user is its To.
type Use struct {
	*Edge
	// At is the line that names the column where that is known, and else the edge's Pos.
	At diag.Pos
	// Columns lists the columns of To that are made from it. Whole says that all of To depends on it.
	Columns []string
	Whole   bool
	// Maybe says that SQL could not be read or a name is ambiguous, here or on the way.
	Maybe bool
	// Named says that this edge spells the column out, where * would not.
	Named bool
	// After is the use through which this one is reached. It is nil for a direct one.
	After *Use
}

// Through names the nodes between the one asked about and the user, in the order that rows pass them.
func (u *Use) Through() (names []string) {
	for before := u.After; before != nil; before = before.After {
		names = append(names, before.To.Name)
	}
	slices.Reverse(names)
	return names
}

// Downstream returns who uses a column of the named node, or with no column the node itself, nearest first.
// The column may be a path to a field, and need not be declared: SQL that still names a dropped one is found.
func (g *Graph) Downstream(name string, column dbsql.Path) []*Use {
	start := g.byName[name]
	if start == nil {
		return nil
	}
	s := search{start: start, byEdge: map[*Edge]*Use{}, seen: map[visit]bool{}}
	s.push(step{node: start, column: column})
	for len(s.queue) > 0 {
		at := s.queue[0]
		s.queue = s.queue[1:]
		for _, e := range at.node.Out {
			s.follow(at, e)
		}
		if len(at.column) > 0 {
			for _, e := range at.node.own {
				s.follow(at, e)
			}
		}
	}
	for _, use := range s.uses {
		slices.Sort(use.Columns)
		use.Columns = slices.Compact(use.Columns)
	}
	return s.uses
}

// step is a column that has been reached, or with none a whole node.
type step struct {
	node   *Node
	column dbsql.Path
	maybe  bool
	after  *Use
}

type visit struct {
	node   *Node
	column string
	maybe  bool
}

type search struct {
	start  *Node
	queue  []step
	seen   map[visit]bool
	uses   []*Use
	byEdge map[*Edge]*Use
}

func (s *search) push(next step) {
	key := visit{next.node, strings.ToLower(next.column.String()), next.maybe}
	if !s.seen[key] && (next.node != s.start || next.after == nil) {
		s.seen[key], s.queue = true, append(s.queue, next)
	}
}

func (s *search) follow(at step, e *Edge) {
	if len(at.column) == 0 {
		use := s.use(at, e, at.maybe)
		use.Whole = true
		if e.Via != ViaForeignKey && e.Via != ViaRule {
			s.push(step{e.To, nil, at.maybe, use})
		}
		return
	}
	for _, f := range e.flows {
		if !f.takes(at.column) {
			continue
		}
		maybe := at.maybe || f.maybe
		use := s.use(at, e, maybe)
		switch f.effect {
		case names:
			if !use.Named && f.line > 0 {
				use.At.Line, use.At.Col = f.line, 0
			}
			use.Named = true
		case feeds:
			use.Columns = append(use.Columns, f.to)
			s.push(step{e.To, dbsql.Path{f.to}, maybe, use})
		case passes:
			use.Columns = append(use.Columns, at.column[0])
			s.push(step{e.To, at.column, maybe, use})
		case decides:
			use.Whole = true
			s.push(step{e.To, nil, maybe, use})
		}
	}
}

func (s *search) use(at step, e *Edge, maybe bool) *Use {
	use := s.byEdge[e]
	if use == nil {
		use = &Use{Edge: e, At: e.Pos, Maybe: true, After: at.after}
		s.byEdge[e], s.uses = use, append(s.uses, use)
	}
	use.Maybe = use.Maybe && maybe
	return use
}
