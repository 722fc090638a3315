package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/progress"
)

// Request says what to run, and how.
type Request struct {
	Plan    *plan.Plan
	Engine  engine.Options // but for the executor
	Options Options
	Detach  bool // return as soon as work is submitted or found running
}

// Submission is one spec's work on the cluster, as the login node sees it.
type Submission struct {
	Request

	cache     *cache.Cache
	engine    *engine.Engine
	login     *login // its executor
	folder    Folder
	client    client
	arrays    []array // all that have been submitted
	inherited bool    // they are an earlier run's, and the user has not been told yet
	release   func()  // of the claim on the folder; nil until Run has made it
	progress  atomic.Pointer[progress.Report]
}

// Detached is the error with which Run leaves work on the cluster.
type Detached struct {
	Jobs  []string `json:"jobs"`
	Tasks int      `json:"tasks"` // that have not ended
}

func (d *Detached) Error() string { return "the work is on the cluster" }

// ErrTerminated is a cause of a context's end after which the jobs go on.
// A login node that shuts down must not take them with it.
var ErrTerminated = fmt.Errorf("terminated: %w", context.Canceled)

// Prepare finds the place of a request's submission, which is the same for the same spec, files, variables and xp.
func Prepare(ctx context.Context, request Request, c *cache.Cache) (*Submission, error) {
	s := &Submission{Request: request, cache: c, login: &login{store: c.Store}}
	s.Engine.Executor = s.login
	s.Engine.SubmitsDeferred = true
	var err error
	s.engine, err = engine.New(s.Plan, c, s.Engine)
	if err != nil {
		return nil, err
	}
	binary, err := machine.BinaryID()
	if err != nil {
		return nil, err
	}
	s.engine.SnapshotFiles() // they may be edited while the jobs wait
	var identity digest.Key
	identity.Add(binary, string(s.Plan.Spec.Canonical()), strconv.Itoa(os.Getuid()))
	identity.Add(s.Engine.Only...)
	identity.AddHash("identities", s.engine.Identities(ctx))
	for _, path := range s.engine.Paths() {
		identity.Add(path.Stage, path.Written, path.Hash.String())
	}
	s.folder = Folder(c.Submission(identity.Sum()))
	s.login.folder = s.folder
	return s, nil
}

// Exists reports whether the work was submitted before, and has not been collected.
func (s *Submission) Exists() bool { return len(s.folder.arrays()) > 0 }

