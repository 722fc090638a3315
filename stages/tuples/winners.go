package tuples

import (
	"cmp"
	"slices"

	"github.com/xp/xp/stages"
)

// listedTuple is what later stages need of a table of tuples.
type listedTuple struct {
	Round  int    `xp:"round"`
	Rank   int    `xp:"rank"`
	Pixels string `xp:"pixels"`

	empty bool // it has an alignment, and that is no more than chance gives
}

// TakesTuples says that a table for that input must list tuples, so that the runner picks it among a stage's outputs
// and checks it before any work. It returns the kind.
func TakesTuples(input string, kind *stages.Kind) *stages.Kind {
	kind.Field(input).Syntax.Columns = stages.Rows[listedTuple]{}.Table().Names()
	return kind
}

// bestOfEachRound returns the tuple with the lowest rank in each round of the table, by round.
func bestOfEachRound(table *stages.Table) ([]listedTuple, error) {
	rows, err := stages.RowsOf[listedTuple](table)
	if err != nil {
		return nil, err
	}
	if column := slices.Index(table.Names(), "alignment"); column >= 0 {
		for i := range rows {
			alignment, known := stages.Number(table.Cell(i, column))
			rows[i].empty = known && alignment <= 0
		}
	}
	slices.SortStableFunc(rows, func(a, b listedTuple) int {
		return cmp.Or(cmp.Compare(a.Round, b.Round), cmp.Compare(a.Rank, b.Rank))
	})
	return slices.CompactFunc(rows, func(a, b listedTuple) bool { return a.Round == b.Round }), nil
}

// winner is the best tuple of a round.
type winner struct {
	round  int
	pixels []int
	empty  bool // as in listedTuple

	// Once they are counted: every state, the commonest first, and those of them that have a mean.
	histogram, states []*state
}

// winners finds the best tuple of each round among a sample's variables.
func winners(table *stages.Table, sample variables) ([]winner, error) {
	rows, err := bestOfEachRound(table)
	if err != nil {
		return nil, err
	}
	var best []winner
	for _, row := range rows {
		pixels, err := sample.parse(row.Pixels)
		if err != nil {
			return nil, err
		}
		best = append(best, winner{round: row.Round, pixels: pixels, empty: row.empty})
	}
	return best, nil
}
