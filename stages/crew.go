package stages

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// lingering is how long a thread looks out for what it expects before it goes to sleep. Waking one takes about as long,
// which would halve the speed of a stage that runs many short loops.
const lingering = 100 * time.Microsecond

// linger reports whether ready comes true soon. Other goroutines may run meanwhile.
func linger(ready func() bool) bool {
	for start := time.Now(); !ready(); runtime.Gosched() {
		if time.Since(start) > lingering {
			return false
		}
	}
	return true
}

// crew is a [sync.WaitGroup] whose goroutines linger for the next crew's work.
type crew struct {
	group sync.WaitGroup
	busy  atomic.Int32
}

type chore struct {
	crew *crew
	run  func()
}

// idle holds a mailbox for each goroutine that lingers, and whoever takes one out must send a chore to it.
var idle struct {
	sync.Mutex
	mailboxes []chan chore
}

// Go calls run on a goroutine that lingers, or else on a new one.
func (c *crew) Go(run func()) {
	c.group.Add(1)
	c.busy.Add(1)
	idle.Lock()
	defer idle.Unlock()
	if last := len(idle.mailboxes) - 1; last >= 0 {
		idle.mailboxes[last] <- chore{c, run}
		idle.mailboxes = idle.mailboxes[:last]
	} else {
		go serve(chore{c, run})
	}
}

// Wait returns when everything given to Go has.
func (c *crew) Wait() {
	if !linger(func() bool { return c.busy.Load() == 0 }) {
		c.group.Wait()
	}
}

func serve(next chore) {
	for mailbox := make(chan chore, 1); ; next = <-mailbox {
		next.run()
		idle.Lock()
		idle.mailboxes = append(idle.mailboxes, mailbox)
		idle.Unlock()
		next.crew.busy.Add(-1)
		next.crew.group.Done()
		if !linger(func() bool { return len(mailbox) > 0 }) && retire(mailbox) {
			return
		}
	}
}

// retire withdraws a mailbox, unless it has been taken.
func retire(mailbox chan chore) bool {
	idle.Lock()
	defer idle.Unlock()
	idle.mailboxes = slices.DeleteFunc(idle.mailboxes, func(other chan chore) bool { return other == mailbox })
	return len(mailbox) == 0
}
