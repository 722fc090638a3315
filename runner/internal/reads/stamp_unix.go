//go:build unix

package reads

import "golang.org/x/sys/unix"

func stampOf(path string, follow bool) stamp {
	stat := unix.Lstat
	if follow {
		stat = unix.Stat
	}
	var info unix.Stat_t
	err := stat(path, &info)
	for err == unix.EINTR {
		err = stat(path, &info)
	}
	switch err {
	case nil:
	case unix.ENOENT, unix.ENOTDIR, unix.ENAMETOOLONG:
		return stamp{form: formMissing}
	default:
		return stamp{form: formUnreadable}
	}
	found := stamp{
		form:       formSpecial,
		executable: info.Mode&0o111 != 0,
		size:       info.Size,
		inode:      info.Ino,
		modified:   info.Mtim.Nano(),
		changed:    info.Ctim.Nano(),
	}
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		found.form = formFile
	case unix.S_IFDIR:
		found.form = formFolder
	case unix.S_IFLNK:
		found.form = formLink
	}
	return found
}
