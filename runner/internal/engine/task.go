package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// task is a step whose inputs are known.
type task struct {
	*Engine
	step    *plan.Step
	place   Place
	witness witness
	inputs  []input
	fresh   []*held // what it computed
}

type input struct {
	*plan.Input
	source   *output
	producer *node // nil where it lies outside the graph
}

// facts returns all that the step's key is made of, and the key.
func (t *task) facts(ctx context.Context) (results.Run, error) {
	step := t.step
	record := results.Run{Use: step.Stage.Kind.Name, Settings: results.Pairs[any](step.Settings), Params: results.Pairs[any](step.Params)}
	t.witness = witness{host: &t.host, stage: step.Stage.Name}
	identity, err := step.Pending.Identity(ctx, &t.witness)
	if err == nil && identity == nil {
		identity = map[string]string{}
		identity[results.BinaryFact], err = machine.BinaryID()
	}
	if err != nil {
		return record, err
	}
	for _, label := range slices.Sorted(maps.Keys(identity)) {
		record.Identity.Add(label, identity[label])
	}
	for _, in := range t.inputs {
		hash := in.source.Hash
		if in.Member != "" {
			hash = digest.Sum(append(hash[:], in.Member...))
		}
		record.Inputs.Add(in.Label, hash)
	}
	for _, path := range step.Paths {
		state, err := t.paths.hash(step.Stage.Name, path)
		if err != nil {
			return record, err
		}
		record.Inputs.Add(path.Label, state.hash)
	}
	record.Key = keyOf(&record)
	return record, nil
}

func keyOf(record *results.Run) digest.Hash {
	key := make(digest.Key, 0, 512)
	key.Add("use", record.Use)
	for _, fact := range record.Identity {
		key.Add("identity", fact.Label, fact.Value)
	}
	for _, setting := range record.Settings {
		key.Add("setting", setting.Label, eval.Canonical(setting.Value))
	}
	for _, param := range record.Params {
		key.Add("param", param.Label, eval.Canonical(param.Value))
	}
	for _, input := range record.Inputs {
		key.Add("input", input.Label, string(input.Value[:]))
	}
	return key.Sum()
}

// obtain returns the step's run: this run's own, the cache's, or a new one.
func (t *task) obtain(ctx context.Context) (*run, error) {
	record, err := t.facts(ctx)
	if errors.Is(err, ErrPending) {
		err = cmp.Or(t.hold(), err) // it may have failed elsewhere
	}
	if err != nil {
		return nil, err
	}
	entry := record.Key
	fill := func(r *run) error {
		r.declared = t.step.Outputs
		err := t.fill(ctx, r, entry)
		if r.Pending = errors.Is(err, ErrPending); r.Pending {
			return nil
		}
		return err
	}
	r := t.once(record, fill)
	if !slices.EqualFunc(r.declared, t.step.Outputs, func(a, b stages.Output) bool { return a.Type == b.Type }) {
		// Another step reads the same files as other types, so this one has a run of its own on the same entry.
		key := digest.Key(entry[:])
		for _, declared := range t.step.Outputs {
			key.Add(declared.Type.Name)
		}
		record.Key = key.Sum()
		r = t.once(record, fill)
	}
	if r.Pending && !errors.Is(t.hold(), ErrPending) { // it was held at another place, which has the same key
		t.mu.Lock()
		if t.runs[r.Key] == r {
			delete(t.runs, r.Key)
		}
		t.mu.Unlock()
		r = t.once(record, fill)
	}
	return r, nil
}

func (t *task) hold() error {
	if t.options.Hold == nil {
		return nil
	}
	return t.options.Hold(t.place)
}

