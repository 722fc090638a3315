package results

import (
	"fmt"
	"slices"
	"strings"
)

// Notes returns what a reader should know besides the errors: each distinct note of the stages, and whether
// points that look like separate runs were one.
func (m *Manifest) Notes() []string {
	var notes []string
	runs, seen := m.RunsByKey(), map[string]bool{}
	for _, point := range m.AllPoints() {
		for _, step := range point.Steps {
			if run := runs[step.Key]; run != nil {
				for _, note := range run.Notes {
					if note = step.Stage + ": " + note; !seen[note] {
						seen[note], notes = true, append(notes, note)
					}
				}
			}
		}
	}
	if repeats, first, twin := m.repeatedPoints(); repeats > 0 {
		notes = slices.Insert(notes, 0, fmt.Sprintf("no stage tells %s from %s, so they are one run, not two (%d of the %d points repeat another)", twin, first, repeats, len(m.Points)))
	}
	failed := slices.DeleteFunc(slices.Clone(m.Points), func(p *Point) bool { return p.Status != Failed })
	if len(failed) > 0 && m.Summary != nil && len(m.Points) > 1 {
		notes = slices.Insert(notes, 0, fmt.Sprintf("the summary lacks what %d of the %d points failed to give", len(failed), len(m.Points)))
	}
	return notes
}

// repeatedPoints counts the points whose stages all have the keys of an earlier point's, and names the first such pair.
func (m *Manifest) repeatedPoints() (count int, first, twin string) {
	labels := map[string]string{}
	for _, point := range m.Points {
		var keys strings.Builder
		for _, step := range point.Steps {
			keys.Write(step.Key[:8])
		}
		earlier, repeats := labels[keys.String()]
		switch {
		case point.Status == Failed:
		case !repeats:
			labels[keys.String()] = point.Label
		case count == 0:
			count, first, twin = 1, earlier, point.Label
		default:
			count++
		}
	}
	return count, first, twin
}
