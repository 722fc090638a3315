// Package peers lets tests run the programs whose files xp must read: Python's libraries and R.
package peers

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"
)

// Python runs a program in a folder and returns what it printed. It skips the test if no Python has the modules.
func Python(t testing.TB, folder, program string, modules ...string) []byte {
	t.Helper()
	imports := strings.Join(modules, ", ")
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-c", "import "+imports).Run() == nil {
			return run(t, folder, program, python, "-")
		}
	}
	t.Skipf("this test needs python3 with %s", imports)
	return nil
}

// R is like [Python].
func R(t testing.TB, folder, program string) []byte {
	t.Helper()
	if _, err := exec.LookPath("Rscript"); err != nil {
		t.Skip("this test needs Rscript")
	}
	return run(t, folder, program, "Rscript", "-")
}

func run(t testing.TB, folder, program, name string, arguments ...string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	command := exec.Command(name, arguments...)
	command.Dir = folder
	command.Stdin = strings.NewReader(program)
	command.Stderr = &complaints
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, &complaints)
	}
	return printed
}
