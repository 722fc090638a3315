package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/plan"
)

// Question is something that a stage asks about the machine, for its recipe.
type Question struct {
	Stage, Name string
	Probe       bool                   // only the machine where the stage runs can answer it
	Find        func() (string, error) // gives this machine's answer
}

// host answers what stages ask about the machine, once a run.
type host struct {
	cache    *cache.Cache
	executor Executor
	secrets  []string

	own      sync.Map // this machine's answers, by name
	executed sync.Map // the executor's answers, by stage and name
	hashed   sync.Map // the *cache.Contents of files as this run first found them, by path
}

// once returns a function that gives what the first find for that key gave.
func once(known *sync.Map, key any, find func() (string, error)) func() (string, error) {
	first, found := known.Load(key)
	if !found {
		first, _ = known.LoadOrStore(key, sync.OnceValues(find))
	}
	return first.(func() (string, error))
}

// keyRecorder is the stages.Host of one step. It notes what the step's recipe rests on, so that this can be checked
// when the step runs.
type keyRecorder struct {
	host    *host
	stage   string
	files   []string
	answers []answer
}

// answer is what the executor said, which may be true of another machine or another day.
type answer struct {
	Question
	text string
}

func (r *keyRecorder) ask(name string, probe bool, find func() (string, error)) (string, error) {
	question := Question{Stage: r.stage, Name: name, Probe: probe, Find: once(&r.host.own, name, find)}
	executor := r.host.executor
	key := [2]string{r.stage, name}
	text, err := once(&r.host.executed, key, func() (string, error) { return executor.Answer(question) })()
	if errors.Is(err, ErrDeferred) {
		r.host.executed.Delete(key) // a node may have answered by the next time
	}
	r.answers = append(r.answers, answer{question, text})
	return text, err
}

func (r *keyRecorder) Once(name string, find func() (string, error)) (string, error) {
	return r.ask(name, false, find)
}

func (r *keyRecorder) Probe(name string, find func() (string, error)) (string, error) {
	return r.ask(name, true, find)
}

func (r *keyRecorder) SecretNames() []string { return r.host.secrets }

func (r *keyRecorder) HashFile(path string) (string, error) {
	r.files = append(r.files, path)
	h := r.host // the run keeps the function below, which must not keep the step
	return r.Once(path+"\x00file", func() (string, error) {
		contents, err := h.cache.HashFiles([]string{path}, nil)
		if err != nil {
			return "", err
		}
		h.hashed.Store(path, contents)
		return contents.Hashes[0].String(), nil
	})
}

// checkAnswers checks, before a stage runs here, that this machine gives the answers that its recipe was made from.
func (r *keyRecorder) checkAnswers() error {
	for _, given := range r.answers {
		own, err := given.Find()
		if err != nil {
			return err
		}
		if own != given.text {
			subject, _, _ := strings.Cut(given.Name, "\x00")
			const message = "%s differs from what the first job found; if it has changed, run again, " +
				"and if the nodes differ, keep to one kind with --sbatch=--constraint=…"
			return fmt.Errorf(message, subject)
		}
	}
	return nil
}

// checkFiles checks, after a stage has run, that the files are still as they were hashed.
func (r *keyRecorder) checkFiles() error {
	for _, path := range r.files {
		hashed, _ := r.host.hashed.Load(path)
		before := hashed.(*cache.Contents)
		now, err := r.host.cache.HashFiles([]string{path}, before)
		if err != nil || !slices.Equal(now.Hashes, before.Hashes) {
			return errChanged(path)
		}
	}
	return nil
}

func errChanged(path string) error {
	return fmt.Errorf("%s changed during the run, so this result would not match it; run again", path)
}

// Identities returns a hash of what the stages' recipes take from this machine, such as variables. It runs no probe.
func (e *Engine) Identities(ctx context.Context) digest.Hash {
	here := &host{cache: e.cache, executor: withoutProbes{}, secrets: e.plan.SecretNames()}
	var hash digest.Hasher
	var addPlan func(p *plan.Plan)
	add := func(steps []*plan.Step) {
		for _, planned := range steps {
			if planned.Inner != nil {
				addPlan(planned.Inner)
			}
			if planned.LeftOut != "" || planned.Mistake() != nil || planned.Inner != nil || planned.StandIn != nil {
				continue
			}
			identity, _ := planned.Pending.Identity(ctx, &keyRecorder{host: here}) // an error is the stage's
			var facts digest.Key
			for _, label := range slices.Sorted(maps.Keys(identity)) {
				facts.Add(label, identity[label])
			}
			hash.Write(facts)
		}
	}
	addPlan = func(p *plan.Plan) {
		for point := range p.Points() {
			add(point.Steps())
		}
		add(p.SummaryAhead())
	}
	addPlan(e.plan)
	return hash.Sum()
}

type withoutProbes struct{ Dry }

func (withoutProbes) Answer(q Question) (string, error) {
	if q.Probe {
		return "", nil
	}
	return q.Find()
}
