package command

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// outline is what can be read from a script without running it. Paths that follow a cd are joined to its folder.
type outline struct {
	programs []string // what it starts: paths, and names to look for on PATH
	read     []string // words that may name a file which it reads; its programs' paths are among them
	written  []string // words that name a file which it writes

	variables map[string]string // those whose values are known, so far
	folder    string            // where the last cd went
}

var (
	// builtins are part of the shell, whether or not PATH has a program of that name.
	builtins = strings.Fields(`. : [ break cd command continue echo eval exec exit false getopts kill mapfile popd
		printf pushd pwd read readarray return set shift shopt source test trap true type ulimit umask unset wait`)
	// launchers start a program that one of their arguments names.
	launchers = strings.Fields(`command conda env exec find ionice mpiexec mpirun nice nohup numactl parallel
		pixi poetry setsid srun stdbuf taskset time timeout uv xargs`)
	// nonReaders never look inside the files that their arguments name.
	nonReaders = strings.Fields(": [ cd echo mkdir printf rm rmdir test")
	// writers write all the files that their arguments name, and copiers the last.
	writers = strings.Fields("tee touch")
	copiers = strings.Fields("cp ln mv rsync")
)

// outline reads run, which has passed checkScript.
func (in commandIn) outline() *outline {
	o := &outline{variables: in.publicVariables()}
	script, err := parse(in.Run.Text)
	if err != nil {
		return o
	}
	for node := range syntax.Preorder(script.tree) {
		switch node := node.(type) {
		case *syntax.CallExpr:
			o.call(o.words(node.Args))
		case *syntax.Assign:
			o.assign(node)
		case *syntax.WordIter:
			o.read = append(o.read, o.paths(o.words(node.Items)...)...)
		case *syntax.Redirect:
			switch node.Op {
			case syntax.RdrIn:
				o.read = append(o.read, o.paths(o.word(node.Word))...)
			case syntax.Hdoc, syntax.DashHdoc:
				o.document(node.Hdoc)
			case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
				o.written = append(o.written, o.paths(o.word(node.Word))...)
			}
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

// document adds the text of a here-document, which is often a program. What only running would tell is left out.
func (o *outline) document(body *syntax.Word) {
	if body == nil { // it is empty
		return
	}
	var text string
	for i := range body.Parts {
		piece, _ := o.join(body.Parts[i : i+1])
		text += piece
	}
	o.read = append(o.read, text)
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
	for _, word := range withoutBraces(words) {
		text := o.word(word)
		_, bare := word.Parts[0].(*syntax.ParamExp)
		if bare && len(word.Parts) == 1 && strings.TrimSpace(text) != "" {
			expanded = append(expanded, strings.Fields(text)...)
		} else {
			expanded = append(expanded, text)
		}
	}
	return expanded
}

// withoutBraces gives a{b,c} as ab and ac. A sequence such as {1..99} becomes a glob, which stands for it and more.
func withoutBraces(words []*syntax.Word) []*syntax.Word {
	var expanded []*syntax.Word
	for _, word := range words {
		split := &syntax.Word{Parts: slices.Clone(word.Parts)} // the tree is shared
		syntax.SplitBraces(split)
		for _, parts := range choicesOf(split.Parts) {
			if len(parts) > 0 {
				expanded = append(expanded, &syntax.Word{Parts: parts})
			}
		}
	}
	return expanded
}

func choicesOf(parts []syntax.WordPart) (choices [][]syntax.WordPart) {
	for i, part := range parts {
		braces, ok := part.(*syntax.BraceExp)
		if !ok {
			continue
		}
		elements := braces.Elems
		if braces.Sequence {
			elements = []*syntax.Word{{Parts: []syntax.WordPart{&syntax.Lit{Value: "*"}}}}
		}
		for _, element := range elements {
			choices = append(choices, choicesOf(slices.Concat(parts[:i], element.Parts, parts[i+1:]))...)
		}
		return choices
	}
	return [][]syntax.WordPart{parts}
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
		known = true
		switch part := part.(type) {
		case *syntax.Lit:
			piece = strings.ReplaceAll(part.Value, `\ `, " ")
		case *syntax.SglQuoted:
			piece = part.Value
		case *syntax.DblQuoted:
			piece, known = o.join(part.Parts)
		case *syntax.ParamExp:
			piece, known = o.expand(part)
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

// expand returns the value of a plain $name or ${name}.
func (o *outline) expand(use *syntax.ParamExp) (value string, known bool) {
	changed := use.Exp != nil || use.Repl != nil || use.Slice != nil || use.Index != nil || use.Length || use.Excl
	if use.Param == nil || changed {
		return "", false
	}
	value, known = o.variables[use.Param.Value]
	return value, known
}
