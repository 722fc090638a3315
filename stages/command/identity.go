package command

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/stages"
)

// protocol stands for how a command is given its files and variables. Raise it when a change there could alter what one writes.
const protocol = "2"

// Identity returns all that can change a command's result and is not among its settings. It runs at every point of a sweep,
// so whatever is slow goes through host.Once.
func (in commandIn) Identity(ctx context.Context, host stages.Host) (map[string]string, error) {
	id := identity{host, map[string]string{"protocol": protocol}}
	variables := in.knownVariables()
	for _, name := range slices.Concat(keyedVariables, in.Inherit) {
		if value, set := variables[name]; set {
			id.facts["$"+name] = brief(value)
		}
	}
	script := outlineOf(in.Run.Text, variables)
	for _, path := range id.outsideFiles(script, in.Run.Text) {
		if err := id.addFile("file "+path, path); err != nil {
			return nil, err
		}
	}
	for _, program := range script.programs {
		if err := id.addProgram(program, in.Files); err != nil {
			return nil, err
		}
	}
	for _, version := range in.Versions {
		printed, err := in.version(ctx, host, version)
		if err != nil {
			return nil, err
		}
		id.facts["versions "+version.Text] = printed
	}
	return id.facts, nil
}

// outsidePaths returns what the script reads by absolute paths, less what it also writes, and less the system's live files.
func (o *outline) outsidePaths() []string {
	var paths []string
	for _, word := range o.read {
		if !filepath.IsAbs(word) {
			continue
		}
		matches, _ := filepath.Glob(word) // a word that is no valid pattern stands for itself
		for _, path := range append(matches, word) {
			live := strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/dev/shm/") || strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/sys/")
			if !live && !slices.Contains(o.written, path) {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

type identity struct {
	host  stages.Host
	facts map[string]string
}

// outsideFiles returns those of outsidePaths that are files, which a cluster's nodes alone may have.
// Each script asks for itself, since an earlier one may have made them.
func (id identity) outsideFiles(script *outline, text string) []string {
	words := slices.DeleteFunc(slices.Clone(script.read), func(word string) bool { return !filepath.IsAbs(word) })
	if len(words) == 0 {
		return nil
	}
	found := id.once(fmt.Sprintf("the set of files at %q\x00%q %q", words, text, script.written), func() string {
		return strings.Join(slices.DeleteFunc(script.outsidePaths(), func(path string) bool {
			info, err := os.Stat(path)
			return err != nil || !info.Mode().IsRegular()
		}), "\x00")
	})
	return strings.FieldsFunc(found, func(r rune) bool { return r == 0 })
}

func (id identity) addFile(label, path string) error {
	hash, err := id.host.HashFile(path)
	if err != nil {
		return fmt.Errorf("run uses %s, which cannot be hashed: %w", path, err)
	}
	id.facts[label] = hash
	return nil
}

// addProgram adds a program, and the interpreter that its #! line names. One that is not found adds nothing: the shell will say so.
func (id identity) addProgram(program string, files []stages.Path) error {
	location, label := sourceOf(files, program), "program "+program
	if location == "" {
		if _, added := id.facts[label]; added {
			return nil
		}
		if location = id.once("the place of "+program, func() string { return lookPath(program) }); location == "" {
			return nil
		}
		if err := id.addFile(label, location); err != nil {
			return err
		}
		if folder := id.once("the virtualenv of "+location, func() string { return virtualenvOf(location) }); folder != "" {
			id.facts["virtualenv of "+program] = folder
		}
	} else if id.once("the place of "+location, func() string { return lookPath(location) }) == "" {
		id.facts[label] = "not executable" // its content is in the key with the other files
	}
	for _, interpreter := range strings.Fields(id.once("the #! line of "+location, func() string { return shebangOf(location) })) {
		if err := id.addProgram(interpreter, nil); err != nil {
			return err
		}
	}
	return nil
}

func (id identity) once(name string, find func() string) string {
	answer, _ := id.host.Once(name+"\x00command", func() (string, error) { return find(), nil })
	return answer
}

// lookPath returns the absolute path of a program, or "". A relative path would start from xp's folder, not the command's.
func lookPath(program string) string {
	if location, err := exec.LookPath(program); err == nil && filepath.IsAbs(location) {
		return location
	}
	return ""
}

// virtualenvOf returns the Python environment that holds a program, or "". Environments differ though their python is one file.
func virtualenvOf(location string) string {
	folder := filepath.Dir(filepath.Dir(location))
	if _, err := os.Stat(filepath.Join(folder, "pyvenv.cfg")); err != nil {
		return ""
	}
	return folder
}

// shebangOf returns what follows #! on a script's first line, or "".
func shebangOf(location string) string {
	file, err := os.Open(location)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 256))
	line, _, _ := bytes.Cut(head, []byte("\n"))
	if interpreter, found := bytes.CutPrefix(line, []byte("#!")); found {
		return string(interpreter)
	}
	return ""
}

var variableUse = regexp.MustCompile(`\$\{?(\w+)`)

// version returns what one of versions prints. It sees only those entries of env and reads that it names, so that it
// need not run again for every value of the others.
func (in commandIn) version(ctx context.Context, host stages.Host, script stages.Script) (string, error) {
	all := in.variables(script)
	variables := commandIn{Inherit: in.Inherit, Secrets: in.Secrets}.variables(stages.Script{})
	question := fmt.Sprintf("what %q prints\x00%q %q", script.Text, in.Inherit, in.Secrets)
	for _, use := range variableUse.FindAllStringSubmatch(script.Text, -1) {
		// What is inherited stays out of the question, which must be the same on every node of a cluster.
		if value, set := all[use[1]]; set && (value != variables[use[1]] || value == "") {
			variables[use[1]] = value
			question += " " + strconv.Quote(value)
		}
	}
	return host.Probe(question, func() (string, error) {
		folder, err := os.MkdirTemp("", "xp-versions-")
		if err != nil {
			return "", err
		}
		defer os.RemoveAll(folder)
		var printed bytes.Buffer
		if err := shell(ctx, script.Text, folder, variables, &printed); ctx.Err() != nil {
			return "", ctx.Err()
		} else if err != nil {
			return "", withEnding(stages.BadSetting("versions", "%q, of versions, %v", script.Text, err), lastLines(printed.Bytes()))
		}
		return brief(printed.String()), nil
	})
}

// brief returns short text as it is, so that a plan can show how it changed, and a digest of any other.
func brief(text string) string {
	if line := strings.TrimSuffix(text, "\n"); len(line) <= 80 && strconv.CanBackquote(line) {
		return line
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}
