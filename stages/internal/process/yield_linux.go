package process

import (
	"runtime"
	"time"
)

// yielder keeps Go's monitor thread asleep while a goroutine goes from one blocking system call to the next.
//
// The monitor takes a goroutine that has not been rescheduled for 10 ms to be hogging its processor. From then on it
// takes the processor away at every call, and wakes every few microseconds to look for more.
type yielder struct{ last time.Time }

func (y *yielder) yieldIfDue() {
	const interval = 4 * time.Millisecond
	if time.Since(y.last) > interval {
		runtime.Gosched()
		y.last = time.Now()
	}
}
