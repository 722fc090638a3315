package figures

import (
	"cmp"
	"fmt"

	"github.com/xp/xp/stages"
)

// tally counts what a plot shows and cannot show, for its remark and its notes.
type tally struct {
	shown        int
	fewest, most int // of the rows behind one mean or box

	nans        int // values
	notFinite   int // places that get a cross
	notPositive int // on a log scale
	noX         int // values whose x is NaN or infinite
}

func (t *tally) addSample(n int) {
	t.fewest = min(cmp.Or(t.fewest, n), n)
	t.most = max(t.most, n)
}

var bandRemarks = map[string]string{
	"sd":    "mean ± sd",
	"ci95":  "mean and 95% CI",
	"range": "mean and range",
	"none":  "mean",
}

// remark says what the marks stand for, if any stands for several rows, and what the sign for no value is.
func (t *tally) remark(marks, noValue string) string {
	var remark string
	switch {
	case t.most < 2:
	case t.fewest == t.most:
		remark = fmt.Sprintf("%s, n = %d", marks, t.most)
	default:
		remark = fmt.Sprintf("%s, n = %d to %d", marks, t.fewest, t.most)
	}
	if t.notFinite == 0 {
		return remark
	}
	if remark != "" {
		remark += "; "
	}
	return remark + noValue + " NaN or infinite"
}

func (t *tally) report(w *stages.Work, skipNaN bool) {
	if skipNaN && t.nans > 0 {
		w.Note("left out the NaN values: %d", t.nans)
	}
	if t.notFinite > 0 {
		hint := ""
		if !skipNaN && t.nans > 0 {
			hint = "; skip_nan: true leaves NaN out"
		}
		w.Note("marked the places whose value is NaN or infinite: %d%s", t.notFinite, hint)
	}
	if t.noX > 0 {
		w.Note("left out the values whose x is NaN or infinite: %d", t.noX)
	}
	if t.notPositive > 0 {
		w.Note("left out the values that a log scale cannot show, as they are not above 0: %d", t.notPositive)
	}
	if t.shown == 0 {
		w.Note("the table has no values to plot")
	}
}
