package main

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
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

// TestSlurmController runs against a stand-in for Slurm's commands, which shows what a healthy cluster cannot.
func TestSlurmController(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the stand-in and its scripts use the tools of Linux")
	}
	standIn, err := filepath.Abs("testdata/controller/slurm.sh")
	if err != nil {
		t.Fatal(err)
	}
	runScripts(t, "testdata/controller", func(env *testscript.Env) error {
		folder := filepath.Join(env.WorkDir, "slurm")
		err := os.Mkdir(folder, 0o777)
		for _, command := range []string{"sbatch", "squeue", "scancel", "scontrol"} {
			err = errors.Join(err, os.Symlink(standIn, filepath.Join(folder, command)))
		}
		env.Setenv("PATH", folder+":"+env.Getenv("PATH"))
		return err
	})
}

func runOn(t *testing.T, backend, scripts string) {
	if backend == "slurm" && os.Getenv("XP_TEST_SLURM") == "" {
		t.Skip("there is no Slurm to test against; `.ci/slurm go test ./cmd/xp` starts a private one")
	}
	runScripts(t, scripts, func(env *testscript.Env) error {
		env.Setenv("ON", backend)
		env.Setenv("SLURM_CONF", os.Getenv("SLURM_CONF"))
		return nil
	})
}

func runScripts(t *testing.T, scripts string, prepare func(*testscript.Env) error) {
	testscript.Run(t, testscript.Params{
		Dir:                 scripts,
		RequireExplicitExec: true,
		Cmds:                scriptCommands,
		Setup:               func(env *testscript.Env) error { return errors.Join(setUp(env), prepare(env)) },
	})
}
