package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"xp": main, "xp-fragile": fragileMain})
}

// TestScripts runs the scripts in testdata/script against the real command line. Each has a cache of its own.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		Setup:               setUp,
		RequireExplicitExec: true,
		Cmds:                scriptCommands,
		Condition:           scriptCondition,
	})
}

func setUp(env *testscript.Env) error {
	root, err := filepath.Abs("../..")
	if err != nil {
		return err
	}
	env.Setenv("XP_CACHE", filepath.Join(env.WorkDir, ".cache"))
	env.Setenv("CHECKOUT", root)
	// The user's home holds the datasets, and the go command's settings, through which MNIST is fetched.
	for _, name := range []string{
		"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XP_DATA", "GOPATH", "GOMODCACHE", "GOCACHE", "GOPROXY",
		"GOFLAGS", "GOSUMDB", "GONOSUMDB",
	} {
		if value, set := os.LookupEnv(name); set {
			env.Setenv(name, value)
		}
	}
	return nil
}
