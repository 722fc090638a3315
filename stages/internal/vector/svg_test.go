package vector

import (
	"encoding/xml"
	"slices"
	"testing"

	"gonum.org/v1/plot/vg"
)

func TestSVGTextKeepsItsWidthInAnyFont(t *testing.T) {
	type line struct {
		Text  string `xml:",chardata"`
		Width string `xml:"textLength,attr"`
	}
	// In Liberation Sans a digit is 1139/2048 of the size wide.
	want := []line{{"00", "11.12"}, {"漢字", ""}, {"<text 漢", ""}, {"0000", "22.25"}}
	file, err := SVG(vg.Point{X: 100, Y: 100}, func(c vg.Canvas) {
		for _, each := range want {
			c.FillString(Fonts().Lookup(Sans, 10), vg.Point{}, each.Text)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	var got struct {
		Lines []line `xml:"g>text"`
	}
	if err := xml.Unmarshal(file, &got); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got.Lines, want) {
		t.Errorf("got %q, want %q", got.Lines, want)
	}
}
