package slurm

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xp/xp/stages/driver"
)

// siteLimits is what a cluster allows, which decides how work is packed.
type siteLimits struct {
	maxArray int           // the most tasks in one array
	maxTime  time.Duration // of a task in the chosen partition; 0 if there is no limit
}

// readLimits asks for the limits. partitions is what sbatch gets: a list with commas, or "" for the default.
func (c client) readLimits(ctx context.Context, partitions string) (siteLimits, error) {
	config, err := c.call(ctx, "scontrol", "show", "config")
	if err != nil {
		return siteLimits{}, err
	}
	described, err := c.call(ctx, "scontrol", "--all", "--oneliner", "show", "partition")
	if err != nil {
		return siteLimits{}, err
	}
	return siteLimits{maxArray: parseMaxArray(config), maxTime: parseMaxTime(described, partitions)}, nil
}

var errNoArrays = errors.New("this cluster does not allow job arrays (its MaxArraySize is 0)")

var arrayLimits = driver.LazyRegexp(`(?m)(?:^MaxArraySize\s*=\s*|max_array_tasks=)(\d+)`)

func parseMaxArray(config string) int {
	most := 1_000_000
	for _, match := range arrayLimits().FindAllStringSubmatch(config, -1) {
		if limit, err := strconv.Atoi(match[1]); err == nil {
			most = min(most, limit)
		}
	}
	return most
}

// parseMaxTime returns the shortest limit of the chosen partitions, so that a task can start in any of them.
func parseMaxTime(described, chosen string) (shortest time.Duration) {
	for line := range strings.Lines(described) {
		settings := map[string]string{}
		for _, word := range strings.Fields(line) {
			name, value, _ := strings.Cut(word, "=")
			settings[name] = value
		}
		isChosen := settings["Default"] == "YES"
		if chosen != "" {
			isChosen = slices.Contains(strings.Split(chosen, ","), settings["PartitionName"])
		}
		limit, err := driver.ParseTime(settings["MaxTime"]) // UNLIMITED is no time
		if isChosen && err == nil && (shortest == 0 || limit < shortest) {
			shortest = limit
		}
	}
	return shortest
}
