package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/plan"
)

// Question is something that a stage asks about the machine, for its key.
type Question struct {
	Stage, Name string
	Probe       bool                   // only the machine where the stage runs can answer it
	Find        func() (string, error) // gives this machine's answer
}

// host answers what stages ask about the machine, once a run.
type host struct {
	cache  *cache.Cache
	answer func(Question) (string, error) // nil, or Options.Answer
	own    sync.Map                       // this machine's answers, by name
	agreed sync.Map                       // those of answer, by stage and name
	hashes sync.Map                       // *cache.Contents as this run first found them, by path
}

// memoized returns a function that gives what the first find for that key gave.
func memoized(known *sync.Map, key any, find func() (string, error)) func() (string, error) {
	first, found := known.Load(key)
	if !found {
		first, _ = known.LoadOrStore(key, sync.OnceValues(find))
	}
	return first.(func() (string, error))
}

// witness is the host as one task sees it. It notes what the task's identity rests on.
type witness struct {
	*host
	stage string
	files []string
	taken []answered // from Options.Answer, and so perhaps from another machine or day
}

type answered struct {
	Question
	answer string
}

func (w *witness) ask(name string, probe bool, find func() (string, error)) (string, error) {
	own := memoized(&w.own, name, find)
	if w.answer == nil {
		return own()
	}
	question := Question{w.stage, name, probe, own}
	answer, err := memoized(&w.agreed, [2]string{w.stage, name}, func() (string, error) { return w.answer(question) })()
	w.taken = append(w.taken, answered{question, answer})
	return answer, err
}

func (w *witness) Once(name string, find func() (string, error)) (string, error) {
	return w.ask(name, false, find)
}

func (w *witness) Probe(name string, find func() (string, error)) (string, error) {
	return w.ask(name, true, find)
}

func (w *witness) HashFile(path string) (string, error) {
	w.files = append(w.files, path)
	h := w.host // the run keeps this function, which must not keep the task
	return w.Once(path+"\x00file", func() (string, error) {
		contents, err := h.cache.HashFiles([]string{path}, nil)
		if err != nil {
			return "", err
		}
		h.hashes.Store(path, contents)
		return contents.Hashes[0].String(), nil
	})
}

// confirm checks, before a stage runs here, that this machine gives the answers that its key was made from.
func (w *witness) confirm() error {
	for _, taken := range w.taken {
		own, err := taken.Find()
		if subject, _, _ := strings.Cut(taken.Name, "\x00"); err != nil || own != taken.answer {
			return cmp.Or(err, fmt.Errorf("%s differs from what the first job found; if it has changed, run again, and if the nodes differ, keep to one kind with --sbatch=--constraint=…", subject))
		}
	}
	return nil
}

// unchanged checks that the files are as they were hashed, as they must be for the result to match its key.
func (w *witness) unchanged() error {
	for _, path := range w.files {
		if contents, _ := w.hashes.Load(path); !w.cache.Unchanged([]string{path}, contents.(*cache.Contents)) {
			return changed(path)
		}
	}
	return nil
}

// Surroundings returns a hash of the programs and variables that the steps' keys rest on, as this machine has them. It runs no probe.
func (e *Engine) Surroundings(ctx context.Context) digest.Hash {
	here := &host{cache: e.cache, answer: func(q Question) (string, error) {
		if q.Probe {
			return "", nil
		}
		return q.Find()
	}}
	var hash digest.Hasher
	add := func(steps []*plan.Step) {
		for _, step := range steps {
			if step.LeftOut != "" || step.Mistake() != nil {
				continue
			}
			identity, _ := step.Pending.Identity(ctx, &witness{host: here}) // an error is the stage's
			var facts digest.Key
			for _, label := range slices.Sorted(maps.Keys(identity)) {
				facts.Add(label, identity[label])
			}
			hash.Write(facts)
		}
	}
	for point := range e.plan.Points() {
		add(point.Steps())
	}
	add(e.plan.SummaryAhead())
	return hash.Sum()
}
