package stages

import "slices"

// gatherTables stacks the points' tables, with the swept parameters as the first columns. It shares the tables' cells,
// and holds each point's parameters once.
func gatherTables(points []AtPoint) (Value, error) {
	names, positions := gatheredNames(points)
	empty := singleCell(nil)

	gathered := &Table{ownRuns: gatheredOwnRuns(points)}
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
			b.origins = table.gatheredOrigins(own, p, point.Run, gathered.ownRuns)
			gathered.blocks = append(gathered.blocks, b)
			gathered.length += b.length
		}
	}
	for c, name := range names {
		gathered.Columns = append(gathered.Columns, newColumn(name, kinds[c]))
	}
	for list := range 1 + len(gathered.ownRuns) {
		gathered.hasRuns = gathered.hasRuns || gathered.repeatsRun(list)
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

// gatheredOwnRuns returns the columns that have runs of their own at some point.
func gatheredOwnRuns(points []AtPoint) (names []string) {
	for _, point := range points {
		for _, name := range point.Value.(*Table).ownRuns {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func singleCell(cell any) *Cells {
	cells := new(Cells)
	cells.AppendParameter(cell)
	cells.finish()
	return cells
}
