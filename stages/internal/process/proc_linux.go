package process

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// status is what /proc says of a process or a thread.
type status struct {
	pid     int
	name    string
	parent  int
	session int
	ended   bool // it only waits for its parent to collect it
}

func statusOf(pid int) (status, bool) {
	line, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The name may itself hold brackets and spaces.
	open := bytes.IndexByte(line, '(')
	shut := bytes.LastIndexByte(line, ')')
	if err != nil || open < 0 || shut < open {
		return status{}, false
	}
	const parentField, sessionField = 1, 3
	fields := strings.Fields(string(line[shut+1:]))
	if len(fields) <= sessionField {
		return status{}, false
	}
	found := status{pid: pid, name: string(line[open+1 : shut]), ended: fields[0] == "Z"}
	found.parent, _ = strconv.Atoi(fields[parentField])
	found.session, _ = strconv.Atoi(fields[sessionField])
	return found, true
}

func allProcesses() []status {
	entries, _ := os.ReadDir("/proc") // what could be listed is all that can be had
	var processes []status
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if process, alive := statusOf(pid); alive {
			processes = append(processes, process)
		}
	}
	return processes
}

// descendants returns parents before their children.
func descendants(ancestor int) []int {
	children := map[int][]int{}
	for _, process := range allProcesses() {
		children[process.parent] = append(children[process.parent], process.pid)
	}
	found := children[ancestor]
	for next := 0; next < len(found); next++ {
		found = append(found, children[found[next]]...)
		delete(children, found[next])
	}
	return found
}

func sessionMembers(session int) []int {
	var members []int
	for _, process := range allProcesses() {
		if process.session == session {
			members = append(members, process.pid)
		}
	}
	return members
}

// killAll kills the processes that list returns, and again until it returns no new ones, since they may be forking.
func killAll(list func() []int) {
	killed := map[int]bool{}
	// A process whose parent ends during a listing can be missed by that one, but not by the next.
	quietListings := 0
	for quietListings < 2 {
		quietListings++
		for _, pid := range list() {
			if !killed[pid] {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it fails only if it has ended, or is not ours to signal
				killed[pid] = true
				quietListings = 0
			}
		}
	}
}
