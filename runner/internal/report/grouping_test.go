package report

import "testing"

func TestDrawnValuesAreDotsOnAnAxisWithItsOwnTicks(t *testing.T) {
	drawn := []float64{4.93585, 0.0205647, 2.06477, 2.97643, 5.02075, 1.71333}
	cases := map[string]struct {
		values      []float64
		settings    int
		joined, log bool
		ticks       int
	}{
		"a search":              {values: drawn, settings: 6, log: true},
		"a grid of such values": {values: drawn, settings: 18, joined: true, ticks: 6},
		"a typed list":          {values: []float64{0.1, 0.2, 0.1 * 3}, settings: 3, joined: true, ticks: 3},
	}
	for name, want := range cases {
		param := newColumn("rate", maxParamLevels)
		for _, value := range want.values {
			param.add(value)
		}
		g := newGrouping(param, want.settings)
		if g.joined != want.joined || g.axis.Log != want.log || len(g.axis.Ticks) != want.ticks {
			t.Errorf("%s: joined is %v, and the axis is %+v", name, g.joined, g.axis)
		}
	}
}
