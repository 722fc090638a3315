// Command lab is xp with one stage more.
package main

import (
	"github.com/xp/xp/runner/cli"
	"github.com/xp/xp/stages/builtin"
)

func main() { cli.Main(append(builtin.Stages(), Ink)...) }
