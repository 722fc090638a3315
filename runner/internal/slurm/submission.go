package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
)

// Request says what to run, and how.
type Request struct {
	Plan    *plan.Plan
	Source  string // the spec's file
	Options Options
	Jobs    int // threads on this machine, for writing results
	Force   []string
	Detach  bool // return as soon as work is submitted or found running
}

// Submission is one spec's work on the cluster, as the login node sees it.
type Submission struct {
	Request
	Engine *engine.Engine // computes nothing but what xp itself parses

	cache    *cache.Cache
	folder   Folder
	jobName  string
	owners   map[engine.Place]*item
	ledger   *ledger
	probes   atomic.Bool // a stage has asked what only a node can answer
	progress atomic.Pointer[engine.Progress]
}

// Detached is the error with which Execute leaves work on the cluster.
type Detached struct {
	Jobs  []string `json:"jobs"`
	Tasks int      `json:"tasks"` // that have not ended
}

func (d *Detached) Error() string { return "the work is on the cluster" }

// ErrTerminated is a cause of a context's end after which the jobs go on: a login node that shuts down must not take them with it.
var ErrTerminated = fmt.Errorf("terminated: %w", context.Canceled)

// Prepare finds the place of a request's submission, which is the same for the same spec, files, programs and xp.
func Prepare(ctx context.Context, request Request, c *cache.Cache) (*Submission, error) {
	s := &Submission{Request: request, cache: c}
	var err error
	s.Engine, err = engine.New(s.Plan, c, engine.Options{
		Jobs: s.Jobs,
		Force: func(place engine.Place) bool {
			return slices.Contains(s.Force, place.Stage) && !s.ledger.forced(s.owners[place], place.Stage)
		},
		Hold: func(place engine.Place) error { return s.ledger.hold(s.owners[place], place.Stage) },
		Answer: func(q engine.Question) (string, error) {
			answer, err := s.folder.answer(q, false)
			s.probes.CompareAndSwap(false, errors.Is(err, engine.ErrPending))
			return answer, err
		},
	})
	if err != nil {
		return nil, err
	}
	binary, err := machine.BinaryID()
	if err = cmp.Or(err, s.Engine.PinPaths()); err != nil {
		return nil, err
	}
	var identity digest.Key
	identity.Add(binary, string(s.Plan.Spec.Canonical()), s.Engine.Surroundings(ctx).String(), strconv.Itoa(os.Getuid()))
	for _, path := range s.Engine.Paths() {
		identity.Add(path.Stage, path.Written, path.Hash.String())
	}
	s.folder = Folder(c.Submission(identity.Sum()))
	return s, nil
}

// Exists reports whether the work was submitted before, and has not been collected.
func (s *Submission) Exists() bool { return len(s.folder.arrays()) > 0 }

// takeOver goes on as the submission began: under its name and, unless this request has its own, with its flags.
func (s *Submission) takeOver() (err error) {
	arrays := s.folder.arrays()
	if len(arrays) == 0 {
		s.jobName = s.newName()
		return nil
	}
	last := arrays[len(arrays)-1]
	if s.jobName = last.Name; len(s.Force) == 0 {
		s.Force = last.Force
	}
	if len(s.Options.flags) == 0 {
		s.Options, err = ReadOptions(s.Plan, last.Flags)
	}
	return err
}

func (s *Submission) newName() string {
	safe := []byte(s.Plan.Spec.Name)
	for i, c := range safe {
		if c <= ' ' || c == ',' || c > '~' {
			safe[i] = '_'
		}
	}
	return fmt.Sprintf("xp-%.30s-%.8s", safe, digest.Sum([]byte(s.folder)))
}

