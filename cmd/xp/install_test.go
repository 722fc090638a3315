package main

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/xp/xp/runner/cli"
	"github.com/xp/xp/specs"
	"github.com/xp/xp/stages/builtin"
)

// TestInstalling runs the scripts that build a program first, as users get theirs.
func TestInstalling(t *testing.T) {
	if testing.Short() {
		t.Skip("building programs takes a while")
	}
	settings := []string{"GOMODCACHE", "GOCACHE", "GOPROXY"}
	values, err := exec.Command("go", append([]string{"env"}, settings...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/install",
		RequireExplicitExec: true,
		Cmds:                scriptCommands,
		Setup: func(env *testscript.Env) error {
			for i, value := range strings.Split(strings.TrimSpace(string(values)), "\n") {
				env.Setenv(settings[i], value)
			}
			return setUp(env)
		},
	})
}

func TestEveryExampleStandsAlone(t *testing.T) {
	for name := range specs.Examples() {
		t.Chdir(t.TempDir())
		for _, arguments := range [][]string{{"init", name}, {"check", "."}} {
			var problems strings.Builder
			if cli.Run(t.Context(), arguments, io.Discard, &problems, builtin.Stages()) != 0 {
				t.Errorf("xp %s fails for %s:\n%s", arguments[0], name, &problems)
			}
		}
	}
}
