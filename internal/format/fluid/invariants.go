package fluid

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/yamldoc"
)

// invariant lowers one item of contract.invariants.
type invariant struct {
	*expose
	node *yamldoc.Node
	// reads names the columns that it has used so far, and problem is the first reason why it cannot run.
	reads   []string
	problem model.Check
}

func (s *ruleSet) addInvariants(r *reader) {
	all := s.node.Get("contract", "invariants").List()
	for i, n := range all {
		v := &invariant{expose: s.expose, node: n}
		check := v.lower(r, all[:i])
		if check = s.unlessTreated(check, v.reads...); v.problem != nil {
			check = v.problem
		}
		rule := s.observe(cmp.Or(n.Get("id").Str(), n.Get("name").Str(), "invariant"), fmt.Sprintf("contract.invariants[%d]", i), n, check)
		grade(rule, n, model.SeverityError)
		// The child's rows may be built after these.
		rule.TestOnly = rule.TestOnly || n.Get("aggregate") != nil
		r.ignoreAllBut(n, "exposes[].contract.invariants[]", "id name description severity check derive expr aggregate dependency when unit mustBeBetween "+strings.Join(slices.Sorted(maps.Keys(boundKeys)), " "))
	}
}

// grade gives a rule its own severity. Only one that is written out, on a rule that can run, lets it stop a publish.
func grade(rule *model.Rule, n *yamldoc.Node, otherwise model.Severity) {
	rule.Description = n.Get("description").Str()
	written, ok := map[string]model.Severity{
		"info": model.SeverityInfo, "warn": model.SeverityWarn, "warning": model.SeverityWarn, "error": model.SeverityError, "critical": model.SeverityCritical,
	}[strings.ToLower(n.Get("severity").Str())]
	switch rule.Check.(type) {
	case model.Unchecked:
	case model.Unenforceable:
		rule.Severity = cmp.Or(written, rule.Severity)
	default:
		rule.Severity, rule.TestOnly, rule.Implied = cmp.Or(written, otherwise), !ok, false
	}
}

func (v *invariant) fail(format string, args ...any) {
	if v.problem == nil {
		v.problem = model.Unenforceable{Reason: fmt.Sprintf(format, args...)}
	}
}

func (v *invariant) lower(r *reader, earlier []*yamldoc.Node) model.Check {
	n, tolerance := v.node, v.tolerance()
	when, column := v.expr(n.Get("when")), n.Get("derive").Str()
	switch {
	case n.Get("check") != nil:
		return model.Invariant{Expr: v.expr(n.Get("check")), When: when, Tolerance: tolerance}
	case n.Get("dependency") != nil:
		return v.dependency(tolerance)
	}
	v.reads = append(v.reads, column)
	// As in a CASE, a row belongs to the first derive of its column that covers it.
	for _, other := range earlier {
		if strings.EqualFold(other.Get("derive").Str(), column) {
			when = dbsql.And(when, dbsql.Not(dbsql.Fn("coalesce", cmp.Or(v.expr(other.Get("when")), dbsql.Bool(true)), dbsql.Bool(false))))
		}
	}
	if n.Get("aggregate") != nil {
		return v.summary(r, model.Summary{Column: column, When: when, Tolerance: tolerance})
	}
	if column == "" || n.Get("expr") == nil {
		v.fail("a derive names a column, and has an expr or an aggregate")
	}
	return model.Invariant{Expr: dbsql.Op(dbsql.Col(column), "<=>", v.expr(n.Get("expr"))), When: when, Tolerance: tolerance}
}

// expr returns nil for a key that is absent.
func (v *invariant) expr(n *yamldoc.Node) dbsql.Expr {
	if n == nil {
		return nil
	}
	x, err := dbsql.ParseExpr(n.Str())
	if err != nil {
		v.fail("%q is not SQL: %v", n.Str(), err)
		return nil
	}
	for _, c := range dbsql.ColumnsIn(x) {
		v.reads = append(v.reads, c.Path[0])
		if len(c.Path) > 1 && v.relationship(c.Path[0]) != nil && v.problem == nil {
			v.problem = model.Unchecked{Reason: "it reads " + c.Path.String() + " through a relationship, which lakepact does not follow in an expression"}
		}
	}
	return x
}

var boundKeys = map[string]string{"mustBe": "=", "mustBeGreaterThan": ">", "mustBeGreaterOrEqualTo": ">=", "mustBeLessThan": "<", "mustBeLessOrEqualTo": "<="}

func (v *invariant) tolerance() model.Tolerance {
	unit := cmp.Or(v.node.Get("unit").Str(), "rows")
	t := model.Tolerance{Percent: unit == "percent"}
	if unit != "rows" && unit != "percent" {
		v.fail("its unit is neither rows nor percent")
	}
	for _, entry := range v.node.Map() {
		switch ends := entry.Value.List(); {
		case boundKeys[entry.Key] != "":
			t.Bounds = append(t.Bounds, model.Bound{Op: boundKeys[entry.Key], Limit: digits(entry.Value)})
		case entry.Key == "mustBeBetween" && len(ends) == 2:
			t.Bounds = append(t.Bounds, model.Bound{Op: ">=", Limit: digits(ends[0])}, model.Bound{Op: "<=", Limit: digits(ends[1])})
		case entry.Key == "mustBeBetween":
			v.fail("mustBeBetween takes two numbers")
		}
	}
	return t
}

func (v *invariant) dependency(tolerance model.Tolerance) model.Check {
	n := v.node.Get("dependency")
	from, to := n.Get("from").Strs(), n.Get("to").Strs()
	if len(from) == 0 || len(to) == 0 || v.node.Get("when") != nil {
		v.fail("a dependency lists columns under from and to, and has no when")
	}
	v.reads = slices.Concat(from, to)
	check := model.Determines{From: from, To: to, Tolerance: tolerance}
	if n.Get("bothWays").BoolOr(false) {
		return model.All{check, model.Determines{From: to, To: from, Tolerance: tolerance}}
	}
	return check
}

func (v *invariant) summary(r *reader, check model.Summary) model.Check {
	n := v.node.Get("aggregate")
	child := r.expose(n.Get("from").Str())
	if child == nil || child.relationship(n.Get("via").Str()).Get("to").Str() != v.ID {
		v.fail("its aggregate must be from an expose, via a relationship of that expose to %s", v.ID)
		return nil
	}
	via, inChild := child.relationship(n.Get("via").Str()), &invariant{expose: child}
	check.Child, check.Links, check.Keys = child.Dataset, via.Get("fromColumns").Strs(), via.Get("toColumns").Strs()
	check.Filter = inChild.expr(n.Get("filter"))
	switch function, column := n.Get("function").Str(), n.Get("column").Str(); {
	case function == "count" && column == "":
		check.Aggregate = dbsql.CountAll()
	case slices.Contains([]string{"sum", "min", "max"}, function) && column != "":
		check.Aggregate, inChild.reads = dbsql.Fn(function, dbsql.Col(column)), append(inChild.reads, column)
	default:
		v.fail("its aggregate must be count, or the sum, min or max of a column")
	}
	if none := n.Get("ifNone"); none.Is(yamldoc.Int) || none.Is(yamldoc.Float) {
		check.IfNone = dbsql.Number(cmp.Or(digits(none), "0"))
	} else if none != nil {
		check.IfNone = dbsql.Text(none.Str())
	}
	if inChild.problem != nil {
		return inChild.problem
	}
	return child.unlessTreated(check, inChild.reads...)
}
