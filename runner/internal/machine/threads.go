package machine

import (
	"runtime"
	"sync"
)

// Threads returns how many threads can compute at once. Use it in place of GOMAXPROCS, which MakeRoomToWait raises.
func Threads() int { return threads() }

var threads = sync.OnceValue(func() int { return runtime.GOMAXPROCS(0) })

// MakeRoomToWait lets that many goroutines wait in system calls beside those that compute.
//
// Each observed command has a goroutine that waits for its next call. Where those fill all of GOMAXPROCS, Go's monitor
// keeps taking their places away, and wakes every few microseconds to do so. That costs more than observing does.
func MakeRoomToWait(goroutines int) {
	if wanted := Threads() + goroutines; runtime.GOMAXPROCS(0) < wanted {
		runtime.GOMAXPROCS(wanted)
	}
}
