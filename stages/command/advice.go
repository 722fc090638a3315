package command

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/xp/xp/stages/driver"
)

// notFound matches how shells and interpreters complain of a file that is not there.
var notFound = driver.LazyRegexp(
	`(?i)no such file|not found|cannot (open|find)|can't open|could not open|does not exist`)

// missingModule matches Python's complaint about an import.
var missingModule = driver.LazyRegexp(`ModuleNotFoundError: No module named '([^'.]+)`)

// advise adds to a failure what the end of the log suggests. The log never decides whether a command failed.
func (e execution) advise(failure error, logEnding string) error {
	script := e.in.outline()
	for _, line := range slices.Backward(strings.Split(logEnding, "\n")) {
		if !notFound().MatchString(line) {
			continue
		}
		if program := script.missingProgram(line); program != "" {
			return fmt.Errorf("%w; it starts %s, which is not on PATH; "+
				"install it, or if it is your own, list it under files and write ./%[2]s", failure, program)
		}
		if path := script.missingFile(line, e.workspace.Folder); path != "" {
			return fmt.Errorf("%w; it uses %s, which is not in its folder; list it under files", failure, path)
		}
	}
	if module := missingModule().FindStringSubmatch(logEnding); module != nil {
		return fmt.Errorf("%w; if the module %s is your own, list it under files", failure, module[1])
	}
	if notFound().MatchString(logEnding) {
		return fmt.Errorf("%w; it runs in a new folder, so list what it needs under files or reads", failure)
	}
	return failure
}

// missingProgram returns a program of the script that a complaint names and that PATH lacks, or "".
func (o *outline) missingProgram(complaint string) string {
	for _, program := range o.programs {
		named := !strings.Contains(program, "/") && strings.Contains(complaint, " "+program+": ")
		if named && lookPath(program) == "" {
			return program
		}
	}
	return ""
}

// missingFile returns a path of the script that a complaint names and that the command's folder lacks, or "".
func (o *outline) missingFile(complaint, folder string) string {
	words := strings.FieldsFunc(complaint, func(r rune) bool { return strings.ContainsRune(" \t\r'\"`‘’:,", r) })
	for _, path := range o.read {
		isPath := func(word string) bool { return word == path || strings.HasSuffix(word, "/"+path) }
		if slices.ContainsFunc(words, isPath) && o.isAbsent(folder, path) {
			return path
		}
	}
	return ""
}

// isAbsent reports whether a word is a relative path to a file that is not there, and that the script does not write.
func (o *outline) isAbsent(folder, path string) bool {
	if filepath.IsAbs(path) || !strings.ContainsAny(path, "./") || slices.Contains(o.written, path) {
		return false
	}
	_, err := os.Lstat(filepath.Join(folder, path))
	return err != nil
}

// noteEmptyVariables points out each variable that the script uses and that nothing sets, which is probably a typo.
func (e execution) noteEmptyVariables() {
	script, err := parse(e.in.Run.Text)
	if err != nil {
		return
	}
	for _, name := range script.freeVariables() {
		isGiven := func(v variable) bool { return v.name == name }
		if !isStandard(name) && !slices.ContainsFunc(e.in.declaredVariables(), isGiven) {
			e.note("run names $%s, which is empty: "+
				"it is not a parameter, nor under inputs, reads, env or inherit", name)
		}
	}
}

// findFreeVariables returns the variables that a script expands without a default, and cannot have set itself.
func findFreeVariables(script *syntax.File) []string {
	expansions := map[string]int{}
	mentions := map[string]int{} // as a word of its own, as in x=1, read x, for x and $x
	for node := range syntax.Preorder(script) {
		switch node := node.(type) {
		case *syntax.ParamExp:
			if node.Param != nil && node.Exp == nil {
				expansions[node.Param.Value]++
			}
		case *syntax.Lit:
			mentions[node.Value]++
		}
	}
	if mentions["."]+mentions["source"]+mentions["eval"] > 0 {
		return nil // other code may set anything
	}
	var free []string
	for name, count := range expansions {
		if syntax.ValidName(name) && mentions[name] <= count {
			free = append(free, name)
		}
	}
	slices.Sort(free)
	return free
}
