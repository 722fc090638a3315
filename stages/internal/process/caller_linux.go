package process

import (
	"bytes"
	"encoding/binary"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/xp/xp/stages/driver"
)

// This file looks into the thread that makes a listener's current call, and which waits meanwhile.

// ID returns the thread that makes the current call.
func (l *listener) ID() int { return int(l.current.thread) }

// Lineage returns the names of that thread's program and of its ancestors, up to the supervisor.
func (l *listener) Lineage() []string {
	var names []string
	for pid := l.ID(); pid != l.supervisor; {
		process, alive := statusOf(pid)
		if !alive {
			break
		}
		names = append(names, process.name)
		pid = process.parent
	}
	return names
}

// flagsOf returns the flags of the current call, or 0 if it has none.
func (l *listener) flagsOf(call call) uint64 {
	if call.flags == none {
		return 0
	}
	flags := l.current.arguments[call.flags]
	if call.indirect && l.readMemory(flags, l.buffer[:8]) == nil {
		return binary.NativeEndian.Uint64(l.buffer[:])
	}
	return flags
}

// pathAt returns the absolute path that the current call has at a place.
func (l *listener) pathAt(at place, op driver.Op) (string, error) {
	var path string
	if at.path != none {
		var err error
		path, err = l.readString(l.current.arguments[at.path])
		if err != nil || strings.HasPrefix(path, "/") {
			return l.withoutSelf(path), err
		}
		if path == "" && op != driver.OpExec {
			return "", unix.ENOENT
		}
	}
	base := "cwd"
	if at.folder != none {
		if descriptor := int32(l.current.arguments[at.folder]); descriptor != unix.AT_FDCWD {
			base = "fd/" + strconv.Itoa(int(descriptor))
		}
	}
	size, err := unix.Readlink("/proc/"+strconv.Itoa(l.ID())+"/"+base, l.buffer[:])
	switch {
	case err != nil:
		return "", err
	case path == "":
		return string(l.buffer[:size]), nil
	}
	return string(l.buffer[:size]) + "/" + path, nil
}

// withoutSelf rewrites a path that goes through the caller's own descriptors, which mean others in xp.
func (l *listener) withoutSelf(path string) string {
	for _, prefix := range []string{"/proc/self/fd/", "/dev/fd/"} {
		rest, found := strings.CutPrefix(path, prefix)
		if !found {
			continue
		}
		if descriptor, below, found := strings.Cut(rest, "/"); found {
			if folder, err := os.Readlink("/proc/" + strconv.Itoa(l.ID()) + "/fd/" + descriptor); err == nil {
				return folder + "/" + below
			}
		}
	}
	return path
}

// readString reads in short pieces that cross no page, since the next page may not be mapped.
func (l *listener) readString(address uint64) (string, error) {
	const pageSize = 4096
	const pieceSize = 256
	for filled := 0; filled < len(l.buffer); {
		next := address + uint64(filled)
		size := min(pieceSize, pageSize-int(next%pageSize), len(l.buffer)-filled)
		piece := l.buffer[filled : filled+size]
		if err := l.readMemory(next, piece); err != nil {
			return "", err
		}
		if end := bytes.IndexByte(piece, 0); end >= 0 {
			return string(l.buffer[:filled+end]), nil
		}
		filled += size
	}
	return "", unix.ENAMETOOLONG
}

func (l *listener) readMemory(address uint64, into []byte) error {
	local, remote := vectors(address, into)
	_, err := unix.ProcessVMReadv(l.ID(), local, remote, 0)
	return err
}

// vectors pairs bytes of xp with as many at an address of the caller.
func vectors(address uint64, ours []byte) ([]unix.Iovec, []unix.RemoteIovec) {
	local := []unix.Iovec{{Base: &ours[0]}}
	local[0].SetLen(len(ours))
	return local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(ours)}}
}
