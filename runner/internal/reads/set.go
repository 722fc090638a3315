// Package reads records what a command read outside its own folders, and tells whether that is still as it was.
//
// A read is a question about a path, such as "what does this file hold?", with its answer, the state. A Recorder turns
// a command's accesses into questions (recorder.go), or infers them where it cannot observe (infer.go). A survey
// answers questions (survey.go). A Set holds while a new survey gives the same answers (checker.go).
// What is not a read is decided in rules.go, and what is particular to Python's imports in python.go and bytecode.go.
package reads

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// kind is the question that a read asks. Its text is part of the format of results folders.
type kind string

const (
	kindCommand kind = "command" // where PATH has a program of this name
	kindProgram kind = "program" // a file's content, if it may be run
	kindFile    kind = "file"    // a file's content
	kindLink    kind = "link"    // a link's target
	kindSize    kind = "size"    // what is there, and a plain file's size
	kindExists  kind = "exists"  // what is there
	kindEmpty   kind = "empty"   // whether a file is missing or empty, which come to the same
	kindFolder  kind = "folder"  // a folder's entries
	kindModules kind = "modules" // the entries of a folder on Python's path that could answer an import of the set
	kindPackage kind = "package" // the entries of a Python package that could
	kindTree    kind = "tree"    // all that a file or a folder holds
	kindLibrary kind = "library" // the same, of an installed module or package
	kindInstall kind = "install" // which modules and packages a library folder has

	// These have no state. They qualify the others.
	kindImport     kind = "import"     // a module that the user's own code asks for
	kindOutput     kind = "output"     // a path that `run` visibly writes, which folders and trees leave out
	kindIgnore     kind = "ignore"     // an entry of `ignore`, which they leave out too
	kindUnobserved kind = "unobserved" // the set would have been observed, if its xp had been able to
)

// kinds has the order of a set's lines, which is the order in which changes are reported.
var kinds = []kind{
	kindCommand, kindProgram, kindFile, kindLibrary, kindTree, kindLink, kindSize, kindExists, kindEmpty,
	kindFolder, kindModules, kindPackage, kindInstall, kindImport, kindOutput, kindIgnore, kindUnobserved,
}

// hasPath reports whether the subject of such a read is a path, rather than a name.
func (k kind) hasPath() bool { return k != kindCommand && k != kindImport && k != kindUnobserved }

// isPattern reports whether the subject is what other reads leave out.
func (k kind) isPattern() bool { return k == kindIgnore || k == kindOutput }

// read is a question and its answer. In a Set the subject is portable (roots.go); while recording it is absolute.
type read struct {
	kind    kind
	subject string
	state   string
}

type question struct {
	kind    kind
	subject string
}

func (r read) question() question { return question{r.kind, r.subject} }

func compareReads(a, b read) int {
	if a.kind != b.kind {
		return cmp.Compare(slices.Index(kinds, a.kind), slices.Index(kinds, b.kind))
	}
	return strings.Compare(a.subject, b.subject)
}

// The ways in which a set is made.
const (
	observed = "observed"
	inferred = "inferred"
)

// Set is the reads of one command. It never changes.
type Set struct {
	method string
	roots  roots  // where those that it uses were
	reads  []read // in order
}

// Method returns "observed", or "inferred" if some or all of the command's accesses could not be seen.
func (s *Set) Method() string { return s.method }

// Observed reports whether all of the command's accesses were seen.
func (s *Set) Observed() bool { return s.method == observed }

// Without returns the set less the reads that the changes are about.
func (s *Set) Without(changes []Change) *Set {
	subjects := map[string]bool{}
	for _, change := range changes {
		for _, subject := range change.subjects {
			subjects[subject] = true
		}
	}
	kept := slices.DeleteFunc(slices.Clone(s.reads), func(r read) bool { return subjects[r.subject] })
	return &Set{method: s.method, roots: s.roots, reads: kept}
}

const (
	header   = "xp reads 1 "
	rootWord = "root"
)

// Encode returns the set as text, with a line for each root and each read. Equal sets give equal bytes.
func (s *Set) Encode() []byte {
	text := []byte(header + s.method + "\n")
	for _, name := range slices.Sorted(maps.Keys(s.roots)) {
		text = appendLine(text, rootWord, name, s.roots[name])
	}
	for _, r := range s.reads {
		text = appendLine(text, string(r.kind), r.subject, r.state)
	}
	return text
}

func appendLine(text []byte, word, subject, state string) []byte {
	text = append(text, word...)
	text = appendField(text, subject)
	if state != "" {
		text = appendField(text, state)
	}
	return append(text, '\n')
}

// appendField quotes all but plain ASCII, so that the bytes do not depend on a version of Unicode.
func appendField(text []byte, field string) []byte {
	text = append(text, ' ')
	if field == "" || strings.ContainsFunc(field, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' }) {
		return strconv.AppendQuoteToASCII(text, field)
	}
	return append(text, field...)
}

// Decode reads what Encode wrote.
func Decode(text []byte) (*Set, error) {
	first, rest, _ := strings.Cut(string(text), "\n")
	if first != header+observed && first != header+inferred {
		return nil, errors.New("the list of reads is damaged, or was written by a later version of xp")
	}
	set := &Set{method: strings.TrimPrefix(first, header), roots: roots{}}
	number := 1
	for line := range strings.Lines(rest) {
		number++
		word, subject, state, ok := parseLine(line)
		switch {
		case ok && word == rootWord && slices.Contains(rootNames, subject):
			set.roots[subject] = state
		case ok && slices.Contains(kinds, kind(word)) && set.canLocate(kind(word), subject):
			set.reads = append(set.reads, read{kind(word), subject, state})
		default:
			return nil, fmt.Errorf("the list of reads is damaged at its line %d", number)
		}
	}
	return set, nil
}

func (s *Set) canLocate(k kind, subject string) bool {
	root := rootOf(subject)
	return !k.hasPath() || root == "" || s.roots[root] != ""
}

func parseLine(line string) (word, subject, state string, ok bool) {
	line, whole := strings.CutSuffix(line, "\n")
	word, line, _ = strings.Cut(line, " ")
	subject, line = cutField(line)
	state, line = cutField(line)
	return word, subject, state, whole && subject != "" && line == ""
}

// cutField returns "" and the whole line if its quotes are unbalanced.
func cutField(line string) (field, rest string) {
	if !strings.HasPrefix(line, `"`) {
		field, rest, _ = strings.Cut(line, " ")
		return field, rest
	}
	quoted, err := strconv.QuotedPrefix(line)
	if err != nil {
		return "", line
	}
	field, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
	return field, strings.TrimPrefix(line[len(quoted):], " ")
}
