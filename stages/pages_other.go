//go:build !linux

package stages

func preferHugePages([]byte) {}
