package fluid

import (
	"cmp"
	"fmt"

	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/yamldoc"
)

// relationship returns nil where the expose has none of that name.
func (e *expose) relationship(name string) *yamldoc.Node {
	for _, n := range e.node.Get("semantics", "relationships").List() {
		if n.Get("name").Str() == name {
			return n
		}
	}
	return nil
}

func (s *ruleSet) addRelationships(r *reader) {
	for i, n := range s.node.Get("semantics", "relationships").List() {
		s.observe(cmp.Or(n.Get("name").Str(), "relationship"), fmt.Sprintf("semantics.relationships[%d]", i), n, s.related(r, n))
	}
}

func (s *ruleSet) related(r *reader, n *yamldoc.Node) model.Check {
	to, from, fields := r.expose(n.Get("to").Str()), n.Get("fromColumns").Strs(), n.Get("toColumns").Strs()
	switch {
	case to == nil:
		return model.Unchecked{Reason: fmt.Sprintf("it leads to %q, which is no expose of this contract", n.Get("to").Str())}
	case len(from) == 0 || len(from) != len(fields):
		return model.Unenforceable{Reason: "fromColumns and toColumns must list as many columns, and at least one"}
	}
	var check model.Check = model.Relationship{Columns: model.Paths(from), To: to.Dataset, Fields: model.Paths(fields)}
	if n.Get("cardinality").Str() == "one_to_one" {
		check = model.All{check, model.UniqueKey{Columns: from, AllowNull: true}}
	}
	return s.unlessTreated(to.unlessTreated(check, fields...), from...)
}
