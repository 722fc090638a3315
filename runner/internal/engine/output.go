package engine

import (
	"context"
	"sync"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/graph"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/sched"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// output is a value that is known by its hash, and loaded only when something needs it.
type output struct {
	name    string
	hash    digest.Hash
	lineage digest.Hash
	sweep   *results.Manifest // the records, if it is their sweep table
	// numbered means that it is made from a sweep's records, and that its rows have their own lineageNumbers.
	numbered bool
	// deferred means that it stands in for what a deferred step would give. It cannot be loaded.
	deferred bool
	waits    waits
	// declared says how expressions see it, and in what other ways it can be read.
	declared *stages.Output

	// An output is either in the store, as part of the result of a key and recipe,
	ref         store.Ref
	key, recipe digest.Hash
	// or made from a sweep's records.
	gather func(ctx context.Context, w *stages.Work, as *stages.Type, member string) (stages.Value, error)
	small  bool // gather gives a small value that is at hand

	memory *memory // where it stays once it is loaded; nil if it is loaded anew each time
}

func deferredOutput(key digest.Hash, name string, awaited waits) *output {
	var facts digest.Key
	facts.AddHash(name, key)
	return &output{name: name, hash: facts.Sum(), deferred: true, waits: awaited}
}

// form is one way in which an output is handed out.
type form struct {
	ref    digest.Hash // of the output
	as     *stages.Type
	view   string // the settings of the view
	member string
}

// loading is a value that has been loaded, or is being loaded.
type loading struct {
	action *graph.Action // nil if it took none
	value  stages.Value
	err    error // fails the steps that need the value; an error that ends the run is the action's
}

// memory holds the values of one key while steps need them.
type memory struct {
	mu       sync.Mutex
	loadings map[form]*loading
	freed    bool
}

// find returns the loading of a form, which start begins if there is none yet.
func (m *memory) find(wanted form, start func() *loading) *loading {
	if m == nil {
		return start()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if known := m.loadings[wanted]; known != nil {
		return known
	}
	started := start()
	if m.freed {
		return started
	}
	if m.loadings == nil {
		m.loadings = map[form]*loading{}
	}
	m.loadings[wanted] = started
	return started
}

// keepFresh spares the values that were just computed from being read back.
func (m *memory) keepFresh(outcome *Outcome) {
	for _, stored := range outcome.Outputs {
		if value := outcome.fresh[stored.Name]; value != nil {
			m.find(form{ref: stored.Ref.Hash, as: value.Type()}, func() *loading { return &loading{value: value} })
		}
	}
}

func (m *memory) free() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.loadings = nil
	m.freed = true
}

// startLoading loads an output as a type. Decoding, parsing or gathering a large one is an action of its own.
func (s *stepSet) startLoading(ctx context.Context, source *output, as *stages.Type, member string) *loading {
	e := s.experiment.engine
	load := func(ctx context.Context, w *stages.Work) (stages.Value, error) {
		return e.values.load(ctx, w, source, as, member)
	}
	wanted := form{ref: source.ref.Hash, as: as, member: member}
	if view := source.declared.View(as); view != nil {
		wanted.view = view.Settings
	}
	staysOnDisk := as == stages.FileType && source.gather == nil
	if staysOnDisk || e.values.isSmall(source) {
		value, err := load(ctx, stages.NewWork(1))
		return &loading{value: value, err: err}
	}
	return source.memory.find(wanted, func() *loading {
		l := new(loading)
		l.action = e.graph.Add(&graph.Action{
			Path:      s.pathOf("reading " + source.name),
			Resources: &sched.Request{Priority: s.priority},
			Do: func(ctx context.Context, grant *sched.Grant) error {
				l.value, l.err = load(ctx, stages.WorkFor(&driver.Provisions{Grant: grant}))
				return nil
			},
		})
		return l
	})
}

// fresh returns the output as expressions see it if that was just computed, and otherwise nil.
func (o *output) fresh() stages.Value {
	if o.memory == nil {
		return nil
	}
	o.memory.mu.Lock()
	defer o.memory.mu.Unlock()
	if known := o.memory.loadings[form{ref: o.ref.Hash, as: o.declared.Type}]; known != nil && known.action == nil {
		return known.value
	}
	return nil
}

// result waits for the value. An action that holds resources may call it only if it Needs the loading's action.
func (l *loading) result() (stages.Value, error) {
	if l.action != nil {
		if err := l.action.Wait(); err != nil {
			return nil, err
		}
	}
	return l.value, l.err
}

// actionsOf returns the actions of those loadings that have one.
func actionsOf(loadings []*loading) (actions []*graph.Action) {
	for _, l := range loadings {
		if l.action != nil {
			actions = append(actions, l.action)
		}
	}
	return actions
}
