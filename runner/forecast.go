package runner

import (
	"context"

	"github.com/xp/xp/runner/diff"
	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/compare"
	"github.com/xp/xp/runner/internal/engine"
)

// Forecast is what a run would do.
type Forecast struct {
	Name   string `json:"name"`
	Points int    `json:"points"`
	// Unproposed counts those of them that a search proposes only as results come. Stages leaves them out.
	Unproposed int       `json:"unproposed,omitempty"`
	UpToDate   bool      `json:"up_to_date"` // the latest version holds these very results
	Stages     []Outlook `json:"stages"`

	// Needs has the stages that each stage reads. "sweep" is the table of all points.
	Needs map[string][]string `json:"-"`
}

// Outlook is what a run would do with one stage.
type Outlook = diff.Outlook

// Forecast says which stages would run and why, without running any.
func (x *Experiment) Forecast(ctx context.Context) (*Forecast, error) {
	if x.missing != nil {
		return nil, x.missing
	}
	c, err := cache.Open(x.options.Cache)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	e, err := x.engine(c, x.engineOptions(engine.Dry{}))
	if err != nil {
		return nil, err
	}
	repeats := x.newRepeatFinder(e, c)
	defer repeats.wait()
	m, err := e.Run(ctx)
	if err != nil {
		return nil, err
	}
	latest := repeats.latest()
	forecast := &Forecast{
		Name:       m.Name,
		Points:     x.plan.Count(),
		Unproposed: x.plan.Count(),
		UpToDate:   latest.digest == m.Digest,
		Needs:      map[string][]string{},
	}
	for index := range m.PointCount {
		if m.Has(index) {
			forecast.Unproposed--
		}
	}
	for _, outlook := range compare.Forecast(latest.version, m, x.options.Force) {
		forecast.Stages = append(forecast.Stages, *outlook)
	}
	for _, stage := range m.AllStages() {
		forecast.Needs[stage.Name] = stage.Needs
	}
	return forecast, nil
}
