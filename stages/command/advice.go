package command

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// notFound matches how shells and interpreters complain of a file that is not there.
var notFound = regexp.MustCompile(`(?i)no such file|not found|cannot (open|find)|can't open|could not open|does not exist`)

// missingModule matches Python's complaint about an import.
var missingModule = regexp.MustCompile(`ModuleNotFoundError: No module named '([^'.]+)`)

// verdict turns how the shell ended into a sentence, or nil. The shell reports only the last program of a pipeline,
// so a missing file or program that the log complains of is a failure even where it saw none.
func (o *outline) verdict(failure error, folder, logEnding string) error {
	for line := range strings.Lines(logEnding) {
		if !notFound.MatchString(line) {
			continue
		}
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n'\"`‘’:,", r) })
		for _, program := range o.programs {
			named := !strings.Contains(program, "/") && strings.Contains(line, " "+program+": ")
			if named && (failure != nil || slices.Contains(o.hidden, program)) && lookPath(program) == "" {
				return fmt.Errorf("the command starts %s, which is not on PATH; install it, or if it is your own, list it under files and write ./%[1]s", program)
			}
		}
		for _, path := range o.read {
			named := slices.ContainsFunc(words, func(word string) bool { return word == path || strings.HasSuffix(word, "/"+path) })
			if named && (failure != nil || slices.Contains(o.hidden, path)) && o.isAbsent(folder, path) {
				return fmt.Errorf("the command uses %s, which is not in its folder; list it under files", path)
			}
		}
	}
	if failure == nil {
		return nil
	}
	if module := missingModule.FindStringSubmatch(logEnding); module != nil {
		return fmt.Errorf("the command %w; if the module %s is your own, list it under files", failure, module[1])
	}
	if notFound.MatchString(logEnding) {
		return fmt.Errorf("the command %w; it runs in a new folder, so list what it needs under files or reads", failure)
	}
	return fmt.Errorf("the command %w", failure)
}

// isAbsent reports whether a word is a relative path to a file that is not there, and that the script does not write itself.
func (o *outline) isAbsent(folder, path string) bool {
	if filepath.IsAbs(path) || !strings.ContainsAny(path, "./") || slices.Contains(o.written, path) {
		return false
	}
	_, err := os.Lstat(filepath.Join(folder, path))
	return err != nil
}

// warnings returns what is probably a mistake, though the script may run.
func (o *outline) warnings(variables map[string]string) []string {
	var warnings []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(o.expanded))) {
		if _, given := variables[name]; !given && syntax.ValidName(name) && !isStandard(name) && !o.maySet(name) {
			warnings = append(warnings, fmt.Sprintf("run names $%s, which is empty: it is not a parameter, nor under inputs, reads, env or inherit", name))
		}
	}
	for _, path := range o.outsidePaths() {
		if info, err := os.Stat(path); err == nil && info.IsDir() && filepath.Dir(path) != path && !holds(variables, path) {
			warnings = append(warnings, fmt.Sprintf("run names the folder %s, whose content is not in the key; list it under reads if the result depends on it", path))
		}
	}
	return warnings
}

func isStandard(name string) bool {
	return name == "OLDPWD" || slices.Contains(shellVariables, name) || slices.Contains(plainVariables, name)
}

// maySet reports whether the script has a variable's name as a word of its own, as in x=1, read x or for x, or includes
// another script. Each expansion also leaves the name in assigned once.
func (o *outline) maySet(name string) bool {
	count := func(words []string) (n int) {
		for _, word := range words {
			if word == name {
				n++
			}
		}
		return n
	}
	return count(o.assigned) > count(o.expanded) || slices.ContainsFunc(o.assigned, func(word string) bool { return word == "." || word == "source" || word == "eval" })
}

func holds(variables map[string]string, value string) bool {
	for _, held := range variables {
		if held == value {
			return true
		}
	}
	return false
}
