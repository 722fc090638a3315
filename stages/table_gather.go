package stages

import "slices"

// gatherTables stacks the points' tables, with the swept parameters as the first columns. It shares the tables' cells,
// and holds each point's parameters once.
func gatherTables(points []AtPoint) (Value, error) {
	names, positions := gatheredNames(points)
	empty := singleCell(nil)
	runs, stride, hasRuns := gatheredRuns(points)

	gathered := new(Table)
	kinds := make([]CellKind, len(names))
	for p, point := range points {
		table := point.Value.(*Table)
		if table.length == 0 {
			continue
		}
		common := slices.Repeat([]*Cells{empty}, len(names))
		for c, param := range point.Params {
			common[c] = singleCell(param.Value)
		}
		for _, own := range table.blocks {
			b := block{start: gathered.length, length: own.length, columns: slices.Clone(common)}
			for c, column := range table.Columns {
				b.columns[positions[column.Name]] = own.columns[c]
			}
			for c, cells := range b.columns {
				kinds[c] = widerKind(kinds[c], cells.kind)
			}
			if hasRuns {
				b.origins = own.origins.within(int64(p), runs[p], stride)
			}
			gathered.blocks = append(gathered.blocks, b)
			gathered.length += b.length
		}
	}
	for c, name := range names {
		gathered.Columns = append(gathered.Columns, newColumn(name, kinds[c]))
	}
	return gathered.WithParameters(len(points[0].Params)), nil
}

// gatheredNames returns the names of all columns, and the positions of those that the points' tables have.
// Where a table has a column of a parameter's name, the parameter's is called param_NAME.
func gatheredNames(points []AtPoint) (names []string, positions map[string]int) {
	names = points[0].Params.Labels()
	parameters := len(names)
	positions = map[string]int{}
	for _, point := range points {
		for _, column := range point.Value.(*Table).Columns {
			if _, known := positions[column.Name]; !known {
				positions[column.Name] = len(names)
				names = append(names, column.Name)
			}
		}
	}
	for c, name := range names[:parameters] {
		names[c] = ""
		for slices.Contains(names, name) {
			name = "param_" + name
		}
		names[c] = name
	}
	return names, positions
}

// gatheredRuns numbers the points' runs, and returns a number above all the origins within their tables.
func gatheredRuns(points []AtPoint) (runs []int64, stride int64, hasRuns bool) {
	given := make([]int, len(points))
	var highest int64
	for p, point := range points {
		given[p] = point.Run
		table := point.Value.(*Table)
		if !table.HasRuns() {
			continue
		}
		hasRuns = true
		for _, b := range table.blocks {
			highest = max(highest, slices.Max(b.origins.points), slices.Max(b.origins.runs))
		}
	}
	runs, repeats := firstOfEach(given)
	return runs, highest + 1, hasRuns || repeats
}

func singleCell(cell any) *Cells {
	cells := new(Cells)
	cells.Append(cell)
	cells.finish()
	return cells
}
