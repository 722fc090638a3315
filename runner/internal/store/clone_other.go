//go:build !linux

package store

import "os"

func cloneFile(target, source *os.File) bool { return false }
