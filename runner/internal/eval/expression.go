// Package eval runs a spec's expressions, which are expr-lang made pure, strict and bounded: an unknown name or field
// is an error, integers are exact, maps have an order, and an evaluation ends after so many steps.
package eval

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/xp/xp/stages"
)

// Expression is compiled once, and evaluated in any scope.
type Expression struct {
	Text string
	Refs []Ref // the names that it reads, in order

	groups  Groups // or nil
	program *vm.Program
	strict  func() (*vm.Program, error) // for EvalStrict, compiled on first use
	isName  bool                        // it is one name and nothing else, as most settings are

	fields func() ([]string, bool) // what Fields returns

	// For Template.Start.
	tree  func() ast.Node // as it is written
	parts sync.Map        // by their nodes
}

// Ref is one use of a name.
type Ref struct {
	Name   string
	Member string // in name.member; otherwise empty
	Offset int    // in characters
	// ByPosition means that only a row or the length of name.member is read, or of name if there is no member.
	// The scope may then answer with [Rows] in place of a list.
	ByPosition bool
}

// Rows is a table that makes a row only when it is asked for.
type Rows interface {
	Len() int
	Row(i int) stages.Row
}

// Scope gives names their values. member is what the expression goes on to read, if it says: a scope may
// answer with a map that has that member alone.
type Scope func(name, member string) (any, error)

// stringLiteral runs to the end where it is never closed, or each later quote would start another search that far.
const stringLiteral = `(?s:"(?:[^"\\]|\\.)*(?:"|\\?$)|'(?:[^'\\]|\\.)*(?:'|\\?$))|` + "`[^`]*(?:`|$)"

var stringOrComment = regexp.MustCompile(stringLiteral + `|//`)

// Parse compiles an expression.
func Parse(text string) (*Expression, error) {
	if strings.TrimSpace(text) == "" {
		return nil, &Error{Message: "the expression is empty"}
	}
	for _, match := range stringOrComment.FindAllStringIndex(text, -1) {
		if text[match[0]] == '/' {
			return nil, &Error{
				Offset:  utf8.RuneCountInString(text[:match[0]]),
				Message: "// is not an operator",
				Hint:    "write floor(a / b) for whole-number division",
			}
		}
	}
	return newExpression(text, nil)
}

func newExpression(text string, groups Groups) (*Expression, error) {
	program, refs, err := compile(text, groups, false)
	if err != nil {
		return nil, err
	}
	e := &Expression{Text: text, Refs: refs, groups: groups, program: program}
	e.isName = len(refs) == 1 && refs[0].Name == strings.TrimSpace(text)
	e.tree = sync.OnceValue(func() ast.Node { return plainTree(text) })
	e.fields = sync.OnceValues(func() ([]string, bool) { return fieldsIn(e.tree()) })
	e.strict = sync.OnceValues(func() (*vm.Program, error) {
		program, _, err := compile(text, groups, true)
		return program, err
	})
	return e, nil
}

func compile(text string, groups Groups, strict bool) (program *vm.Program, refs []Ref, err error) {
	tree, err := parse(text, groups, func(ref Ref) ast.Node {
		refs = append(refs, ref)
		return call("$name", state(), &ast.ConstantNode{Value: &ref})
	})
	if err != nil {
		return nil, nil, err
	}
	if strict {
		refuseEmptyOperands(&tree.Node)
	}
	patchAll(&tree.Node, guard)
	program, err = compiler.Compile(tree, config())
	if err != nil {
		message, _, _ := strings.Cut(err.Error(), "\ngoroutine ") // it refuses a bad pattern by panicking
		return nil, nil, &Error{
			Message: strings.Replace(message, "error parsing regexp", "the pattern is not valid", 1),
			Hint:    "matches takes a regular expression in RE2's syntax",
		}
	}
	return program, refs, nil
}

// Quoted returns the texts that stand in quotes in the expression.
func (e *Expression) Quoted() []string {
	tree, err := parser.Parse(e.Text)
	if err != nil {
		return nil
	}
	var quoted []string
	source := []rune(e.Text)
	ast.Walk(&tree.Node, visitor(func(node *ast.Node) {
		text, isText := (*node).(*ast.StringNode)
		if isText && strings.ContainsRune("\"'`", source[text.Location().From]) {
			quoted = append(quoted, text.Value)
		}
	}))
	return quoted
}

// Fields returns the names that the expression may look up in a row or a map: those after a dot, and all its texts.
// computed means that it also looks one up that is not written out, as row[name] and values(row) do.
func (e *Expression) Fields() (names []string, computed bool) { return e.fields() }

// readWholeMaps lists the functions that read all of a map's values.
var readWholeMaps = []string{"values", "toPairs", "toJSON", "string"}

func fieldsIn(tree ast.Node) (names []string, computed bool) {
	isWrittenOut := func(key ast.Node) bool {
		switch key.(type) {
		case *ast.StringNode, *ast.IntegerNode, *ast.UnaryNode: // the last as in rows[-1]
			return true
		}
		return false
	}
	ast.Walk(&tree, visitor(func(node *ast.Node) {
		switch n := (*node).(type) {
		case *ast.StringNode:
			names = append(names, n.Value)
		case *ast.MemberNode:
			computed = computed || !isWrittenOut(n.Property)
		case *ast.BuiltinNode:
			getsComputed := n.Name == "get" && len(n.Arguments) == 2 && !isWrittenOut(n.Arguments[1])
			if getsComputed || slices.Contains(readWholeMaps, n.Name) {
				computed = true
			}
		}
	}))
	return names, computed
}

// Reads reports whether the expression uses a name for which is holds.
func (e *Expression) Reads(is func(Ref) bool) bool { return slices.ContainsFunc(e.Refs, is) }

// Eval evaluates the expression to data.
func (e *Expression) Eval(scope Scope) (any, error) {
	if !e.isName {
		return e.Evaluator(scope)()
	}
	ref := e.Refs[0]
	value, err := scope(ref.Name, "")
	if err != nil {
		return nil, errorAt(ref.Offset, err)
	}
	return Data(value)
}

// EvalStrict is like Eval, but comparing an empty value with anything but nil is an error, caused by [ErrEmptyValue].
// So status != "diverged" is not true of a status that is missing. Within loops, cells may be empty as ever.
func (e *Expression) EvalStrict(scope Scope) (any, error) {
	program, err := e.strict()
	if err != nil {
		return nil, err
	}
	return evaluator(program, scope, maxSteps)()
}

// Evaluator returns a function that evaluates the expression, to be called many times by one goroutine.
func (e *Expression) Evaluator(scope Scope) func() (any, error) {
	return evaluator(e.program, scope, maxSteps)
}

func evaluator(program *vm.Program, scope Scope, steps int) func() (any, error) {
	machine := &vm.VM{MemoryBudget: maxBuilt}
	state := new(evaluation)
	return func() (any, error) {
		*state = evaluation{scope: scope, stepsLeft: steps}
		value, err := machine.Run(program, state)
		if err != nil {
			return nil, located(err)
		}
		return Data(value)
	}
}
