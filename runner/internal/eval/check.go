package eval

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/types"

	"github.com/xp/xp/stages"
)

// Check type-checks the expression without running it, and returns the kind of its result, which is
// reflect.Interface if that is not known. examples answers with a value of each name's shape; nil stands for anything.
func (e *Expression) Check(examples Scope) (reflect.Kind, error) {
	env := types.Map{}
	var problem error
	tree, err := parse(e.Text, e.groups, func(ref Ref) ast.Node {
		example, err := examples(ref.Name, ref.Member)
		if err != nil && problem == nil {
			problem = e.refuse(ref, err)
		}
		// The NUL keeps a parameter called max apart from the built-in max.
		name := ref.Name + "\x00" + ref.Member
		env[name] = typeOf(example)
		return &ast.IdentifierNode{Value: name}
	})
	if err != nil || problem != nil {
		return reflect.Interface, errors.Join(err, problem)
	}
	patchAll(&tree.Node, loosenTypes)
	c := newConfig()
	c.WithEnv(env)
	result, err := checker.Check(tree, c)
	if err != nil {
		return reflect.Interface, withFields(tree.Node, located(err))
	}
	if result == nil {
		return reflect.Interface, nil
	}
	return result.Kind(), nil
}

// loosenTypes replaces what expr's checker would take for a float, and then refuse as a position or a count.
func loosenTypes(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.BinaryNode:
		if slices.Contains([]string{"*", "/", "%", "^", "**"}, n.Operator) {
			return call("$"+n.Operator, n.Left, n.Right)
		}
	case *ast.FloatNode:
		if _, whole := Integer(n.Value); whole {
			return &ast.IntegerNode{Value: int(n.Value)}
		}
	case *ast.BuiltinNode:
		if slices.Contains([]string{"floor", "ceil", "round", "log2", "mean", "median", "string"}, n.Name) {
			return call("$"+n.Name, n.Arguments...)
		}
	}
	return node
}

// refuse places the scope's objection to a name. If the name is being called, it suggests a function.
func (e *Expression) refuse(ref Ref, err error) error {
	if strings.HasPrefix(string([]rune(e.Text)[ref.Offset:]), ref.Name+"(") {
		err = &Error{Message: fmt.Sprintf("unknown function %q", ref.Name), Hint: stages.Suggest(ref.Name, Functions())}
	}
	return errorAt(ref.Offset, err)
}

func typeOf(example any) types.Type {
	switch v := example.(type) {
	case int, float64:
		return types.Int // it allows whatever a float does, and a whole float serves as one
	case string, bool:
		return types.TypeOf(v)
	case []any:
		return types.Array(typeOf(v[0]))
	case map[string]any:
		fields := types.Map{}
		for name, field := range v {
			fields[name] = typeOf(field)
		}
		return fields
	}
	return types.Any
}

// withFields adds a suggestion to the checker's complaint about a field that is not there.
func withFields(root ast.Node, err error) error {
	problem, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	problem.Message = strings.ReplaceAll(problem.Message, "\x00", "")
	name, unknown := strings.CutPrefix(problem.Message, "unknown field ")
	ast.Walk(&root, visitor(func(node *ast.Node) {
		n, isMember := (*node).(*ast.MemberNode)
		if !isMember || n.Property.Location().From != problem.Offset {
			return
		}
		var better *Error
		field, isNamed := n.Property.(*ast.StringNode)
		switch {
		case unknown:
			better = unknownField(name, slices.Sorted(maps.Keys(n.Node.Nature().Fields)))
		case isNamed && n.Node.Nature().Kind == reflect.Slice:
			better = fieldOfList(field.Value)
		default:
			return
		}
		problem.Message = better.Message
		problem.Hint = better.Hint
	}))
	return problem
}
