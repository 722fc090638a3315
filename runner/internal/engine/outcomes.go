package engine

import (
	"cmp"
	"context"
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/xp/xp/runner/internal/digest"
)

// outcomes sees to it that each key has one outcome in a run, however many steps have that key.
//
// Most outcomes are in memory only while a step uses them. Later steps find them in the cache again, so all that lasts
// for the whole run is a few bytes for each key. A disposable cache lacks a quick step's first result, so a later
// step with that key computes it once more.
type outcomes struct {
	mu   sync.Mutex
	open map[digest.Hash]*openKey
	used map[digest.Short]usedKey
	// uncached holds the outcomes that cannot be found again: failures, and results that are unstable.
	uncached map[digest.Hash]*Outcome
	// repeated holds outcomes that have been asked for twice, such as those of the stages that all points share.
	repeated map[digest.Hash]*Outcome
	damaged  map[digest.Hash]bool
	// revoked holds the keys whose outcomes have changed or gone since points used them.
	revoked map[digest.Hash]bool

	damageCount atomic.Int64
}

// maxRepeated bounds the memory that repeated outcomes take.
const maxRepeated = 4096

// openKey is a key that some steps are using.
type openKey struct {
	key    digest.Hash
	users  int // guarded by outcomes.mu
	memory memory

	obtaining sync.Mutex
	outcome   *Outcome
}

// usedKey is what is remembered of a key's outcome.
type usedKey struct {
	fingerprint uint32
	computed    bool // in this run
}

func newOutcomes() *outcomes {
	return &outcomes{
		open:     map[digest.Hash]*openKey{},
		used:     map[digest.Short]usedKey{},
		uncached: map[digest.Hash]*Outcome{},
		repeated: map[digest.Hash]*Outcome{},
		damaged:  map[digest.Hash]bool{},
	}
}

func (o *outcomes) join(key digest.Hash) *openKey {
	o.mu.Lock()
	defer o.mu.Unlock()
	open := o.open[key]
	if open == nil {
		open = &openKey{key: key, outcome: cmp.Or(o.uncached[key], o.repeated[key])}
		o.open[key] = open
	}
	open.users++
	return open
}

func (o *outcomes) leave(open *openKey) {
	o.mu.Lock()
	defer o.mu.Unlock()
	open.users--
	if open.users == 0 {
		delete(o.open, open.key)
		open.memory.free()
	}
}

// obtain returns the key's outcome. The first step to ask has the executor find it, and the others wait.
// A job that is deferred has none, so each step that has its key gets to ask.
func (o *outcomes) obtain(ctx context.Context, open *openKey, job *Job, executor Executor) (*Outcome, error) {
	open.obtaining.Lock()
	defer open.obtaining.Unlock()
	o.mu.Lock()
	before, known := o.used[job.Key.Short()]
	job.SeenBefore = known
	job.Damaged = o.damaged[job.Key]
	o.mu.Unlock()
	job.Forced = job.Forced && !before.computed
	if open.outcome != nil && !job.Forced {
		return open.outcome, nil
	}
	outcome, err := executor.Execute(ctx, job)
	if err == nil && job.Forced && !outcome.Cached {
		err = job.withdrawAcceptances()
	}
	if err != nil {
		return nil, err
	}
	outcome.Cached = outcome.Cached && !before.computed
	open.memory.keepFresh(outcome)
	outcome.fresh = nil
	open.outcome = outcome
	o.remember(job.Key, outcome)
	return outcome, nil
}

func (o *outcomes) remember(key digest.Hash, outcome *Outcome) {
	now := usedKey{fingerprint: fingerprint(outcome), computed: !outcome.Cached}
	o.mu.Lock()
	defer o.mu.Unlock()
	// A stage may be forced after another with its key has taken the old result, or another xp may have replaced that.
	// A quick step that was computed once more may also have come out differently.
	before, known := o.used[key.Short()]
	if known && before != now {
		o.revokeLocked(key)
	}
	if len(o.repeated) == maxRepeated {
		clear(o.repeated)
	}
	if known {
		o.repeated[key] = outcome
	}
	o.used[key.Short()] = now
	delete(o.damaged, key)
	if outcome.Failure != nil || outcome.Unstable {
		o.uncached[key] = outcome
	}
}

// fingerprint tells cheaply whether two outcomes of one key have the same outputs.
func fingerprint(outcome *Outcome) uint32 {
	var sum uint32
	for _, output := range outcome.Outputs {
		sum = 31*sum + binary.LittleEndian.Uint32(output.Ref.Hash[:])
	}
	return sum
}

// markDamaged revokes a key whose outcome has lost a value.
func (o *outcomes) markDamaged(key digest.Hash) {
	o.damageCount.Add(1)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.damaged[key] = true
	delete(o.used, key.Short())
	delete(o.uncached, key)
	delete(o.repeated, key)
	o.revokeLocked(key)
}

// markFailed revokes a key whose outcome has turned out to be of no use, and gives it a failure instead.
func (o *outcomes) markFailed(key digest.Hash, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.uncached[key] = &Outcome{Failure: failedBy(err)}
	o.used[key.Short()] = usedKey{computed: true}
	o.revokeLocked(key)
}

func (o *outcomes) revokeLocked(key digest.Hash) {
	if o.revoked == nil {
		o.revoked = map[digest.Hash]bool{}
	}
	o.revoked[key] = true
}

func (o *outcomes) anyRevoked() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.revoked) > 0
}

// takeRevoked returns the keys that have been revoked since the last call.
func (o *outcomes) takeRevoked() map[digest.Hash]bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	revoked := o.revoked
	o.revoked = nil
	return revoked
}