// Execute is engine.Execute with the stages computed on the cluster. If ctx ends, but for ErrTerminated, it cancels them.
func (s *Submission) Execute(ctx context.Context, finish func(*results.Manifest) error) error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return notOnPath("sbatch")
	}
	release, err := s.claim(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := s.takeOver(); err != nil {
		return err
	}
	s.owners = split(s.Plan)
	err = s.supervise(ctx, finish)
	_, detached := errors.AsType[*Detached](err)
	_, refused := errors.AsType[*refusal](err)
	switch {
	case ctx.Err() != nil && !errors.Is(context.Cause(ctx), ErrTerminated) || refused:
		if s.Exists() {
			err = errors.Join(err, scancel(ctx, s.jobName))
		}
	case detached || err != nil && s.Exists():
		return err // the jobs go on, and the next run takes over
	}
	os.RemoveAll(string(s.folder)) // gc takes what is left
	return err
}

// refusal is an error after which the jobs are of no use.
type refusal struct{ error }

// claim makes the folder, and waits for any other process that is looking after it.
func (s *Submission) claim(ctx context.Context) (release func(), err error) {
	for {
		if _, err := s.cache.Scratch(); err != nil {
			return nil, err
		}
		if err := os.MkdirAll(string(s.folder), 0o777); err != nil {
			return nil, err
		}
		lock := flock.New(s.folder.path("supervisor"))
		_, _ = lock.TryLockContext(ctx, 200*time.Millisecond) // without locks, two supervisors only submit some work twice
		release = func() { lock.Close() }
		if _, collected := os.Stat(lock.Path()); collected == nil || !lock.Locked() {
			if err := cmp.Or(ctx.Err(), s.cache.Join(string(s.folder))); err != nil {
				release()
				return nil, err
			}
			return release, nil
		}
		release()
	}
}

func (s *Submission) supervise(ctx context.Context, finish func(*results.Manifest) error) error {
	for {
		arrays := s.folder.arrays()
		states, err := s.wait(ctx, arrays)
		if err != nil {
			return err
		}
		if err := s.checkVisible(arrays, states); err != nil {
			return err
		}
		s.cache.Refresh()
		s.ledger = s.folder.readLedger(s.cache, arrays, states)
		s.probes.Store(false)
		var pending []*item
		err = s.Engine.Execute(ctx, func(m *results.Manifest) error {
			if pending = s.pending(m); len(pending) > 0 {
				return nil
			}
			for _, run := range m.Runs {
				run.Cached = run.Cached && !s.ledger.computed[run.Key]
			}
			if err := finish(m); err != nil {
				return err
			}
			for _, run := range m.Runs {
				if engine.Unkept(run.Notes) {
					s.cache.Drop(run.Key)
				}
			}
			return nil
		})
		if err != nil || len(pending) == 0 {
			return err
		}
		if err := s.folder.freeze(ctx, s.Plan, s.Engine, s.Source); err != nil {
			return err
		}
		// Where keys depend on what the nodes have installed, asking them first saves submitting what is cached.
		if err := s.submit(ctx, pending, len(arrays), s.probes.Load() && len(arrays) == 0 && !s.Detach); err != nil {
			return &refusal{err}
		}
	}
}

// pending returns the items that have a step still to run, by phase and point.
func (s *Submission) pending(m *results.Manifest) []*item {
	found := map[*item]bool{}
	for i, point := range m.AllPoints() {
		if point == m.Summary {
			i = engine.InSummary
		}
		for _, step := range point.Steps {
			if s.Engine.Waits(&step) {
				found[s.owners[engine.Place{Point: i, Stage: step.Stage}]] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b *item) int { return cmp.Or(a.Phase-b.Phase, a.Point-b.Point) })
}

// checkVisible recognises a cache that the nodes cannot see: Slurm fails a task whose log it cannot open.
func (s *Submission) checkVisible(arrays []array, states map[string]taskState) error {
	logs, _ := os.ReadDir(string(s.folder))
	if slices.ContainsFunc(logs, func(file os.DirEntry) bool { return filepath.Ext(file.Name()) == ".log" }) {
		return nil
	}
	for _, a := range arrays {
		if state := states[a.Job+"_0"].state; state == "FAILED" || state == "COMPLETED" {
			return &refusal{fmt.Errorf("the cluster's nodes cannot see or write the cache in %s; put it on the shared file system, with --cache or XP_CACHE", s.cache.Dir)}
		}
	}
	return nil
}
