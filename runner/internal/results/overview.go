package results

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
)

// Computations yields each distinct one once, in the order of the steps.
func (m *Manifest) Computations() iter.Seq[*Computation] {
	return func(yield func(*Computation) bool) {
		listed := map[digest.Short]bool{}
		for point := range m.AllPoints() {
			for _, step := range point.Steps {
				if step.Computation == nil || listed[step.Key.Short()] {
					continue
				}
				listed[step.Key.Short()] = true
				if !yield(step.Computation) {
					return
				}
			}
		}
	}
}

// SharedParams returns the parameters that have one value at all points.
func (m *Manifest) SharedParams() (shared Pairs[any]) {
	first := true
	for point := range m.BriefPoints() {
		if first {
			shared = point.Params
			first = false
		}
		var same Pairs[any]
		for _, param := range shared {
			if value, _ := point.Params.Get(param.Label); reflect.DeepEqual(value, param.Value) {
				same = append(same, param)
			}
		}
		shared = same
	}
	return shared
}

// FindHeadline returns what the header's Headline should hold.
func (m *Manifest) FindHeadline() Pairs[any] {
	if m.Summary != nil && len(m.Summary.Metrics) > 0 {
		return m.Summary.Metrics
	}
	if best := m.Best; best != nil && m.PointCount > 1 {
		return Pairs[any]{{Label: "best " + best.Metric, Value: best.Mean.Value}}
	}
	if m.PointCount == 1 {
		return m.Point(0).Metrics
	}
	return nil
}

// Overview is what can be said of a manifest's points in a few lines.
type Overview struct {
	Status       Status
	Points       int // that have a record
	FailedPoints int
	AnyFailures  bool // also those that are allowed, and unmet expectations
	Verdicts     map[Verdict]int
	// Ran, Cached and Failed count distinct computations.
	Ran, Cached, Failed int
	// Notes is what a reader should know besides the errors: each distinct note of the stages, what was accepted,
	// and whether points that look like separate runs were one.
	Notes []string
}

// Notes returns those of the Overview.
func (m *Manifest) Notes() []string { return m.Overview(nil).Notes }

// Overview reads all points. It also shows each to visit, if that is not nil, which spares the caller another pass.
func (m *Manifest) Overview(visit func(*Point)) *Overview {
	o := &Overview{Status: OK, Verdicts: map[Verdict]int{}}
	counted := map[digest.Short]bool{}
	noted := map[string]bool{}
	tally := StatusTally{Allowed: m.AllowFailures}
	twins := twinFinder{first: map[digest.Short]int32{}}
	var partial []string // the labels of the points that have failed in part
	for point := range m.AllPoints() {
		if point.Index == InSummary {
			o.Notes = append(o.Notes, notesOnInnerFailures(point)...)
		} else if point.FailedInPart() {
			partial = append(partial, point.Label)
		}
		tally.Add(point)
		o.addPoint(point)
		twins.add(point)
		for _, step := range point.Steps {
			if step.Computation == nil {
				continue
			}
			if !counted[step.Key.Short()] {
				counted[step.Key.Short()] = true
				o.count(step.Computation)
			}
			for _, note := range step.Computation.allNotes() {
				note = StageName(step.Stage) + ": " + note
				if !noted[note] {
					noted[note] = true
					o.Notes = append(o.Notes, note)
				}
			}
		}
		if visit != nil {
			visit(point)
		}
	}
	o.Status = tally.Status()
	o.FailedPoints = tally.FailedPoints
	// With --only, a stage that has not run may be what tells the points apart.
	if twins.count > 0 && !m.SomeStagesOnly {
		const note = "no stage tells %s from %s, so they are one run, not two (%d of the %d points repeat another)"
		original := m.Point(twins.original).Label
		o.Notes = slices.Insert(o.Notes, 0, fmt.Sprintf(note, twins.example, original, twins.count, m.PointCount))
	}
	if len(partial) > 0 {
		o.Notes = slices.Insert(o.Notes, 0, m.noteOnPartial(partial))
	}
	if o.FailedPoints > 0 && m.Summary != nil && m.PointCount > 1 {
		const note = "the summary lacks what %d of the %d points failed to give"
		o.Notes = slices.Insert(o.Notes, 0, fmt.Sprintf(note, o.FailedPoints, m.PointCount))
	}
	return o
}

