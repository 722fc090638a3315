package engine

import (
	"sync"

	"github.com/xp/xp/runner/internal/cache"
)

// host answers what stages ask about the machine, once a run.
type host struct {
	cache   *cache.Cache
	answer  func(question string, probe bool, find func() (string, error)) (string, error) // nil, or Options.Answer
	answers sync.Map
	hashes  sync.Map // *hashed, by path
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

// hashed is a file as this run first found it.
type hashed struct {
	once     sync.Once
	contents *cache.Contents
	err      error
}

// witness is the host as one task sees it. It notes the files that the task's identity rests on.
type witness struct {
	*host
	files map[string]*hashed
}

func (w *witness) HashFile(path string) (string, error) {
	known, ok := w.hashes.Load(path)
	if !ok {
		known, _ = w.hashes.LoadOrStore(path, new(hashed))
	}
	file := known.(*hashed)
	file.once.Do(func() { file.contents, file.err = w.cache.HashFiles([]string{path}, nil) })
	if file.err != nil {
		return "", file.err
	}
	if w.files == nil {
		w.files = map[string]*hashed{}
	}
	w.files[path] = file
	return w.Once("\x00file "+path, func() (string, error) { return file.contents.Hashes[0].String(), nil })
}

// unchanged checks that those files are as they were hashed, as they must be for the result to match its key.
func (w *witness) unchanged() error {
	for path, file := range w.files {
		if !w.cache.Unchanged([]string{path}, file.contents) {
			return changed(path)
		}
	}
	return nil
}
