package stages

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// spinTime is how long a thread looks out for what it expects before it goes to sleep. Waking one takes about as long,
// which a stage that runs many short loops would feel: without spinning, the tuples benchmark takes a sixth longer.
const spinTime = 100 * time.Microsecond

// spin reports whether ready comes true soon. Other goroutines may run meanwhile.
func spin(ready func() bool) bool {
	for start := time.Now(); !ready(); runtime.Gosched() {
		if time.Since(start) > spinTime {
			return false
		}
	}
	return true
}

// workerGroup is a [sync.WaitGroup] whose goroutines spin for a moment, in case another group has work for them.
type workerGroup struct {
	running sync.WaitGroup
	busy    atomic.Int32
}

type task struct {
	group *workerGroup
	run   func()
}

// idle holds a mailbox for each goroutine that spins, and whoever takes one out must send a task to it.
var idle struct {
	sync.Mutex
	mailboxes []chan task
}

// Go calls run on a goroutine that spins, or else on a new one.
func (g *workerGroup) Go(run func()) {
	g.running.Add(1)
	g.busy.Add(1)
	idle.Lock()
	defer idle.Unlock()
	if last := len(idle.mailboxes) - 1; last >= 0 {
		idle.mailboxes[last] <- task{g, run}
		idle.mailboxes = idle.mailboxes[:last]
	} else {
		go serve(task{g, run})
	}
}

// Wait returns when everything given to Go has.
func (g *workerGroup) Wait() {
	if !spin(func() bool { return g.busy.Load() == 0 }) {
		g.running.Wait()
	}
}

func serve(next task) {
	for mailbox := make(chan task, 1); ; next = <-mailbox {
		next.run()
		idle.Lock()
		idle.mailboxes = append(idle.mailboxes, mailbox)
		idle.Unlock()
		next.group.busy.Add(-1)
		next.group.running.Done()
		if !spin(func() bool { return len(mailbox) > 0 }) && retire(mailbox) {
			return
		}
	}
}

// retire withdraws a mailbox, unless it has been taken.
func retire(mailbox chan task) bool {
	idle.Lock()
	defer idle.Unlock()
	idle.mailboxes = slices.DeleteFunc(idle.mailboxes, func(other chan task) bool { return other == mailbox })
	return len(mailbox) == 0
}
