package engine

import (
	"errors"
	"sync"
	"weak"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/stages"
)

// output is a value that is known by its hash, and loaded only when something needs it.
type output struct {
	cache.Stored
	typ   *stages.Type
	entry digest.Hash // the key to compute again if it is damaged

	// gather, if set, makes the value from those of a sweep's points; it is not in the cache itself.
	gather func(member string) (stages.Value, error)
}

// held is a value in memory. It stays there while a node or a running stage refers to it.
type held struct {
	once  sync.Once
	value stages.Value
	err   error
}

// values finds the values that are in memory, without keeping them there.
type values struct {
	mu     sync.Mutex
	known  map[digest.Hash]weak.Pointer[held]
	pinned map[*held]bool
}

func (v *values) holder(hash digest.Hash) *held {
	v.mu.Lock()
	defer v.mu.Unlock()
	h := v.known[hash].Value()
	if h == nil {
		if h = new(held); v.known == nil {
			v.known = map[digest.Hash]weak.Pointer[held]{}
		}
		v.known[hash] = weak.Make(h)
	}
	return h
}

// pin keeps a value that every point needs until the last point has finished.
func (v *values) pin(h *held) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.pinned == nil {
		v.pinned = map[*held]bool{}
	}
	v.pinned[h] = true
}

func (v *values) unpin() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.pinned = nil
}

// forgetDamaged drops the values that failed to load, and those that are still on disk and may have gone since.
func (v *values) forgetDamaged() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for hash, pointer := range v.known {
		if h := pointer.Value(); h == nil || h.err != nil || h.value == nil {
			delete(v.known, hash)
		}
	}
}

// remember spares a value that was just stored from being read back. It returns nil for one that is as quick to decode.
func (e *Engine) remember(stored cache.Stored, value stages.Value) *held {
	if stored.Small() || value.Type() == stages.FileType {
		return nil
	}
	h := e.values.holder(stored.Hash)
	h.once.Do(func() {
		h.value = value
	})
	return h
}

// load returns an output's value. If it is damaged, the next pass computes it again.
func (e *Engine) load(o *output) (*held, error) {
	h := new(held)
	if o.gather == nil && !o.Small() {
		h = e.values.holder(o.Hash)
	}
	h.once.Do(func() {
		if o.gather != nil {
			h.value, h.err = o.gather("")
		} else {
			h.value, h.err = e.cache.Load(o.Stored, o.typ)
		}
	})
	if errors.Is(h.err, cache.ErrDamaged) && o.gather == nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.damaged[o.entry] = true
	}
	return h, h.err
}

// view returns an output as expressions see it.
func (e *Engine) view(o *output) (view any, err error) {
	h, err := e.load(o)
	if err != nil {
		return nil, err
	}
	err = stages.Guard(func() error {
		view, err = h.value.View()
		return err
	})
	return view, err
}
