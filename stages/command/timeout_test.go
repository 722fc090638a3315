package command

import (
	"testing"
	"time"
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