func (t *task) fill(ctx context.Context, r *run, entry digest.Hash) error {
	force := t.options.Force != nil && t.options.Force(t.place)
	result, err := t.fetch(ctx, job{entry, t.place.Stage, t.place.Point, t.step.Resources, force, t.hold, t.call})
	r.Seconds, r.Notes, r.Cached, t.fresh = result.Seconds, result.Notes, result.cached, result.fresh
	if result.Log != nil {
		r.log = &output{Stored: *result.Log, typ: stages.FileType, entry: entry}
	}
	if err != nil {
		return err
	}
	for _, declared := range t.step.Outputs {
		stored := result.Output(declared.Name)
		if stored == nil {
			continue
		}
		out := &output{Stored: *stored, typ: declared.Stored(), entry: entry}
		if declared.Type != declared.Stored() {
			if out, err = t.parse(ctx, declared, out); err != nil {
				return err
			}
		}
		described := results.Output{Name: out.Name, Type: out.typ.Name, Hash: out.Hash}
		if out.typ.Single() {
			if described.Value.Value, err = t.view(out); err != nil {
				return err
			}
		}
		r.outputs, r.Outputs = append(r.outputs, out), append(r.Outputs, described)
	}
	return nil
}

// parse turns a file that a stage wrote into the value that it declared. That is xp's work, so it is keyed by xp's binary.
func (t *task) parse(ctx context.Context, declared stages.Output, file *output) (*output, error) {
	binary, err := machine.BinaryID()
	if err != nil {
		return nil, err
	}
	var key digest.Key
	key.Add("parse", binary, t.step.Stage.Kind.Name, declared.Name, declared.Type.Name, declared.View(declared.Type).Settings, string(file.Hash[:]))
	parsed := t.once(results.Run{Key: key.Sum()}, func(r *run) error {
		result, err := t.fetch(ctx, job{key: r.Key, name: t.place.Stage, priority: t.place.Point,
			compute: func(ctx context.Context, w *stages.Work) (map[string]stages.Value, error) {
				written, err := t.load(file)
				if err != nil {
					return nil, err
				}
				value, err := declared.View(declared.Type).Read(ctx, w, written.value.(*stages.File))
				return map[string]stages.Value{declared.Name: value}, err
			}})
		if t.fresh = append(t.fresh, result.fresh...); err == nil {
			r.outputs = []*output{{Stored: result.Outputs[0], typ: declared.Type, entry: r.Key}}
		}
		return err
	})
	if parsed.err != nil {
		return nil, parsed.err
	}
	return parsed.outputs[0], nil
}

// call loads the step's inputs and runs the stage.
func (t *task) call(ctx context.Context, w *stages.Work) (map[string]stages.Value, error) {
	// From the first stage that takes time, the files of all the others may be edited too. An error is that stage's.
	t.pinning.Do(func() { _ = t.PinPaths() })
	if err := t.witness.confirm(); err != nil {
		return nil, err
	}
	loaded := make([]stages.Value, len(t.inputs))
	err := w.Each(ctx, len(t.inputs), 1, func(_, i, _ int) (err error) {
		loaded[i], err = t.loadInput(t.inputs[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	call, bindErr := t.step.Bind(
		func(use *plan.Input) any { return loaded[slices.Index(t.step.Inputs, use)] },
		func(path *plan.Path) stages.Path {
			steady, pathErr := t.paths.steady(t.step.Stage.Name, path)
			err = errors.Join(err, pathErr)
			return steady
		})
	if err = errors.Join(err, bindErr); err != nil {
		return nil, err
	}
	values, err := call.Run(ctx, w, t.step.Outputs)
	if err == nil {
		err = t.witness.unchanged()
	}
	for _, path := range t.step.Paths {
		if err == nil {
			err = t.checkData(w, path)
		}
	}
	return values, err
}

func (t *task) loadInput(in input) (stages.Value, error) {
	if in.source.gather != nil {
		return in.source.gather(in.Member)
	}
	loaded, err := t.load(in.source)
	if err != nil {
		return nil, err
	}
	if in.producer != nil {
		in.producer.hold(loaded)
		if t.plan.Varies(t.step.Stage) && !t.plan.Varies(in.producer.step.Stage) {
			t.values.pin(loaded)
		}
	}
	value, err := memberOf(loaded.value, in.Member)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.Label, err)
	}
	return value, nil
}

func memberOf(value stages.Value, member string) (stages.Value, error) {
	if member == "" {
		return value, nil
	}
	return value.(*stages.Figure).Member(member)
}
