package command

import (
	"fmt"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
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
		const message = "%s is not valid shell, at its line and column %v%s"
		return stages.BadSetting(setting, message, setting, err, adviceOnKeys(text))
	}
	if len(script.tree.Stmts) == 0 {
		return stages.BadSetting(setting, "%s is empty; write a shell command there", setting)
	}
	return nil
}

var dottedName = driver.LazyRegexp(`\$\{\w+(?:\.\w+)*\.(\w+)\}`)

// adviceOnKeys is for a script that has ${hp.alpha}, which works in every other setting.
func adviceOnKeys(text string) string {
	found := dottedName().FindStringSubmatch(text)
	if found == nil {
		return ""
	}
	const advice = `; bash cannot read a key of a map, so write env: {%[1]s: "%[2]s"} and use "$%[1]s"`
	return fmt.Sprintf(advice, found[1], found[0])
}
