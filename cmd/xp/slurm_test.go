package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestBackends holds the local and the Slurm back end to one suite, in which $ON names the back end.
func TestBackends(t *testing.T) {
	t.Run("local", func(t *testing.T) { runOn(t, "local", "testdata/backends") })
	t.Run("slurm", func(t *testing.T) { runOn(t, "slurm", "testdata/backends") })
}

// TestSlurm runs the scripts that make sense on a cluster alone.
func TestSlurm(t *testing.T) { runOn(t, "slurm", "testdata/slurm") }

func runOn(t *testing.T, backend, scripts string) {
	if backend == "slurm" && os.Getenv("XP_TEST_SLURM") == "" {
		t.Skip("there is no Slurm to test against; `.ci/slurm go test ./cmd/xp` starts a private one")
	}
	testscript.Run(t, testscript.Params{Dir: scripts, RequireExplicitExec: true, Cmds: scriptCommands, Setup: func(env *testscript.Env) error {
		env.Setenv("ON", backend)
		env.Setenv("SLURM_CONF", os.Getenv("SLURM_CONF"))
		return setUp(env)
	}})
}
