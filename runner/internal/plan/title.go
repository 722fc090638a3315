package plan

import (
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
)

// This file fills in the title and the description.

// text returns one of them with its ${…} filled in.
func (c *checker) text(node *spec.Node) string {
	c.check(node, visibility{})
	filled, err := node.Filled(c.plan.valuesOfParam)
	if err == nil && filled.Given() && filled.Kind != spec.Scalar {
		err = node.Errorf("this must be text, not %s", node.Describe())
	}
	c.report(c.spec.Place(), err)
	return filled.Text
}

// valuesOfParam is a scope in which a parameter that differs between points stands for the list of its values.
func (p *Plan) valuesOfParam(name, _ string) (any, error) {
	const listed = 8
	var texts []string
	param := p.basePoint().param(name)
	for _, combination := range p.combinationOf {
		param = p.combination(int(combination)).param(name)
		if param.swept == 0 || param.err != nil {
			break
		}
		text := eval.Text(param.value)
		if slices.Contains(texts, text) {
			continue
		}
		if len(texts) == listed {
			texts = append(texts, "…")
			break
		}
		texts = append(texts, text)
	}
	switch {
	case param == nil:
		return nil, spec.ErrReported // the sweep has no points
	case len(texts) > 1:
		return strings.Join(texts, ", "), nil
	}
	return param.value, param.err
}
