package command

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/xp/xp/stages/driver"
)

func TestTimeoutIsWrittenLikeAnyOtherTime(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"1.5": 1500 * time.Millisecond, "2h 30m": 150 * time.Minute, "2d": 48 * time.Hour, "1-12:00:00": 36 * time.Hour,
	} {
		if got, valid := parseTime(text); got != want || !valid {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

// slowObserver takes longer to prepare than the timeout allows.
type slowObserver struct{ driver.Observer }

func (slowObserver) Watch(bool) bool {
	time.Sleep(time.Hour)
	return false
}

func TestTheTimeoutBeginsWhenTheProgramDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, observer, stop := withTimeout(t.Context(), time.Minute, slowObserver{})
		defer stop()
		observer.Watch(false)
		start := time.Now()
		<-ctx.Done()
		if took := time.Since(start); took != time.Minute {
			t.Errorf("the program had %v", took)
		}
	})
}
