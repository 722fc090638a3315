package compare

import (
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
)

// Outlook is what a run would do with one stage.
type Outlook struct {
	Stage   string   `json:"stage"`
	Use     string   `json:"use"`
	Run     int      `json:"run"`      // distinct keys that are not in the cache
	Cached  int      `json:"cached"`   // distinct keys that are
	Waiting int      `json:"waiting"`  // points at which its key depends on a stage that would run
	LeftOut int      `json:"left_out"` // points at which it does not run
	Reasons []string `json:"reasons,omitempty"`
	After   []string `json:"after,omitempty"` // the stages that it waits for
	Errors  []string `json:"errors,omitempty"`
}

// Forecast explains a dry run, in the order of its graph, by comparing it with the last real one, which may be nil.
func Forecast(last, next *results.Manifest, forced []string) []*Outlook {
	if last == nil {
		last = new(results.Manifest)
	}
	before, after := index(last, next), index(next, last)
	var order []*Outlook
	outlooks, counted := map[string]*Outlook{}, map[string]map[digest.Hash]bool{}
	for _, point := range next.AllPoints() {
		for _, step := range point.Steps {
			o := outlooks[step.Stage]
			if o == nil {
				o = &Outlook{Stage: step.Stage}
				order, outlooks[step.Stage], counted[step.Stage] = append(order, o), o, map[digest.Hash]bool{}
			}
			run := after.runs[step.Key]
			switch {
			case step.LeftOut == string(plan.Later):
				o.Waiting++
			case step.LeftOut != "":
				o.LeftOut++
			case run == nil || run.Error != "":
				o.Errors = addNew(o.Errors, errorsOf(point, step.Stage)...)
			case counted[step.Stage][step.Key]:
			case !run.Pending:
				o.Cached++
			case slices.Contains(forced, step.Stage):
				o.Run, o.Reasons = o.Run+1, []string{"forced"}
			default:
				o.Run, o.Reasons = o.Run+1, addNew(o.Reasons, before.whyRun(next, point, step.Stage, run)...)
			}
			counted[step.Stage][step.Key] = true
		}
	}
	for _, stage := range next.Stages {
		o := outlooks[stage.Name]
		o.Use = stage.Use
		for _, name := range stage.Needs {
			if needed := outlooks[name]; o.Waiting > 0 && (needed == nil || needed.Run+needed.Waiting > 0) {
				o.After = append(o.After, name)
			}
		}
	}
	return order
}

func (s side) whyRun(next *results.Manifest, point *results.Point, stage string, run *results.Run) []string {
	twin := s.twin(next, point)
	was := s.run(twin, stage)
	switch {
	case len(s.Points) == 0:
		return []string{"no earlier version"}
	case twin == nil && point != next.Summary:
		return []string{"new point"}
	case was == nil:
		return []string{"not in the last version"}
	case was.Key != run.Key:
		return Reasons(was, run, next.Paths)
	case was.Error != "":
		return []string{"failed last time"}
	}
	return []string{"no longer in the cache"}
}

func errorsOf(point *results.Point, stage string) (messages []string) {
	for _, text := range point.Errors {
		if message, own := strings.CutPrefix(text, stage+": "); own {
			messages = append(messages, message)
		}
	}
	return messages
}

// maxReasons keeps a sweep, whose points may each have their own, from listing them all.
const maxReasons = 6

func addNew(list []string, items ...string) []string {
	for _, item := range items {
		if len(list) == maxReasons && !slices.Contains(list, item) {
			item = "…"
		}
		if len(list) <= maxReasons && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
