package command

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/xp/xp/stages/driver"
)

// Even with -e and pipefail, bash hides a failure in `echo "$(false)"`, and takes the SIGPIPE in `seq 99999 | head`
// for one. No option or trap mends both, so a call of guards.bash is inserted at the start of each subshell concerned.
// Nothing is removed and no line is moved, since the messages of bash give line numbers.

//go:embed guards.bash
var guardLibrary string

// place is where a guard is.
type place string

const (
	inPipeline     place = "pipeline"     // before a |
	inSubstitution place = "substitution" // $(…) or <(…)
	inAssignment   place = "assignment"   // x=$(…), whose status bash does not hide
	inWriter       place = "writer"       // >(…), for which bash does not wait
	inChain        place = "chain"        // before &&
	inJob          place = "job"          // before &
)

// handling says what the script does about a failure in some part of it.
type handling string

const (
	plain   handling = "plain"
	chained handling = "chained" // before &&, where bash ignores -e although nothing deals with a failure
	handled handling = "handled" // in a condition, before || or after !
)

// withGuards returns the text of a script with its guards.
func withGuards(text string, script *syntax.File) string {
	g := guarder{text: text}
	if last := len(script.Stmts) - 1; last >= 0 {
		g.lists(script.Stmts[:last])
		g.listsWithin(script.Stmts[last])
	}
	g.walk(script, plain)
	g.jobs(script)
	slices.SortStableFunc(g.insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	var guarded strings.Builder
	var done uint
	for _, insertion := range g.insertions {
		guarded.WriteString(text[done:insertion.offset])
		guarded.WriteString(insertion.text)
		done = insertion.offset
	}
	return guarded.String() + text[done:]
}

type insertion struct {
	offset uint
	text   string
}

type guarder struct {
	text       string
	insertions []insertion
}

func (g *guarder) insert(offset uint, text string) {
	g.insertions = append(g.insertions, insertion{offset, text})
}

// guard returns the call that begins a subshell. It keeps $?, does not show under set -x, and does nothing in a
// function that is exported to another shell.
func guard(where place, how handling) string {
	return fmt.Sprintf(`{ "${__xp_guard-:}" $? %s %s; "${__xp_status-:}" && :; } 2>/dev/null; `, where, how)
}

func (g *guarder) walk(root syntax.Node, how handling) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			if node.Negated && how != handled {
				g.walk(node, handled)
				return false
			}
		case *syntax.FuncDecl:
			g.walk(node.Body, plain)
			return false
		case *syntax.IfClause:
			g.walkAll(node.Cond, handled)
			g.walkAll(node.Then, how)
			if node.Else != nil {
				g.walk(node.Else, how)
			}
			return false
		case *syntax.WhileClause:
			g.walkAll(node.Cond, handled)
			g.walkAll(node.Do, how)
			return false
		case *syntax.BinaryCmd:
			g.binary(node, how)
			return false
		case *syntax.CallExpr:
			g.trackErrexit(node)
			if substitution := assignedSubstitution(node); substitution != nil {
				g.substitution(substitution, inAssignment, how)
				return false
			}
		case *syntax.CmdSubst:
			g.substitution(node, inSubstitution, how)
			return false
		case *syntax.ProcSubst:
			g.processSubstitution(node, how)
			return false
		}
		return true
	})
}

func (g *guarder) walkAll(statements []*syntax.Stmt, how handling) {
	for _, statement := range statements {
		g.walk(statement, how)
	}
}

func (g *guarder) binary(node *syntax.BinaryCmd, how handling) {
	switch {
	case isPipe(node):
		g.pipeMembers(node, how)
	case node.Op == syntax.OrStmt || how == handled:
		g.walk(node.X, handled)
	default:
		g.chain(node.X)
	}
	g.walk(node.Y, how)
}

// chain walks what comes before &&.
func (g *guarder) chain(statement *syntax.Stmt) {
	if list, ok := statement.Cmd.(*syntax.BinaryCmd); ok && list.Op == syntax.AndStmt {
		g.chain(list.X)
		g.chain(list.Y)
	} else if isTest(statement) {
		g.walk(statement, handled)
	} else {
		g.walk(statement, chained)
	}
}

func isPipe(node *syntax.BinaryCmd) bool { return node.Op == syntax.Pipe || node.Op == syntax.PipeAll }

// pipeMembers guards all but the last member of a pipeline.
func (g *guarder) pipeMembers(pipe *syntax.BinaryCmd, how handling) {
	member := pipe.X
	if earlier, ok := member.Cmd.(*syntax.BinaryCmd); ok && isPipe(earlier) {
		g.pipeMembers(earlier, how)
		member = earlier.Y
	}
	if g.readsPipeStatus(member) {
		return
	}
	// The position of a pipeline's first member is that of a ! before it.
	start := member.Pos().Offset()
	if g.text[start] == '!' {
		start++
	}
	g.insert(start, " ( "+guard(inPipeline, how))
	g.walk(member, how)
	g.insert(pipe.OpPos.Offset(), " ) ")
}

