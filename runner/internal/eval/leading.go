package eval

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// LeadingRefs returns the names from which the start of the template's value may come: a in "${a}/${b}" and in
// ${a + b}, and none in "data/${b}".
func (t *Template) LeadingRefs() []Ref {
	if len(t.Holes) == 0 || t.Holes[0].before != "" {
		return nil
	}
	return t.Holes[0].leading()
}

func (e *Expression) findLeadingRefs() []Ref {
	tree, err := parser.Parse(e.Text)
	if err != nil {
		return nil // it has been parsed before
	}
	offsets := leadingOffsets(tree.Node)
	return slices.DeleteFunc(slices.Clone(e.Refs), func(ref Ref) bool { return !slices.Contains(offsets, ref.Offset) })
}

// leadingOffsets returns the positions of all that stands in the terms with which a node's value may begin.
func leadingOffsets(node ast.Node) (offsets []int) {
	if sum, isBinary := node.(*ast.BinaryNode); isBinary && sum.Operator == "+" {
		return leadingOffsets(sum.Left)
	}
	if choice, isChoice := node.(*ast.ConditionalNode); isChoice {
		return slices.Concat(leadingOffsets(choice.Exp1), leadingOffsets(choice.Exp2))
	}
	ast.Walk(&node, visitor(func(inner *ast.Node) { offsets = append(offsets, (*inner).Location().From) }))
	return offsets
}
