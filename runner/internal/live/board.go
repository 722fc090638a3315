package live

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/progress"
)

const (
	// firstPost is late enough that a quick run writes nothing.
	firstPost = 300 * time.Millisecond
	nextPost  = time.Second
)

// Board shows this process's run to others. It is only for show, so no error in writing it troubles the run.
type Board struct {
	cache *cache.Cache
	state State

	mu      sync.Mutex
	pending []event
}

// NewBoard returns a board that is not posted yet. It fills in what state says of the process.
func NewBoard(c *cache.Cache, state State) *Board {
	state.Started = time.Now()
	state.Host, _ = os.Hostname()
	state.PID = os.Getpid()
	return &Board{cache: c, state: state}
}

// Listener returns base, made to tell the board of all that finishes.
func (b *Board) Listener(base engine.Listener) engine.Listener {
	return listenerFor(base, func(heard event) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.pending = append(b.pending, heard)
	})
}

// Post keeps the board up to date until stop is called.
func (b *Board) Post(report func() progress.Report) (stop func()) {
	stopped := make(chan struct{})
	var poster sync.WaitGroup
	poster.Go(func() {
		for wait := firstPost; ; wait = nextPost {
			select {
			case <-stopped:
				return
			case <-time.After(wait):
				b.state.Progress = report()
				_ = b.write()
			}
		}
	})
	return func() {
		close(stopped)
		poster.Wait()
	}
}

func (b *Board) write() error {
	b.mu.Lock()
	events := b.pending
	b.pending = nil
	b.mu.Unlock()

	folder, err := b.cache.Scratch()
	if err != nil {
		return err
	}
	if err := appendEvents(filepath.Join(folder, eventsFile), events); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(folder, stateFile), atomicfile.Options{}, func(w io.Writer) error {
		return json.NewEncoder(w).Encode(b.state)
	})
}

func appendEvents(path string, events []event) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewWriter(file)
	encoder := json.NewEncoder(buffered)
	for _, each := range events {
		if err := encoder.Encode(each); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
