package live

import (
	"sync"

	"github.com/xp/xp/runner/internal/engine"
)

// Collector makes a Run of what an engine in this process finds finished.
type Collector struct {
	mu     sync.Mutex
	points map[int]Point // a point that is repaired finishes twice
	logs   []Log
}

// Listener returns what the engine is to be given.
func (c *Collector) Listener() engine.Listener { return listenerFor(engine.Listener{}, c.add) }

func (c *Collector) add(heard event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if heard.Log != nil {
		c.logs = append(c.logs, *heard.Log)
	}
	if heard.Point != nil {
		if c.points == nil {
			c.points = map[int]Point{}
		}
		c.points[heard.Point.Index] = *heard.Point
	}
}

// Run returns all that has been heard, with that state.
func (c *Collector) Run(state State) *Run {
	c.mu.Lock()
	defer c.mu.Unlock()
	return &Run{State: state, Points: inSweepOrder(c.points), Logs: c.logs}
}