// takeOver goes on as the submission began: under its name and, unless this request has its own, with its flags.
func (s *Submission) takeOver() (err error) {
	s.arrays = s.folder.arrays()
	if len(s.arrays) == 0 {
		s.client = client{name: s.newName()}
		return nil
	}
	s.client = clientOf(s.arrays)
	s.inherited = true
	last := s.arrays[len(s.arrays)-1]
	if len(s.Engine.Force)+len(s.Engine.Resume) == 0 {
		s.Engine.Force = last.Force
		s.Engine.Resume = last.Resume
		s.engine.SetForce(last.Force)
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

// Values returns the engine that has the values of Run's manifest.
func (s *Submission) Values() *engine.Engine { return s.engine }

// Run is engine.Run with the stages computed on the cluster. Call Close afterwards.
func (s *Submission) Run(ctx context.Context) (*results.Manifest, error) {
	if s.release != nil { // a value has proved damaged since the last call
		if m, err := s.runEngine(ctx); err != nil || len(s.login.deferred) == 0 {
			return m, err
		}
		return s.supervise(ctx)
	}
	if err := checkInstalled(); err != nil {
		return nil, err
	}
	var err error
	s.release, err = s.claim(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.takeOver(); err != nil {
		return nil, err
	}
	return s.supervise(ctx)
}

// Close ends a run that came to err, and returns that with any error of its own. If ctx has ended, but for
// ErrTerminated, it cancels the jobs. After another error they go on, and the next run takes over.
func (s *Submission) Close(ctx context.Context, err error) error {
	if s.release == nil {
		return err
	}
	defer s.release()
	_, refused := errors.AsType[*refusal](err)
	interrupted := ctx.Err() != nil && !errors.Is(context.Cause(ctx), ErrTerminated)
	jobsGoOn := false
	if s.Exists() {
		jobsGoOn = err != nil
		if interrupted || refused {
			jobsGoOn = !s.cancel(ctx)
		}
	}
	if !jobsGoOn {
		os.RemoveAll(string(s.folder)) // gc takes what is left
	}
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
		lock := machine.NewLock(s.folder.path("supervisor"))
		// Without locks, two supervisors only submit some work twice.
		if locked, err := lock.TryLock(); err == nil && !locked {
			s.note("another xp is waiting for the jobs of %s, so this one waits for it", s.Plan.Spec.Name)
			_, _ = lock.TryLockContext(ctx, 200*time.Millisecond)
		}
		release = func() { lock.Close() }
		if _, err := os.Stat(lock.Path()); err != nil && lock.Locked() {
			release() // the other process has collected the work, and removed the folder
			continue
		}
		if err := cmp.Or(ctx.Err(), s.cache.Join(string(s.folder), loginRole)); err != nil {
			release()
			return nil, err
		}
		return release, nil
	}
}

// supervise waits for the jobs, looks at the cache, and submits what that lacks, until it lacks nothing.
func (s *Submission) supervise(ctx context.Context) (*results.Manifest, error) {
	sentCheck := false
	for {
		states, err := s.wait(ctx)
		if err != nil {
			return nil, err
		}
		s.inherited = false
		if err := s.checkVisible(states); err != nil {
			return nil, err
		}
		s.cache.EndLeases(string(s.folder), taskRole)
		s.cache.Refresh()
		s.readReports(states, sentCheck)
		m, err := s.runAgainstCache(ctx)
		if err != nil || len(s.login.deferred) == 0 {
			return m, err
		}
		if err := s.folder.freeze(ctx, s.Plan, s.engine, s.Engine.Source); err != nil {
			return nil, err
		}
		sentCheck = s.login.wantsCheck && !s.Detach
		send := s.submit
		if sentCheck {
			send = s.submitCheck
		}
		if err := send(ctx, split(s.login.deferred)); err != nil {
			return nil, err
		}
	}
}

// readReports brings the executor up to date. afterCheck is whether the last array is a check that this process sent.
func (s *Submission) readReports(states queue, afterCheck bool) {
	l := s.login
	l.ledger = s.folder.readLedger(s.arrays, states)
	l.checked = nil
	l.differedBefore = maps.Clone(l.differing)
	if !afterCheck {
		l.differing = map[string]bool{}
		return
	}
	l.checked = map[digest.Hash]digest.Hash{}
	reports, _ := s.folder.reports(len(s.arrays)-1, 0)
	for _, step := range reports[checkItem].Steps {
		l.checked[step.Key] = step.Reads
	}
}

// runAgainstCache runs the plan against the cache as it now is.
func (s *Submission) runAgainstCache(ctx context.Context) (*results.Manifest, error) {
	for {
		s.engine.Restart()
		m, err := s.runEngine(ctx)
		if err != nil || !s.login.gaveUp {
			return m, err
		}
		if err := writeJSON(s.folder.path(givenUpFile), s.login.ledger.givenUp, atomicfile.Options{}); err != nil {
			return nil, err
		}
	}
}

func (s *Submission) runEngine(ctx context.Context) (*results.Manifest, error) {
	s.login.deferred = nil
	s.login.wantsCheck = false
	s.login.gaveUp = false
	return s.engine.Run(ctx)
}

// checkVisible recognises a cache that the nodes cannot see: Slurm fails a task whose log it cannot open.
func (s *Submission) checkVisible(states queue) error {
	for name := range s.folder.names() {
		if filepath.Ext(name) == ".log" {
			return nil
		}
	}
	for _, a := range s.arrays {
		if state := states[taskName(a.Job, 0)].state; state == "FAILED" || state == "COMPLETED" {
			const message = "the cluster's nodes cannot see or write the cache in %s; " +
				"put it on the shared file system, with --cache or XP_CACHE"
			return &refusal{fmt.Errorf(message, s.cache.Dir)}
		}
	}
	return nil
}
