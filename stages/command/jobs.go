package command

import (
	_ "embed"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

//go:embed jobs.bash
var jobLibrary string

// jobsOf returns the statements that end in &.
func jobsOf(script *syntax.File) (jobs []*syntax.Stmt) {
	for node := range syntax.Preorder(script) {
		if statement, ok := node.(*syntax.Stmt); ok && statement.Background {
			jobs = append(jobs, statement)
		}
	}
	return jobs
}

// jobs has jobs.bash told of each background job, and of the script's end.
func (g *guarder) jobs(script *syntax.File) {
	jobs := jobsOf(script)
	for index, job := range jobs {
		call := fmt.Sprintf(` { "${__xp_job-:}" $! %d; } 2>/dev/null; `, index)
		// It goes first, since another insertion may close a subshell at the same place.
		g.insertions = append([]insertion{{job.Semicolon.Offset() + 1, call}}, g.insertions...)
	}
	if len(jobs) > 0 {
		g.insert(uint(len(g.text)), "\n\n{ __xp_finish $?; } 2>/dev/null")
	}
}

// targetsOf returns the files that a statement visibly redirects its output to.
// Of a name with a variable in it, that is the part before the variable.
func targetsOf(statement *syntax.Stmt) (targets []string) {
	for node := range syntax.Preorder(statement) {
		if redirect, ok := node.(*syntax.Redirect); ok && writesFile(redirect) {
			start, _ := literalStart(redirect.Word.Parts)
			targets = append(targets, start)
		}
	}
	return targets
}

// writesFile reports whether a redirection sends standard output to something other than a device.
func writesFile(redirect *syntax.Redirect) bool {
	switch redirect.Op {
	case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
		start, _ := literalStart(redirect.Word.Parts)
		return (redirect.N == nil || redirect.N.Value == "1") && !strings.HasPrefix(start, "/dev/")
	}
	return false
}

// literalStart returns a word up to its first expansion, and whether that is all of it.
func literalStart(parts []syntax.WordPart) (start string, whole bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			start += part.Value
		case *syntax.SglQuoted:
			start += part.Value
		case *syntax.DblQuoted:
			inner, whole := literalStart(part.Parts)
			start += inner
			if !whole {
				return start, false
			}
		default:
			return start, false
		}
	}
	return start, true
}
