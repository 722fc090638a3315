package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/xp/xp/runner/internal/graph"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/sched"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages"
)

// Save writes the saved outputs, the logs, the sets of reads and the commands' files into a draft, and lists them in
// the manifest's steps. After store.ErrDamaged, Run again and save into a new draft.
func (e *Engine) Save(ctx context.Context, draft *results.Draft) error {
	closeGraph := e.openGraph(ctx)
	defer closeGraph()
	w := stages.NewWork(1)
	w.Expect(e.manifest.PointCount)
	writing := e.tracker.start("writing results", "", w)
	defer e.tracker.stop(writing)

	s := &saver{values: e.values, manifest: e.manifest, draft: draft}
	batchSize := 1 + e.manifest.PointCount/256
	var actions []*graph.Action
	// The summary has the index before the first point.
	for from := results.InSummary; from < e.manifest.PointCount; from += batchSize {
		actions = append(actions, e.graph.Add(&graph.Action{
			Path:      "saving",
			Resources: &sched.Request{Priority: []int{from}},
			Do: func(ctx context.Context, _ *sched.Grant) error {
				defer w.Advance(batchSize)
				return s.savePoints(ctx, from, from+batchSize)
			},
		}))
	}
	for _, action := range actions {
		s.problems.add(action.Wait())
	}
	if err := s.problems.get(); err != nil {
		return err
	}
	if s.anyReads.Load() {
		if err := draft.AddOwn(results.RecipesFile, results.Written(e.manifest.WriteRecipes)); err != nil {
			return err
		}
	}
	if err := e.proposals.save(draft); err != nil {
		return err
	}
	return e.SaveKept(draft)
}

// saver writes points' files into a draft.
type saver struct {
	values   *values
	manifest *results.Manifest
	draft    *results.Draft

	problems  gravestError
	savedSets sync.Map // the hashes of the sets of reads
	anyReads  atomic.Bool
}

func (s *saver) savePoints(ctx context.Context, from, to int) error {
	for index := from; index < to && !s.problems.endsRun(); index++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		point := s.manifest.Point(index)
		if point == nil {
			continue
		}
		point = point.Copy()
		for i := range point.Steps {
			step := &point.Steps[i]
			folder := path.Join(s.manifest.Folder(point), results.StepFolder(step.Stage))
			s.problems.add(s.saveStep(ctx, folder, step))
		}
		s.manifest.Put(point)
	}
	return nil
}

