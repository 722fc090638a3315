package reads

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/xp/xp/stages/driver"
)

// language is one whose interpreter can say where it finds code.
type language struct {
	programs  func() *regexp.Regexp
	sibling   string   // the program beside them that runs the query, if not they
	query     []string // its arguments; it prints each path on a line after answerMark
	variables []string // how the names start of the variables that bear on the answer
}

const (
	answerMark = "xp-library "
	queryLimit = time.Minute
)

const pythonQuery = `
import os, site, sys
paths = sys.path + [sys.executable, os.path.join(sys.prefix, "pyvenv.cfg")]
if site.ENABLE_USER_SITE:
    paths.append(site.getusersitepackages())
for name, finder in list(sys.modules.items()):
    if name.startswith("__editable__"):
        for path in getattr(finder, "MAPPING", {}).values():
            paths.append(path if os.path.exists(path) else path + ".py")
for path in paths:
    print("` + answerMark + `" + path)
`

const rQuery = `paths <- c(.libPaths(), Sys.getenv("R_LIBS_USER"), "~/.Rprofile", "~/.Renviron"); ` +
	`writeLines(paste0("` + answerMark + `", path.expand(paths)))`

var pythonLanguage = &language{
	programs:  driver.LazyRegexp(`^(python|pypy)[0-9.]*t?$`),
	query:     []string{"-c", pythonQuery},
	variables: []string{"PYTHON", "PYENV", "HOME="},
}

var rLanguage = &language{
	programs:  driver.LazyRegexp(`^(R|Rscript)$`),
	sibling:   "Rscript",
	query:     []string{"--default-packages=NULL", "-e", rQuery},
	variables: []string{"R_", "HOME="},
}

var languages = []*language{pythonLanguage, rLanguage}

func languageOf(program string) *language {
	for _, language := range languages {
		if language.programs().MatchString(programName(program)) {
			return language
		}
	}
	return nil
}

// librariesOf asks an interpreter where it finds code, once in a run. One that cannot answer would not run a script.
func (c *Checker) librariesOf(language *language, interpreter string, environment []string) []string {
	if language.sibling != "" {
		interpreter = filepath.Join(filepath.Dir(interpreter), language.sibling)
	}
	key := interpreter
	for _, variable := range environment {
		startsIt := func(start string) bool { return strings.HasPrefix(variable, start) }
		if slices.ContainsFunc(language.variables, startsIt) {
			key += "\x00" + variable
		}
	}
	return c.libraries.get(key, func() []string {
		ctx, cancel := context.WithTimeout(context.Background(), queryLimit)
		defer cancel()
		// In an empty folder, relative entries of its path lead nowhere, as they lead to no read for the command.
		empty, err := os.MkdirTemp("", "xp-libraries-")
		if err == nil {
			defer os.Remove(empty)
		}
		cmd := exec.CommandContext(ctx, interpreter, language.query...)
		cmd.Dir = empty
		cmd.Env = append(slices.Clone(environment), "PYTHONIOENCODING=utf-8:surrogateescape")
		cmd.WaitDelay = time.Second
		printed, _ := cmd.Output()
		var paths []string
		for line := range strings.Lines(string(printed)) {
			path, marked := strings.CutPrefix(strings.TrimRight(line, "\r\n"), answerMark)
			if marked && filepath.IsAbs(path) && (empty == "" || !within(realPath(path), realPath(empty))) {
				paths = append(paths, path)
			}
		}
		return paths
	})
}
