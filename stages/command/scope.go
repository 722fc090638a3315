package command

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// scope returns what the observer needs to know before the program starts.
func (e execution) scope(variables map[string]string, temp tempFolder) driver.Scope {
	scope := driver.Scope{
		Env:        environment(variables),
		Own:        []string{e.workspace.Folder, e.workspace.Inputs, temp.path, temp.name},
		Checkpoint: e.workspace.Checkpoint,
		Ignore:     e.in.Ignore,
		Unwatch:    !e.in.Observe,
	}
	// A path that holds a secret is no read. Another stage's short one, such as a user's name, would hide too many.
	hidden := slices.DeleteFunc(slices.Clone(e.secrets), func(s secret) bool {
		return len(s.value) < minPart && !slices.Contains(e.in.Secrets, s.name)
	})
	for _, secret := range hidden {
		scope.Secrets = append(scope.Secrets, secret.value)
	}
	for _, path := range e.in.Reads {
		scope.Declared = append(scope.Declared, path.Location)
	}

	script := e.in.outline()
	for _, program := range script.programs {
		if strings.Contains(program, "/") && !filepath.IsAbs(program) {
			program = filepath.Join(e.workspace.Folder, program)
		}
		scope.Programs = append(scope.Programs, program)
	}
	for _, path := range script.written {
		if filepath.IsAbs(path) {
			scope.Written = append(scope.Written, path)
		}
	}

	scope.Words = slices.Concat(script.read, slices.Collect(maps.Values(e.in.Run.Params)))
	scope.Words = slices.AppendSeq(scope.Words, maps.Values(e.in.Env))
	for _, name := range e.in.Inherit {
		scope.Words = append(scope.Words, variables[name])
	}
	for name, value := range e.in.Inputs {
		if value.Type().Single() {
			scope.Words = append(scope.Words, variables[name])
		}
	}
	scope.Words = slices.DeleteFunc(scope.Words, func(word string) bool { return hidden.in([]byte(word)) != "" })
	slices.Sort(scope.Words)
	return scope
}
