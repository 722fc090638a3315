package reads

import (
	"os"
	"testing"
	"time"

	"github.com/xp/xp/stages/driver"
)

func TestOutdatedBytecodeIsHiddenFromImportsAlone(t *testing.T) {
	const source = "library/module.py"
	const bytecode = "library/__pycache__/module.cpython-312.pyc"
	w := newWorld(t)
	w.write(source, "")
	w.write(bytecode, "")
	longAgo := time.Now().Add(-time.Hour)
	w.must(os.Chtimes(w.path(bytecode), longAgo, longAgo))

	for _, test := range []struct {
		name   string
		before func(*command) // what follows a stat of the source
		hidden bool
	}{
		{"an import", func(*command) {}, true},
		{"an import that a signal interrupted", func(c *command) { c.do(driver.OpRead, bytecode) }, true},
		{"a program that reads every file", func(c *command) { c.do(driver.OpRead, source) }, false},
		{"a program that stats every file", func(c *command) { c.do(driver.OpStat, bytecode) }, false},
	} {
		c := w.begin(driver.Scope{}).do(driver.OpStat, source)
		test.before(c)
		hidden := c.Saw(driver.Access{Op: driver.OpRead, Path: w.path(bytecode), Thread: c})
		if hidden != test.hidden {
			t.Errorf("%s: hidden is %v, want %v", test.name, hidden, test.hidden)
		}
	}
}