func (s *saver) saveStep(ctx context.Context, folder string, step *results.Step) error {
	step.Files = nil
	if step.Inner != nil && len(step.Saved) > 0 {
		file := results.File{Output: step.Saved[0], Path: folder + "/" + results.MetricsFile}
		return s.add(step, file, results.Written(step.Inner.Table().WriteSpreadsheet))
	}
	if step.Computation == nil {
		return nil
	}
	for _, name := range step.Saved {
		record := step.Output(name)
		if record == nil {
			continue
		}
		source := s.values.outputOf(step.Computation, record)
		err := s.values.blamingDamage(func() error { return s.saveOutput(folder+"/"+name, step, source) })
		if err != nil && !endsRun(ctx, err) && !errors.Is(err, results.ErrUnwritable) {
			// The stage's value is of no use after all, so its points have to be recorded anew.
			s.values.outcomes.markFailed(step.Key, fmt.Errorf("%s cannot be saved: %w", name, err))
			return store.ErrDamaged
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(s.saveLog(folder, step), s.saveReads(step.Computation))
}

// saveOutput writes an output's files, whose paths begin with stem.
func (s *saver) saveOutput(stem string, step *results.Step, source *output) error {
	value, err := s.values.loadStored(source)
	if err != nil {
		return err
	}
	if file, isFile := value.(*stages.File); isFile {
		return s.saveFile(stem, step, source.name, file)
	}
	for _, part := range value.Export() {
		file := results.File{Output: source.name, Path: stem + part.Suffix}
		if figure, isFigure := value.(*stages.Figure); isFigure {
			file.Member, file.Caption = pictureOf(figure, part)
		}
		if table, isTable := value.(*stages.Table); isTable {
			file.Columns = table.Columns
		}
		if err := s.add(step, file, results.Content{Part: part}); err != nil {
			return err
		}
	}
	return nil
}

func (s *saver) saveFile(stem string, step *results.Step, name string, file *stages.File) error {
	if len(file.Entries) == 0 {
		return s.add(step, results.File{Output: name, Path: stem, EmptyFolder: true}, results.Content{})
	}
	for _, entry := range file.Entries {
		suffix := file.Suffix(entry)
		listed := results.File{
			Output:      name,
			Path:        stem + suffix,
			Depth:       strings.Count(suffix, "/"),
			Link:        entry.Link,
			EmptyFolder: entry.EmptyFolder,
		}
		if err := s.add(step, listed, s.contentOf(entry)); err != nil {
			return err
		}
	}
	return nil
}

func (s *saver) contentOf(entry stages.FileEntry) results.Content {
	content := results.Content{Part: stages.Part{Executable: entry.Executable, Write: entry.CopyTo}}
	if blob, isBlob := entry.Content.(*blobContent); isBlob {
		content.Hash = blob.ref.Hash
		content.Size = blob.ref.Size
		content.Clone = func(target *os.File) bool { return s.values.cache.Store.Clone(blob.ref, target) }
	}
	return content
}

// blobOf returns the content of a blob that belongs to a computation, and is none of its outputs.
func (s *saver) blobOf(computation *results.Computation, ref store.Ref) results.Content {
	source := &output{ref: ref, key: computation.Key, recipe: computation.Recipe}
	return s.contentOf(stages.FileEntry{Content: s.values.contentOf(source, ref)})
}

func (s *saver) saveLog(folder string, step *results.Step) error {
	if !step.Computation.Log.Given() {
		return nil
	}
	file := results.File{Path: folder + "/log.txt"}
	if step.Output("log") != nil {
		file.Path = folder + "/stage.log.txt"
	}
	return s.add(step, file, s.blobOf(step.Computation, step.Computation.Log))
}

func (s *saver) saveReads(computation *results.Computation) error {
	if computation.Reads == nil {
		return nil
	}
	s.anyReads.Store(true)
	for _, ref := range computation.Reads.Refs {
		if _, saved := s.savedSets.LoadOrStore(ref.Hash, true); saved {
			continue
		}
		if err := s.draft.AddOwn(results.ReadsFile(ref.Hash), s.blobOf(computation, ref)); err != nil {
			return err
		}
	}
	return nil
}

func (s *saver) add(step *results.Step, file results.File, content results.Content) error {
	if err := s.draft.Add(&file, content); err != nil {
		return err
	}
	step.Files = append(step.Files, file)
	return nil
}

func pictureOf(figure *stages.Figure, part stages.Part) (member, caption string) {
	member = strings.TrimPrefix(strings.TrimSuffix(part.Suffix, path.Ext(part.Suffix)), "/")
	for _, picture := range figure.Pictures {
		if picture.Name == member {
			return member, picture.Caption
		}
	}
	return member, ""
}

// Value returns one output of a step of the manifest as expressions see it, whether it is saved or not.
// The error is plan.ErrEmpty if the step has none such.
func (e *Engine) Value(step *results.Step, name string) (stages.Value, error) {
	return e.ValueAs(step, name, nil)
}

// ValueAs is Value for another type: stages.FileType for a program's bytes, or that of one of their views.
func (e *Engine) ValueAs(step *results.Step, name string, as *stages.Type) (stages.Value, error) {
	record := step.Output(name)
	if record == nil {
		return nil, plan.ErrEmpty
	}
	source := e.values.outputOf(step.Computation, record)
	return e.values.load(context.Background(), stages.NewWork(1), source, cmp.Or(as, source.declared.Type), "")
}