// noteOnPartial is given the labels of the points that have failed in part.
func (m *Manifest) noteOnPartial(labels []string) string {
	switch {
	case m.Goal != nil:
		const note = "%s counts as the worst for %s, since some of its inner points failed (%d of the %d points do)"
		return fmt.Sprintf(note, labels[0], m.Goal.Metric, len(labels), m.PointCount)
	case m.PointCount > 1:
		const note = "the results of %s lack some inner points, which failed (this is so at %d of the %d points)"
		return fmt.Sprintf(note, labels[0], len(labels), m.PointCount)
	}
	return "the results lack some inner points, which failed"
}

// notesOnInnerFailures tells of the summary's inner specs that have gone on without some of their points.
func notesOnInnerFailures(summary *Point) (notes []string) {
	for _, step := range summary.Steps {
		if step.Inner == nil || step.Inner.Status == Failed {
			continue
		}
		failed := 0
		for i := range step.Inner.Points {
			if point := &step.Inner.Points[i]; point.Status == Failed || point.FailedInPart() {
				failed++
			}
		}
		if failed > 0 {
			const note = "%s: what reads it lacks what %d of its %d points failed to give"
			notes = append(notes, fmt.Sprintf(note, StageName(step.Stage), failed, len(step.Inner.Points)))
		}
	}
	return notes
}

func (o *Overview) addPoint(point *Point) {
	if point.Index != InSummary {
		o.Points++
	}
	o.AnyFailures = o.AnyFailures || point.Status != OK || len(point.Failures) > 0
	for _, expectation := range point.Expectations {
		o.Verdicts[expectation.Verdict]++
	}
}

func (o *Overview) count(computation *Computation) {
	switch {
	case computation.Error != "":
		o.Failed++
	case computation.Cached:
		o.Cached++
	default:
		o.Ran++
	}
}

// allNotes returns the stage's own notes, and those on how its result came about.
func (c *Computation) allNotes() []string {
	notes := slices.Clip(c.Notes)
	if c.Resumed {
		notes = append(notes, "it went on from a checkpoint that other code had left, with --resume")
	}
	if c.Accepted != nil {
		notes = append(notes, c.Accepted.String())
	}
	return notes
}

func (a *Accepted) String() string {
	const shown = 4
	differences := a.Differences
	if len(differences) > shown {
		more := fmt.Sprintf("%d more things differ", len(differences)-shown+1)
		differences = append(slices.Clip(differences[:shown-1]), more)
	}
	return fmt.Sprintf("its result was accepted from %s, although %s", a.From, strings.Join(differences, "; "))
}

// hashOfKeys is the same for points whose stages all have the same keys.
func hashOfKeys(point *Point) digest.Hash {
	return digest.SumFacts(func(facts *digest.Key) {
		for i := range point.Steps {
			*facts = append(*facts, point.Steps[i].Key[:]...)
		}
	})
}

// twinFinder counts the points that repeat an earlier one.
type twinFinder struct {
	first    map[digest.Short]int32
	count    int
	example  string // the label of the first that does
	original int    // the point that it repeats
}

func (t *twinFinder) add(point *Point) {
	if point.Status == Failed || point.Index == InSummary {
		return
	}
	identity := hashOfKeys(point).Short()
	original, repeats := t.first[identity]
	if !repeats {
		t.first[identity] = int32(point.Index)
		return
	}
	t.count++
	if t.count == 1 {
		t.example = point.Label
		t.original = int(original)
	}
}
