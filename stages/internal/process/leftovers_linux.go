package process

import (
	"os"
	"strconv"
)

// Writing returns the files that it has open for writing, by paths that pass through no link.
func (l Leftover) Writing() []string {
	folder := "/proc/" + strconv.Itoa(l.PID) + "/fd/"
	descriptors, _ := os.ReadDir(folder) // one that has ended has none
	var paths []string
	for _, descriptor := range descriptors {
		// The link's own permissions say how the file was opened.
		info, err := descriptor.Info()
		if err != nil || info.Mode()&0o200 == 0 {
			continue
		}
		if path, err := os.Readlink(folder + descriptor.Name()); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// leftovers lists the descendants of the supervisor.
func (c *connection) leftovers() (left []Leftover, known bool) {
	for _, pid := range descendants(c.cmd.Process.Pid) {
		if process, found := statusOf(pid); found && !process.ended {
			left = append(left, Leftover{PID: pid, Parent: process.parent, Name: process.name})
		}
	}
	return left, true
}
