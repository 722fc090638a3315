package driver

import "testing"

func TestParseTime(t *testing.T) {
	for text, want := range map[string]string{
		"90s":        "1m30s",
		"1h 30m":     "1h30m0s",
		"2d":         "48h0m0s",
		"1-12:00:00": "36h0m0s",
		"00:05:00":   "5m0s",
	} {
		if got, err := ParseTime(text); err != nil || got.String() != want {
			t.Errorf("%s is %v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "5", "-1s", "soon"} {
		if got, err := ParseTime(text); err == nil {
			t.Errorf("%q is taken as %v", text, got)
		}
	}
}
