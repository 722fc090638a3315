package engine

import (
	"sync"

	"github.com/xp/xp/runner/internal/cache"
)

// host is the stages.Host of one run.
type host struct {
	cache   *cache.Cache
	answer  func(question string, probe bool, find func() (string, error)) (string, error) // nil, or Options.Answer
	answers sync.Map
}

func (h *host) ask(question string, probe bool, find func() (string, error)) (string, error) {
	answer, known := h.answers.Load(question)
	if !known {
		answer, _ = h.answers.LoadOrStore(question, sync.OnceValues(func() (string, error) {
			if h.answer != nil {
				return h.answer(question, probe, find)
			}
			return find()
		}))
	}
	return answer.(func() (string, error))()
}

func (h *host) Once(name string, find func() (string, error)) (string, error) {
	return h.ask(name, false, find)
}

func (h *host) Probe(name string, find func() (string, error)) (string, error) {
	return h.ask(name, true, find)
}

func (h *host) HashFile(path string) (string, error) {
	return h.Once("\x00file "+path, func() (string, error) {
		hash, err := h.cache.HashFile(path)
		return hash.String(), err
	})
}
