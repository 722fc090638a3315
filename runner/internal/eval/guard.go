package eval

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
)

// This file rewrites an expression that is to run. It sends the operations that expr does loosely through xp's own
// functions, and adds the counting that keeps an evaluation within its limits.

func call(function string, arguments ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: function}, Arguments: arguments}
}

// state is the node whose value is the *evaluation.
func state() ast.Node { return &ast.IdentifierNode{Value: "$env"} }

// replacing gives a new node the location of the one that it replaces or wraps, for its errors.
func replacing(old, node ast.Node) ast.Node {
	node.SetLocation(old.Location())
	return node
}

// through passes a node's value through a function.
func through(function string, node ast.Node) ast.Node { return replacing(node, call(function, node)) }

// counted passes a node's value through one of the functions that count steps or memory.
func counted(counter string, node ast.Node, weight int) ast.Node {
	return replacing(node, call(counter, state(), node, &ast.IntegerNode{Value: weight}))
}

// guard returns what is to run in place of a node whose children are guarded already.
func guard(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.UnaryNode:
		if n.Operator == "-" {
			return call("$negate", n.Node)
		}
	case *ast.BinaryNode:
		return guardOperator(n)
	case *ast.BuiltinNode:
		return guardBuiltin(n)
	case *ast.CallNode:
		callee, named := n.Callee.(*ast.IdentifierNode)
		if !named || functions[callee.Value] == nil {
			return call("$call", append([]ast.Node{n.Callee}, n.Arguments...)...)
		}
		if callee.Value == "glob" {
			return call("glob", append([]ast.Node{state()}, n.Arguments...)...)
		}
		if callee.Value[0] != '$' {
			prepareArguments(callee.Value, n.Arguments)
			return countResult(callee.Value, n)
		}
	case *ast.MemberNode:
		if !n.Optional {
			return call("$member", n.Node, n.Property)
		}
		n.Node = through("$unpacked", n.Node)
	case *ast.SliceNode:
		for _, end := range []*ast.Node{&n.From, &n.To} {
			if *end != nil {
				*end = through("$integer", *end)
			}
		}
	case *ast.MapNode:
		var keysAndValues []ast.Node
		for _, pair := range n.Pairs {
			keysAndValues = append(keysAndValues, pair.(*ast.PairNode).Key, pair.(*ast.PairNode).Value)
		}
		return counted("$listed", replacing(n, call("$makeMap", keysAndValues...)), 1)
	case *ast.PredicateNode:
		const stepsPerTurn = 8
		terms := countTerms(n.Node) / 2 // guarding has about doubled them
		n.Node = counted("$step", n.Node, stepsPerTurn+terms)
	}
	return node
}

func guardOperator(n *ast.BinaryNode) ast.Node {
	switch n.Operator {
	case "+":
		return call("$+", state(), n.Left, n.Right)
	case "..":
		list := call("$..", through("$integer", n.Left), through("$integer", n.Right))
		return counted("$listed", replacing(n, list), 1)
	case "in":
		return call("$in", state(), n.Left, n.Right)
	case "==", "!=", "<", "<=", ">", ">=":
		if !isLiteral(n.Left) && !isLiteral(n.Right) {
			return call("$"+n.Operator, n.Left, n.Right, state())
		}
	case "contains", "startsWith", "endsWith":
		n.Left = counted("$scanned", n.Left, 1)
	case "matches":
		pattern, isConstant := n.Right.(*ast.StringNode)
		if !isConstant {
			return call("$matchesComputed", state(), n.Left, n.Right)
		}
		// A match may take as long as the text times the pattern.
		n.Left = counted("$scanned", n.Left, 1+charactersPerStep*len(pattern.Value))
	}
	if functions["$"+n.Operator] != nil {
		return call("$"+n.Operator, n.Left, n.Right)
	}
	return n
}

func isLiteral(node ast.Node) bool {
	switch node.(type) {
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.NilNode, *ast.StringNode:
		return true
	}
	return false
}

