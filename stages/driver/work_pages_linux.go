package driver

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// PreferHugePages spares a large new slice most of its page faults, and most misses of the address cache.
func PreferHugePages(memory []byte) {
	if len(memory) >= 4<<20 {
		toPage := -uintptr(unsafe.Pointer(&memory[0])) % uintptr(os.Getpagesize())
		unix.Madvise(memory[toPage:], unix.MADV_HUGEPAGE) // only advice, so a refusal is harmless
	}
}
