package process

import (
	"maps"

	"golang.org/x/sys/unix"

	"github.com/xp/xp/stages/driver"
)

// call says how a system call uses paths. Its numbers are positions among the arguments.
type call struct {
	op       driver.Op
	at       place
	flags    int   // AT_ flags, or O_ flags if it opens
	opens    bool  // the flags decide op
	indirect bool  // flags is the address of the flags
	noFollow bool  // it means a link itself
	makes    place // a second path, which it replaces
}

// place is where a path is: a string, which may be relative to an open folder.
type place struct{ folder, path int }

// none is the position of an argument that a call does not have.
const none = -1

var nowhere = place{none, none}

// relativeTo is for calls whose path follows a folder's descriptor, and plain for those with a path alone.
func relativeTo(folder int) place { return place{folder, folder + 1} }
func plain(path int) place        { return place{none, path} }

func followsLinks(op driver.Op, at place, flags int) call {
	return call{op: op, at: at, flags: flags, makes: nowhere}
}

func onLinkItself(op driver.Op, at place) call {
	return call{op: op, at: at, flags: none, noFollow: true, makes: nowhere}
}

func opens(at place, flags int) call {
	return call{at: at, flags: flags, opens: true, makes: nowhere}
}

// moves is for calls that give a file a new name. op is what they do to the old one.
func moves(op driver.Op, from, to place) call {
	return call{op: op, at: from, flags: none, noFollow: true, makes: to}
}

// watchedCalls are the calls that the filter reports, by number.
var watchedCalls = func() map[uint32]call {
	descriptor := place{0, none}
	calls := map[uint32]call{
		unix.SYS_OPENAT:     opens(relativeTo(0), 2),
		unix.SYS_OPENAT2:    {at: relativeTo(0), flags: 2, opens: true, indirect: true, makes: nowhere},
		unix.SYS_STATX:      followsLinks(driver.OpStat, relativeTo(0), 2),
		unix.SYS_FACCESSAT:  followsLinks(driver.OpProbe, relativeTo(0), none),
		unix.SYS_FACCESSAT2: followsLinks(driver.OpProbe, relativeTo(0), 3),
		unix.SYS_CHDIR:      followsLinks(driver.OpProbe, plain(0), none),
		unix.SYS_EXECVE:     followsLinks(driver.OpExec, plain(0), none),
		unix.SYS_EXECVEAT:   followsLinks(driver.OpExec, relativeTo(0), 4),
		unix.SYS_GETDENTS64: followsLinks(driver.OpList, descriptor, none),
		unix.SYS_TRUNCATE:   followsLinks(driver.OpAppend, plain(0), none),
		unix.SYS_READLINKAT: onLinkItself(driver.OpProbe, relativeTo(0)),
		unix.SYS_MKDIRAT:    onLinkItself(driver.OpMkdir, relativeTo(0)),
		unix.SYS_MKNODAT:    onLinkItself(driver.OpReplace, relativeTo(0)),
		unix.SYS_UNLINKAT:   onLinkItself(driver.OpReplace, relativeTo(0)),
		unix.SYS_SYMLINKAT:  onLinkItself(driver.OpReplace, relativeTo(1)),
		unix.SYS_RENAMEAT2:  moves(driver.OpReplace, relativeTo(0), relativeTo(2)),
		unix.SYS_LINKAT:     moves(driver.OpRead, relativeTo(0), relativeTo(2)),
	}
	maps.Copy(calls, architectureCalls)
	return calls
}()

// opOfOpen returns what opening a file with these flags does.
func opOfOpen(flags uint64) driver.Op {
	const createsAfresh = unix.O_CREAT | unix.O_EXCL
	switch {
	case flags&(unix.O_PATH|unix.O_DIRECTORY) != 0: // which O_TMPFILE includes
		return driver.OpProbe
	case flags&unix.O_TRUNC != 0, flags&createsAfresh == createsAfresh:
		return driver.OpReplace
	case flags&unix.O_ACCMODE == unix.O_WRONLY:
		return driver.OpAppend
	case flags&unix.O_ACCMODE == unix.O_RDWR, flags&unix.O_CREAT != 0:
		return driver.OpUpdate
	}
	return driver.OpRead
}
