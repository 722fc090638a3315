package command

import (
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/xp/xp/stages"
)

// parsedScript is what depends on the text of a script alone. It is only read.
type parsedScript struct {
	tree          *syntax.File
	jobs          []*syntax.Stmt // those that it starts in the background
	guarded       func() string
	freeVariables func() []string
}

// parsedScripts holds them by their text, since a sweep looks at the same script several times for each point.
var parsedScripts sync.Map

func parse(text string) (*parsedScript, error) {
	if script, known := parsedScripts.Load(text); known {
		return script.(*parsedScript), nil
	}
	tree, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, err
	}
	script := &parsedScript{
		tree:          tree,
		jobs:          jobsOf(tree),
		guarded:       sync.OnceValue(func() string { return withGuards(text, tree) }),
		freeVariables: sync.OnceValue(func() []string { return findFreeVariables(tree) }),
	}
	parsedScripts.Store(text, script)
	return script, nil
}

func checkScript(setting, text string) error {
	script, err := parse(text)
	if err != nil {
		return stages.BadSetting(setting, "%s is not valid shell, at its line and column %v", setting, err)
	}
	if len(script.tree.Stmts) == 0 {
		return stages.BadSetting(setting, "%s is empty; write a shell command there", setting)
	}
	return nil
}
