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
	if info.Mode&unix.S_IFMT == unix.S_IFREG && info.Size >= largeSize {
		revalidate(path, &info)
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

// revalidate asks again about a file that is known by its metadata alone. NFS hides an edit from another host for up
// to a minute, unless the file is opened.
func revalidate(path string, info *unix.Stat_t) {
	if file, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0); err == nil {
		_ = unix.Fstat(file, info) // or else the first answer stands
		unix.Close(file)
	}
}
