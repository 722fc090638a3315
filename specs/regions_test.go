package specs_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/xp/xp/runner"
)

// The files in testdata/regions hold every value that "Properties of the sample regions" (greenlake.co.uk) prints.
func TestRegionsGiveThePublishedTables(t *testing.T) {
	published := result{&runner.Outcome{Results: runner.Results{Folder: "testdata/regions"}}, t}
	tuples, states := published.table("tuples.csv"), published.table("states.csv")
	if len(tuples) != 131 || len(states) != 7 {
		t.Fatalf("there are %d published tuples and %d lists of states, want 131 and 7", len(tuples), len(states))
	}
	runs := map[string]result{}
	for _, spec := range []string{"square", "centred", "rows", "columns"} {
		runs[spec] = run(t, "regions/"+spec+".yaml")
	}
	round := func(want map[string]string, file string) []map[string]string {
		return slices.DeleteFunc(runs[want["spec"]].table(file),
			func(row map[string]string) bool { return row["round"] != want["round"] })
	}

	for _, want := range tuples {
		rows := round(want, want["stage"]+"/tuples.csv")
		i := slices.IndexFunc(rows, func(row map[string]string) bool { return row["rank"] == want["rank"] })
		if i < 0 {
			t.Fatalf("there is no row like %v", want)
		}
		if got := rows[i]; got["pixels"] != want["pixels"] || math.Abs(alignment(t, got)-alignment(t, want)) > 1e-5 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	for _, want := range states {
		var counts []string
		for _, row := range round(want, "states/states.csv") {
			counts = append(counts, row["count"])
		}
		if got := strings.Join(counts, " "); got != want["counts"] {
			t.Errorf("got the counts %s, want %v", got, want)
		}
	}
	if got := runs["centred"].number("centred_count"); got != 17408 {
		t.Errorf("%v regions are centred on ink, want 17408", got)
	}
}

func alignment(t *testing.T, row map[string]string) float64 {
	value, err := strconv.ParseFloat(row["alignment"], 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestRegionsMeetTheirExpectationsWithOtherParameters(t *testing.T) {
	for spec, overrides := range map[string][]string{
		"square":  {"size=4", "levels=3", "beam=2", "keep=1", "shuffle_seed=2", "rounds=1", "every=50", "max_volume=8"},
		"centred": {"size=4", "take=100", "rounds=1"},
		"rows":    {"width=5", "rounds=1"},
		"columns": {"region_seed=1", "rounds=2"},
	} {
		for _, override := range overrides {
			t.Run(spec+"/"+override, func(t *testing.T) { run(t, "regions/"+spec+".yaml", override) })
		}
	}
}

func TestRegionsSweepVariesTheSample(t *testing.T) {
	spread := run(t, "regions/sweep.yaml", "size=4").table("summary/spread/table.csv")
	if len(spread) != 3 {
		t.Fatalf("got %v, want a row for each of three numbers of levels", spread)
	}
	for _, row := range spread {
		if row["n"] != "5" || row["best_min"] == row["best_max"] {
			t.Errorf("got %v, want five different samples", row)
		}
	}
}
