// Command xp runs experiments that are described in YAML.
package main

import (
	"github.com/xp/xp/runner/cli"
	"github.com/xp/xp/stages/builtin"
)

func main() { cli.Main(builtin.Stages()...) }
