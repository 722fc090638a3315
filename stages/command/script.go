package command

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/xp/xp/stages"
)

// parsed holds each script's tree, which is only read. A sweep looks at the same script several times for each point.
var parsed sync.Map

func parse(text string) (*syntax.File, error) {
	if script, known := parsed.Load(text); known {
		return script.(*syntax.File), nil
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err == nil {
		parsed.Store(text, script)
	}
	return script, err
}

func checkScript(setting, text string) error {
	script, err := parse(text)
	if err != nil {
		return stages.BadSetting(setting, "%s is not valid shell, at its line and column %v", setting, err)
	}
	if len(script.Stmts) == 0 {
		return stages.BadSetting(setting, "%s is empty; write a shell command there", setting)
	}
	return nil
}

// outline is what can be read from a script without running it. Paths that follow a cd are joined to its folder.
type outline struct {
	programs []string // what it starts: paths, and names to look for on PATH
	hidden   []string // the words of commands whose failure the shell hides: those before a | or inside $(…)
	read     []string // words that may name a file which it reads; its programs' paths are among them
	written  []string // words that name a file which it writes
	expanded []string // variables that it expands without a default
	assigned []string // words that may name a variable which it sets

	variables map[string]string // those whose values are known, so far
	folder    string            // where the last cd went
}

var (
	// builtins are part of the shell, whether or not PATH has a program of that name.
	builtins = strings.Fields(". : [ break cd command continue echo eval exec exit false getopts kill printf pwd read return set shift source test trap true ulimit umask unset wait")
	// launchers start a program that one of their arguments names.
	launchers = strings.Fields("command conda env exec find ionice mpiexec mpirun nice nohup numactl parallel pixi poetry setsid srun stdbuf taskset time timeout uv xargs")
	// nonReaders never look inside the files that their arguments name.
	nonReaders = strings.Fields(": [ cd echo mkdir printf rm rmdir test")
	// writers write all the files that their arguments name, and copiers the last.
	writers = strings.Fields("tee touch")
	copiers = strings.Fields("cp ln mv rsync")
)

// outlineOf reads a script that has passed checkScript.
func outlineOf(text string, variables map[string]string) *outline {
	o := &outline{variables: maps.Clone(variables)}
	script, err := parse(text)
	if err != nil {
		return o
	}
	for node := range syntax.Preorder(script) {
		switch node := node.(type) {
		case *syntax.CallExpr:
			o.call(o.words(node.Args))
		case *syntax.BinaryCmd:
			if node.Op == syntax.Pipe {
				o.hide(node.X)
			}
		case *syntax.CmdSubst:
			o.hide(node)
		case *syntax.Assign:
			o.assign(node)
		case *syntax.WordIter:
			o.assigned = append(o.assigned, node.Name.Value)
			o.read = append(o.read, o.paths(o.words(node.Items)...)...)
		case *syntax.Redirect:
			switch node.Op {
			case syntax.RdrIn:
				o.read = append(o.read, o.paths(o.word(node.Word))...)
			case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
				o.written = append(o.written, o.paths(o.word(node.Word))...)
			}
		case *syntax.ParamExp:
			if node.Param != nil && node.Exp == nil {
				o.expanded = append(o.expanded, node.Param.Value)
			}
		case *syntax.Lit:
			o.assigned = append(o.assigned, node.Value)
		}
	}
	return o
}

func (o *outline) call(words []string) {
	if len(words) == 0 {
		return
	}
	name, arguments := filepath.Base(words[0]), words[1:]
	o.start(words[0])
	switch {
	case name == "cd" && len(arguments) > 0 && arguments[0] != "":
		o.folder = o.paths(arguments[0])[0]
		o.read = append(o.read, o.folder)
		return
	case slices.Contains(nonReaders, name):
		return
	case slices.Contains(writers, name):
		o.written = append(o.written, o.paths(arguments...)...)
	case slices.Contains(copiers, name) && len(arguments) > 1:
		o.written = append(o.written, o.paths(arguments[len(arguments)-1])...)
	}
	for _, argument := range arguments {
		if slices.Contains(launchers, name) && !strings.Contains(argument, "/") {
			o.start(argument)
		}
		o.read = append(o.read, o.paths(argument)...)
		if _, value, found := strings.Cut(argument, "="); found {
			o.read = append(o.read, o.paths(value)...)
		}
	}
}

func (o *outline) hide(part syntax.Node) {
	for node := range syntax.Preorder(part) {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if node.Op == syntax.OrStmt { // the script expects a failure here, and deals with it
				return
			}
		case *syntax.CallExpr:
			o.hidden = append(o.hidden, o.words(node.Args)...)
		}
	}
}

func (o *outline) start(program string) {
	switch {
	case strings.Contains(program, "/"):
		o.programs = append(o.programs, o.paths(program)...)
		o.read = append(o.read, o.paths(program)...)
	case program != "" && !slices.Contains(builtins, program):
		o.programs = append(o.programs, program)
	}
}

func (o *outline) assign(assignment *syntax.Assign) {
	if assignment.Name == nil || assignment.Value == nil {
		return
	}
	value := o.word(assignment.Value)
	o.variables[assignment.Name.Value] = value
	o.read = append(o.read, o.paths(value)...)
}

// paths returns the words that are known, as paths.
func (o *outline) paths(words ...string) []string {
	var paths []string
	for _, word := range words {
		switch {
		case word == "":
		case o.folder == "" || filepath.IsAbs(word):
			paths = append(paths, word)
		default:
			paths = append(paths, o.folder+"/"+word)
		}
	}
	return paths
}

// words expands a command's words, and splits a lone $variable as the shell does.
func (o *outline) words(words []*syntax.Word) []string {
	var expanded []string
	for _, word := range words {
		text := o.word(word)
		if _, bare := word.Parts[0].(*syntax.ParamExp); bare && len(word.Parts) == 1 && strings.TrimSpace(text) != "" {
			expanded = append(expanded, strings.Fields(text)...)
		} else {
			expanded = append(expanded, text)
		}
	}
	return expanded
}

// word returns what a word expands to, or "" if only running the script would tell.
func (o *outline) word(word *syntax.Word) string {
	text, known := o.join(word.Parts)
	if !known {
		return ""
	}
	if first, ok := word.Parts[0].(*syntax.Lit); ok && strings.HasPrefix(first.Value, "~/") {
		return o.variables["HOME"] + text[1:]
	}
	return text
}

func (o *outline) join(parts []syntax.WordPart) (text string, known bool) {
	for _, part := range parts {
		var piece string
		switch part := part.(type) {
		case *syntax.Lit:
			piece, known = strings.ReplaceAll(part.Value, `\ `, " "), true
		case *syntax.SglQuoted:
			piece, known = part.Value, true
		case *syntax.DblQuoted:
			piece, known = o.join(part.Parts)
		case *syntax.ParamExp:
			if known = part.Param != nil && part.Exp == nil && !part.Length; known {
				piece, known = o.variables[part.Param.Value]
			}
		default:
			known = false
		}
		if !known {
			return "", false
		}
		text += piece
	}
	return text, true
}
