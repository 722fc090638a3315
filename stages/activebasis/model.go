package activebasis

import (
	"math"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/region"
)

const (
	correlation = "correlation"
	likelihood  = "likelihood"
)

// Settings says how templates are learned and scored, in either mode.
type Settings struct {
	Scale         float64 `xp:"scale" default:"0.7" min:"0.2" max:"10" doc:"the size of the Gabor filters, which are 17×17 pixels at 0.7 and 25×25 at 1"`
	Orientations  int     `xp:"orientations" default:"15" min:"1" max:"90" doc:"how many directions a stroke can have"`
	Elements      int     `xp:"elements" default:"15" min:"1" doc:"the strokes in a template; it has fewer if the images run out of edges"`
	Shift         int     `xp:"shift" default:"2" min:"0" max:"50" doc:"how many pixels a stroke may move sideways to fit an image"`
	Turn          int     `xp:"turn" default:"1" min:"0" max:"45" doc:"how many orientations a stroke may turn to fit an image"`
	Window        int     `xp:"window" default:"0" min:"0" max:"100000" doc:"also normalise contrast within this many pixels of each place; 0 normalises by the whole image alone"`
	TemplateShift int     `xp:"template_shift" default:"0" min:"0" max:"50" doc:"how many pixels a whole template may move, down and across, to fit an image"`
}

// model is all that a template's meaning depends on. It travels with the templates.
type model struct {
	Mode string
	Settings
	Height, Width int
	// In likelihood mode, how many features of natural images fall in each bin.
	Background []float64 `json:",omitempty"`
}

// radius returns how far a filter reaches from its centre.
func (s Settings) radius() int { return int(math.Floor(float64(12*s.Scale) + 0.5)) }

// interior returns how many of an image's rows or columns have a filter response. As in the authors' programs,
// the last place where a filter would fit is left out.
func (s Settings) interior(side int) int { return side - 2*s.radius() - 1 }

// accept refuses images in which no element has room to move, or that have too many places for one.
func (s Settings) accept(images *stages.Images) error {
	if images.Count == 0 {
		return stages.BadSetting("images", "there are no images to learn from")
	}
	if err := region.NeedRectangles("images", images); err != nil {
		return err
	}
	if least := 2*(s.radius()+s.Shift) + 3; min(images.Height, images.Width) < least {
		return stages.BadSetting("images",
			"images of %d×%d are too small: scale %v with shift %d needs at least %d×%d; "+
				"enlarge them with a resize stage, or lower scale or shift",
			images.Height, images.Width, s.Scale, s.Shift, least, least)
	}
	if images.Size() > mostPlaces/s.Orientations {
		return stages.BadSetting("images",
			"images of %d×%d are too large for %d orientations; reduce them with a resize stage", images.Height,
			images.Width, s.Orientations)
	}
	return nil
}

// outwards returns 0, −1, 1, −2, 2, … as far as reach: the order in which moves are tried, so that ties go to the
// smallest.
func outwards(reach int) []int {
	steps := []int{0}
	for step := 1; step <= reach; step++ {
		steps = append(steps, -step, step)
	}
	return steps
}
