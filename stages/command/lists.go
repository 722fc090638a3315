package command

import (
	"fmt"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// When a fails in `a && b`, bash goes on to the next line, since a may be a test such as `grep -q`.
// But what writes a file is a step, and no test: its failure ends the script. Any other is noted.

// lists guards the && lists among statements whose status nothing looks at. Functions may be called as conditions,
// and are left alone.
func (g *guarder) lists(statements []*syntax.Stmt) {
	for _, statement := range statements {
		list, ok := statement.Cmd.(*syntax.BinaryCmd)
		if ok && list.Op == syntax.AndStmt && !statement.Background {
			g.beforeAnd(list)
		}
		g.listsWithin(statement)
	}
}

func (g *guarder) listsWithin(statement *syntax.Stmt) {
	if statement.Negated || statement.Background {
		return
	}
	switch command := statement.Cmd.(type) {
	case *syntax.Block:
		g.lists(command.Stmts)
	case *syntax.Subshell:
		g.lists(command.Stmts)
	case *syntax.ForClause:
		g.lists(command.Do)
	case *syntax.WhileClause:
		g.lists(command.Do)
	case *syntax.IfClause:
		for branch := command; branch != nil; branch = branch.Else {
			g.lists(branch.Then)
		}
	case *syntax.CaseClause:
		for _, item := range command.Items {
			g.lists(item.Stmts)
		}
	}
}

// beforeAnd guards all but the last member of a list.
func (g *guarder) beforeAnd(list *syntax.BinaryCmd) {
	member := list.X
	if earlier, ok := member.Cmd.(*syntax.BinaryCmd); ok && earlier.Op == syntax.AndStmt {
		g.beforeAnd(earlier)
		member = earlier.Y
	}
	if member.Negated || onlyTests(member) {
		return
	}
	role := "test"
	if isStep(member) {
		role = "step"
	}
	const call = ` || { "${__xp_skipped-false}" $? %d %s; } 2>/dev/null; } `
	g.insert(member.Pos().Offset(), "{ ")
	g.insert(list.OpPos.Offset(), fmt.Sprintf(call, member.Pos().Line(), role))
}

// isStep reports whether the output of a command or pipeline goes to a file.
func isStep(statement *syntax.Stmt) bool {
	if pipe, ok := statement.Cmd.(*syntax.BinaryCmd); ok && isPipe(pipe) {
		return isStep(pipe.Y)
	}
	return slices.ContainsFunc(statement.Redirs, writesFile)
}
