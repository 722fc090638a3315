package publish

import (
	"cmp"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
)

// printMap writes a map for a reader, as in "C = 10, kernel = rbf". The format is for its floats.
func (f *format) printMap(entries eval.Map) (printed, error) {
	writer := mapWriter{format: f}
	writer.addEntries("", entries)
	return printed{parts: writer.parts}, writer.err
}

type mapWriter struct {
	format *format
	parts  []printed
	err    error
}

// addEntries gives the keys of a map within a map dotted names, as a sweep does.
func (w *mapWriter) addEntries(prefix string, entries eval.Map) {
	for key, value := range entries.All() {
		if inner, isMap := value.(eval.Map); isMap {
			w.addEntries(prefix+key+".", inner)
			continue
		}
		if len(w.parts) > 0 {
			w.addText(", ")
		}
		w.addText(prefix + key + " = ")
		w.addValue(value)
	}
}

func (w *mapWriter) addText(text string) { w.parts = append(w.parts, printed{value: text}) }

func (w *mapWriter) addValue(value any) {
	switch value.(type) {
	case nil:
		w.addText("null")
	case float64:
		number, err := w.format.printParameter(value, false)
		w.parts = append(w.parts, number)
		w.err = cmp.Or(w.err, err)
	case int:
		w.parts = append(w.parts, printed{value: stages.FormatCell(value), numeric: true})
	default:
		w.addText(stages.FormatCell(value))
	}
}