// readsPipeStatus reports whether a simple command reads $PIPESTATUS, which a guard would replace.
func (g *guarder) readsPipeStatus(statement *syntax.Stmt) bool {
	call, simple := statement.Cmd.(*syntax.CallExpr)
	return simple && strings.Contains(g.text[call.Pos().Offset():call.End().Offset()], "PIPESTATUS")
}

func (g *guarder) substitution(node *syntax.CmdSubst, where place, how handling) {
	isSubshell := !node.TempFile && !node.ReplyVar
	if how != handled && isSubshell && len(node.Stmts) > 0 && !g.readsPipeStatus(node.Stmts[0]) {
		first := node.Stmts[0]
		switch {
		case first.Cmd != nil || len(node.Stmts) > 1:
			g.insert(first.Pos().Offset(), guard(where, how))
		case where == inSubstitution: // $(< file) reads the file only if it stands alone
			g.insert(first.Pos().Offset(), guard(where, how)+"cat ")
		}
		if where == inSubstitution {
			g.allowFalseTests(node.Stmts[len(node.Stmts)-1])
		}
	}
	g.walkAll(node.Stmts, how)
}

// processSubstitution adds a subshell, since older versions of bash end <(…) without running its EXIT trap.
func (g *guarder) processSubstitution(node *syntax.ProcSubst, how handling) {
	if node.Op == syntax.CmdOut && len(node.Stmts) > 0 {
		g.writer(node)
		return
	}
	if how == handled || len(node.Stmts) == 0 {
		g.walkAll(node.Stmts, handled)
		return
	}
	g.insert(node.Stmts[0].Pos().Offset(), " ( "+guard(inSubstitution, how))
	g.allowFalseTests(node.Stmts[len(node.Stmts)-1])
	g.walkAll(node.Stmts, how)
	g.insert(node.Rparen.Offset(), " ) ")
}

// writer guards a >(…). No script can deal with its failure, so that counts even in a condition.
func (g *guarder) writer(node *syntax.ProcSubst) {
	g.insert(node.OpPos.Offset(), `$({ "${__xp_expect-:}"; } 2>/dev/null)`)
	g.insert(node.Stmts[0].Pos().Offset(), guard(inWriter, chained)+" ( ")
	g.allowFalseTests(node.Stmts[len(node.Stmts)-1])
	g.walkAll(node.Stmts, plain)
	g.insert(node.Rparen.Offset(), " ); { exit; } 2>/dev/null ")
}

// allowFalseTests lets $([ "$fast" = true ] && echo --fast) succeed when the test is false.
func (g *guarder) allowFalseTests(last *syntax.Stmt) {
	list, ok := last.Cmd.(*syntax.BinaryCmd)
	if !ok || list.Op != syntax.AndStmt || last.Negated {
		return
	}
	g.allowFalseTests(list.X)
	if onlyTests(list.X) {
		g.insert(list.OpPos.Offset(), " || exit 0 ")
	}
}

func onlyTests(statement *syntax.Stmt) bool {
	if list, ok := statement.Cmd.(*syntax.BinaryCmd); ok && !isPipe(list) {
		return onlyTests(list.X) && onlyTests(list.Y)
	}
	return isTest(statement)
}

func isTest(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	case *syntax.CallExpr:
		return len(command.Args) > 0 && (command.Args[0].Lit() == "[" || command.Args[0].Lit() == "test")
	}
	return false
}

// assignedSubstitution returns the substitution of a command that only assigns, if it has exactly one.
func assignedSubstitution(call *syntax.CallExpr) *syntax.CmdSubst {
	if len(call.Args) > 0 {
		return nil
	}
	var found []*syntax.CmdSubst
	syntax.Walk(call, func(node syntax.Node) bool {
		substitution, ok := node.(*syntax.CmdSubst)
		if ok {
			found = append(found, substitution)
		}
		return !ok
	})
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

var errexitOption = driver.LazyRegexp(`^([-+][a-zA-Z]*e[a-zA-Z]*|errexit)$`)

// trackErrexit records the flags after `set +e` or `set -e`, which cannot be seen from inside $(…).
func (g *guarder) trackErrexit(call *syntax.CallExpr) {
	namesErrexit := func(word *syntax.Word) bool { return errexitOption().MatchString(word.Lit()) }
	if len(call.Args) > 0 && call.Args[0].Lit() == "set" && slices.ContainsFunc(call.Args, namesErrexit) {
		g.insert(call.Pos().Offset(), "{ ")
		g.insert(call.End().Offset(), "; { __xp_flags=$-; } 2>/dev/null; }")
	}
}