func guardBuiltin(n *ast.BuiltinNode) ast.Node {
	arguments := n.Arguments
	// sum and sortBy with a loop become a map, and a function of its results.
	if (n.Name == "sum" || n.Name == "sortBy") && len(arguments) > 1 {
		if body, isLoop := arguments[1].(*ast.PredicateNode); isLoop && n.Name == "sortBy" {
			body.Node = call("$pair", counted("$walked", body.Node, sortWeight), &ast.PointerNode{})
		}
		mapped := replacing(n, &ast.BuiltinNode{Name: "map", Arguments: arguments[:2]})
		arguments = append([]ast.Node{mapped}, arguments[2:]...)
	}
	prepareArguments(n.Name, arguments)
	if functions["$"+n.Name] != nil {
		return countResult(n.Name, replacing(n, call("$"+n.Name, arguments...)))
	}
	// These take one argument. expr leaves any other on its stack, where the next call finds it.
	if builtin.Builtins[builtin.Index[n.Name]].Fast != nil && len(arguments) != 1 {
		return call("$notOne", arguments...)
	}
	return countResult(n.Name, n)
}

// sortWeight is about how often a sort of a long list compares each item.
const sortWeight = 20

var (
	// lookers take the same time for a list or a map of any size.
	lookers = []string{"len", "get", "type", "first", "last"}
	// walkers visit every item of nested lists and maps, at about this many steps each.
	walkers = map[string]int{
		"min": 4, "max": 4, "sum": 4, "mean": 4, "sd": 4, "flatten": 4,
		"string": 5, "toJSON": 5, "uniq": 10, "median": sortWeight, "sort": sortWeight,
	}
	// integerArguments has the positions of the arguments that must be whole numbers.
	integerArguments = map[string][]int{
		"take": {1}, "repeat": {1}, "split": {2}, "splitAfter": {2}, "replace": {3}, "bitnot": {0},
		"bitand": {0, 1}, "bitor": {0, 1}, "bitxor": {0, 1}, "bitnand": {0, 1},
		"bitshl": {0, 1}, "bitshr": {0, 1}, "bitushr": {0, 1},
	}
	// builders make values that expr's memory budget does not see, and count with all that is in them.
	// What listers make counts by its length.
	builders = []string{"upper", "lower", "fromJSON", "fromBase64", "linspace", "geomspace", "string"}
	listers  = []string{"keys", "values", "toPairs", "fromPairs", "merge", "uniq", "sort", "sortBy", "toJSON"}
)

func prepareArguments(function string, arguments []ast.Node) {
	for i, argument := range arguments {
		switch {
		case slices.Contains(integerArguments[function], i):
			arguments[i] = through("$integer", argument)
		case function == "get" && i == 0:
			arguments[i] = through("$unpacked", argument)
		case slices.Contains(lookers, function):
			arguments[i] = through("$unordered", argument)
		case walkers[function] > 0:
			arguments[i] = counted("$walked", argument, walkers[function])
		case !slices.ContainsFunc(arguments, isLoopBody): // a loop counts its own turns, and may end early
			arguments[i] = counted("$scanned", argument, 1)
		}
	}
}

func isLoopBody(node ast.Node) bool {
	_, is := node.(*ast.PredicateNode)
	return is
}

func countResult(function string, result ast.Node) ast.Node {
	switch {
	case slices.Contains(builders, function):
		return counted("$built", result, 1)
	case slices.Contains(listers, function):
		return counted("$listed", result, 1)
	}
	return result
}

// refuseEmptyOperands makes the comparisons outside loops fail on an empty value, unless they compare with nil.
func refuseEmptyOperands(root *ast.Node) {
	inLoop := map[ast.Node]bool{}
	ast.Walk(root, visitor(func(node *ast.Node) {
		if isLoopBody(*node) {
			ast.Walk(node, visitor(func(inner *ast.Node) { inLoop[*inner] = true }))
		}
	}))
	isNil := func(node ast.Node) bool {
		_, is := node.(*ast.NilNode)
		return is
	}
	comparisons := []string{"==", "!=", "in", "contains", "startsWith", "endsWith", "matches"}
	patchAll(root, func(node ast.Node) ast.Node {
		n, isBinary := node.(*ast.BinaryNode)
		if !isBinary || inLoop[n] || !slices.Contains(comparisons, n.Operator) || isNil(n.Left) || isNil(n.Right) {
			return node
		}
		for _, operand := range []*ast.Node{&n.Left, &n.Right} {
			if !isLiteral(*operand) {
				*operand = through("$present", *operand)
			}
		}
		return n
	})
}
