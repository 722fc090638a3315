//go:build unix

package kernel

import (
	"os"

	"golang.org/x/sys/unix"
)

// betweenFences returns more than size bytes, with a page at each end that cannot be touched.
func (r *trial) betweenFences(size int) []byte {
	page := os.Getpagesize()
	all, err := unix.Mmap(-1, 0, (size/page+3)*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		r.t.Fatal(err)
	}
	r.onDone = append(r.onDone, func() { unix.Munmap(all) })
	room := all[page : len(all)-page]
	if err := unix.Mprotect(room, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		r.t.Fatal(err)
	}
	return room
}
