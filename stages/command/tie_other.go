//go:build unix && !linux

package command

// tieToThisProcess does nothing: only Linux can kill a process group when xp dies.
func tieToThisProcess(int) (untie func()) { return func() {} }
