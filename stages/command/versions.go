package command

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
	"github.com/xp/xp/stages/internal/process"
)

var variableUse = driver.LazyRegexp(`\$\{?(\w+)`)

// version returns what one of versions prints. It sees only those entries of env and reads that it names, so that it
// need not run again for every value of the others.
func (in commandIn) version(ctx context.Context, host stages.Host, script stages.Script) (string, error) {
	// What is inherited stays out of the question, which must be the same on every node of a cluster.
	question := fmt.Sprintf("what %q prints\x00%q %q", script.Text, in.Inherit, in.Secrets)
	named := map[string]string{}
	if strings.Contains(script.Text, "$") {
		written := commandIn{Env: in.Env, Reads: in.Reads}.givenVariables(script)
		for _, use := range variableUse().FindAllStringSubmatch(script.Text, -1) {
			if value, set := written[use[1]]; set {
				named[use[1]] = value
				question += " " + strconv.Quote(value)
			}
		}
	}
	return host.Probe(question, func() (string, error) {
		inherit(named, in.Inherit)
		inherit(named, in.Secrets)
		return runVersion(ctx, script.Text, named, in.secretsOn(host))
	})
}

func runVersion(ctx context.Context, script string, given map[string]string, secrets secrets) (string, error) {
	folder, err := driver.MakeTemp("")
	if err != nil {
		return "", err
	}
	defer driver.RemoveAll(folder)
	temp := linkTempFolder(folder)
	defer temp.unlink()
	variables := baseVariables(temp, given)
	maps.Copy(variables, given)

	var output strings.Builder
	program := process.Program{Dir: temp.path, Output: &output, Grace: time.Second}
	_, err = runScript(ctx, script, variables, temp, program)
	printed := secrets.mask(output.String())
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && strings.TrimSpace(printed) == "":
		return "", stages.BadSetting("versions", "%q, of versions, %v", script, err)
	case err != nil:
		const message = "%q, of versions, %v\nits log ends:\n%s"
		return "", stages.BadSetting("versions", message, script, err, lastLines(printed))
	}
	return brief(printed), nil
}
