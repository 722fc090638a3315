package report

import (
	"encoding/json"
	"strconv"
)

// chart is what chart.js draws.
type chart struct {
	X      axis     `json:"x"`
	Y      axis     `json:"y"`
	Series []series `json:"series"`
}

type axis struct {
	Title string  `json:"title"`
	Log   bool    `json:"log,omitempty"`
	Whole bool    `json:"whole,omitempty"` // it counts, so its ticks are integers
	Span  numbers `json:"span,omitempty"`  // what it must reach, besides the data

	// Without Ticks the script chooses them.
	Ticks  numbers  `json:"ticks,omitempty"`
	Labels []string `json:"labels,omitempty"`
	Named  bool     `json:"named,omitempty"` // the labels are names, so none may be left out
}

type series struct {
	Mark mark    `json:"mark"`
	X    numbers `json:"x"`
	Y    numbers `json:"y"`
	Top  numbers `json:"top,omitempty"` // of ranges
}

// mark is how a series is drawn.
type mark string

const (
	lineMark   mark = "line"
	meansMark  mark = "means" // large dots
	dotsMark   mark = "dots"  // faint ones
	rangesMark mark = "ranges"
)

// numbers has null in JSON for what is not finite, which a chart marks with a cross.
type numbers []float64

func (ns numbers) MarshalJSON() ([]byte, error) {
	const digits = 10 // enough for a time in seconds
	text := []byte{'['}
	for i, x := range ns {
		if i > 0 {
			text = append(text, ',')
		}
		if isFinite(x) {
			text = strconv.AppendFloat(text, x, 'g', digits, 64)
		} else {
			text = append(text, "null"...)
		}
	}
	return append(text, ']'), nil
}

func (s *series) add(x, y float64) {
	s.X = append(s.X, x)
	s.Y = append(s.Y, y)
}

// asJSON is for data that holds only text, integers and numbers, and so cannot fail.
func asJSON(data any) string {
	text, _ := json.Marshal(data)
	return string(text)
}
