package driver

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

var (
	clockTime = LazyRegexp(`^(?:(\d+)-)?(\d+):(\d\d):(\d\d)$`)
	withDays  = LazyRegexp(`^(\d{1,5})d(.*)$`)
)

// ParseTime reads a length of time: 90s, 1h30m, 2d, or 1-12:00:00 as Slurm writes it.
func ParseTime(text string) (time.Duration, error) {
	// Both notations become 1d12h0m0s, of which package time reads all but the days.
	rest := clockTime().ReplaceAllString(strings.ReplaceAll(text, " ", ""), "0${1}d${2}h${3}m${4}s")
	days := 0
	if parts := withDays().FindStringSubmatch(rest); parts != nil {
		days, _ = strconv.Atoi(parts[1])
		rest = "0s" + parts[2]
	}
	length, err := time.ParseDuration(rest)
	length += time.Duration(days) * 24 * time.Hour
	if err != nil || length < 0 {
		return 0, fmt.Errorf("%q is not a length of time such as 90s, 1h30m, 2d or 12:00:00", text)
	}
	return length, nil
}
