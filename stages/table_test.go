package stages

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func encodedTable(t rapid.TB, table *Table) []byte {
	var data bytes.Buffer
	if err := table.Encode(&data); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func throughTheCache(t rapid.TB, table *Table) *Table {
	value, err := decodeTable(encodedTable(t, table))
	if err != nil {
		t.Fatal(err)
	}
	return value.(*Table)
}

func gatherForTest(t rapid.TB, runs []int, tables ...*Table) *Table {
	points := make([]AtPoint, len(tables))
	for p, table := range tables {
		points[p] = AtPoint{Params: Labelled[any]{{Label: "seed", Value: p}}, Run: runs[p], Value: table}
	}
	value, err := gatherTables(points)
	if err != nil {
		t.Fatal(err)
	}
	return value.(*Table)
}

func TestGatheredTablesHoldWhatTheirRowsDo(t *testing.T) {
	cell := rapid.SampledFrom([]any{nil, 0, math.MinInt64, 1.5, math.Inf(1), "", "a", "bé", true, false})
	someRows := rapid.SliceOfN(rapid.SliceOfN(cell, 2, 2), 0, 4)
	rapid.Check(t, func(t *rapid.T) {
		var tables []*Table
		stacked := [][]any{}
		for seed := range 3 {
			rows := someRows.Draw(t, "rows")
			tables = append(tables, throughTheCache(t, NewTable([]string{"a", "b"}, rows)))
			for _, row := range rows {
				stacked = append(stacked, []any{seed, row[0], row[1]})
			}
		}
		got := gatherForTest(t, []int{0, 1, 2}, tables...)
		if !reflect.DeepEqual(got.AllRows(), stacked) {
			t.Fatalf("got %v, want %v", got.AllRows(), stacked)
		}
		want := NewTable([]string{"seed", "a", "b"}, stacked).WithParameters(1)
		if !bytes.Equal(encodedTable(t, got), encodedTable(t, want)) {
			t.Fatal("equal tables are encoded differently")
		}
	})
}

func TestACellKeepsItsSpelling(t *testing.T) {
	cells := new(Cells)
	spellings := []string{"1.10", "1e5", "NA", "2.5", "True"}
	for i, cell := range []any{1.1, 1e5, nil, 2.5, true} {
		cells.Append(cell)
		cells.Spell(spellings[i])
	}
	table := throughTheCache(t, TableOf([]string{"x"}, []*Cells{cells}))
	table = gatherForTest(t, []int{0, 1}, table, table).PickRows([]int{9, 3, 2, 6, 0})
	var got strings.Builder
	if err := throughTheCache(t, table).WriteCSV(&got); err != nil {
		t.Fatal(err)
	}
	if want := "seed,x\n1,True\n0,2.5\n0,NA\n1,1e5\n0,1.10\n"; got.String() != want {
		t.Errorf("got %q, want %q", got.String(), want)
	}
	if table.Cell(4, 1) != 1.1 || table.Cell(2, 1) != nil {
		t.Errorf("the spellings changed the values: %v", table.AllRows())
	}
}

func TestGatheringHoldsAParameterOnceForEachPoint(t *testing.T) {
	table := TableOf([]string{"x"}, []*Cells{CellsOf(make([]float64, 100_000))})
	if size := gatherForTest(t, []int{0, 0}, table, table).MemorySize(); size > 2*810_000 {
		t.Errorf("two columns of 800 kB take %d bytes", size)
	}
}

func TestRowsAreOneRunOnlyIfTheyAreSoInEverySweep(t *testing.T) {
	inner := NewTable([]string{"x"}, [][]any{{1}, {1}, {2}}).WithRuns([]int{7, 7, 9})
	table := gatherForTest(t, []int{0, 1, 0}, inner, inner, inner).PickRows([]int{0, 1, 2, 3, 4, 6, 8})
	table = throughTheCache(t, table)
	points := map[int64]bool{}
	var runs []int
	for row := range table.Len() {
		point, run := table.Origins(WholeRow)(row)
		points[point] = true
		runs = append(runs, int(run))
	}
	var firsts []int
	for _, run := range runs {
		firsts = append(firsts, slices.Index(runs, run))
	}
	if want := []int{0, 0, 2, 3, 3, 0, 2}; !reflect.DeepEqual(firsts, want) || len(points) != table.Len() {
		t.Errorf("got the runs %v at %d points, want %v", firsts, len(points), want)
	}
}

func TestAColumnCanBeAddedToAGatheredTable(t *testing.T) {
	part := NewTable([]string{"x"}, [][]any{{1}, {2}})
	table := gatherForTest(t, []int{0, 1}, part, part)
	got := table.WithColumn("y", CellsOf([]string{"a", "b", "c", "d"})).WithColumn("x", CellsOf([]int{5, 6, 7, 8}))
	if want := [][]any{{0, 5, "a"}, {0, 6, "b"}, {1, 7, "c"}, {1, 8, "d"}}; !reflect.DeepEqual(got.AllRows(), want) {
		t.Errorf("got %v, want %v", got.AllRows(), want)
	}
	if want := []any{1, 2}; !reflect.DeepEqual(table.rowCells(3), want) {
		t.Errorf("the first table changed: %v", table.AllRows())
	}
}
