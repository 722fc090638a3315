//go:build unix && !linux

package process

import "os"

func start(program Program, output *os.File) (running, error) { return startGroup(program, output) }
