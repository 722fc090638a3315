package report

import (
	"reflect"

	"github.com/xp/xp/runner/internal/results"
)

// varyingSettings finds the stages' settings that differ between points, for a comparison to show.
type varyingSettings struct {
	first  map[settingKey]any
	varies map[settingKey]bool
}

type settingKey struct{ stage, setting string }

// maxSettingsPoints is how many points have their settings in the report.
const maxSettingsPoints = 2000

func (v *varyingSettings) add(point *results.Point) {
	if v.first == nil {
		v.first = map[settingKey]any{}
		v.varies = map[settingKey]bool{}
	}
	if point.Index >= maxSettingsPoints {
		return
	}
	for _, step := range point.Steps {
		if step.Computation == nil {
			continue
		}
		for _, setting := range step.Computation.Settings {
			key := settingKey{step.Stage, setting.Label}
			earlier, seen := v.first[key]
			if !seen {
				v.first[key] = setting.Value
			} else if !reflect.DeepEqual(earlier, setting.Value) {
				v.varies[key] = true
			}
		}
	}
}

// at returns the name and the value of each such setting at a point.
func (v *varyingSettings) at(point *results.Point) [][2]string {
	var pairs [][2]string
	for _, step := range point.Steps {
		if step.Computation == nil {
			continue
		}
		for _, setting := range step.Computation.Settings {
			if v.varies[settingKey{step.Stage, setting.Label}] {
				text := shortened(showAlone(setting.Value).Text, maxCellText)
				pairs = append(pairs, [2]string{step.Stage + "." + setting.Label, text})
			}
		}
	}
	return pairs
}
