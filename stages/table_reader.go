package stages

// ColumnReader reads one column of a table. It is quickest where the rows ascend. Each goroutine needs its own.
type ColumnReader struct {
	table  *Table
	column int

	// The block that was read last.
	block      int
	start, end int
	cells      *Cells
}

// Reader returns a reader of a column.
func (t *Table) Reader(column int) *ColumnReader { return &ColumnReader{table: t, column: column} }

// seek returns where row is in r.cells, which it may change.
func (r *ColumnReader) seek(row int) int {
	if row < r.start || row >= r.end {
		r.enterBlock(row)
	}
	return min(row-r.start, r.cells.Len()-1)
}

func (r *ColumnReader) enterBlock(row int) {
	// The rows of a group, such as one epoch at every point, tend to lie in one block after another.
	blocks := r.table.blocks
	r.block++
	if r.block >= len(blocks) || row < blocks[r.block].start || !blocks[r.block].endsAfter(row) {
		r.block = r.table.blockIndex(row)
	}
	b := &blocks[r.block]
	r.start = b.start
	r.end = b.start + b.length
	r.cells = b.columns[r.column]
}

// Cell returns a row's cell.
func (r *ColumnReader) Cell(row int) any {
	i := r.seek(row)
	return r.cells.cell(i)
}

// Number returns a row's cell if it is an int or a float64.
func (r *ColumnReader) Number(row int) (float64, bool) {
	i := r.seek(row)
	return r.cells.number(i)
}

// Int returns a row's cell if it is an int.
func (r *ColumnReader) Int(row int) (int, bool) {
	i := r.seek(row)
	if r.cells.tagAt(i) != intTag {
		return 0, false
	}
	return int(r.cells.words[i]), true
}

// Same is a quick test for repeats: if it is true, two rows have the same cell. Otherwise they still may.
func (r *ColumnReader) Same(a, b int) bool {
	i := r.seek(a)
	if b < r.start || b >= r.end {
		return false
	}
	j := r.seek(b)
	return r.cells.words[i] == r.cells.words[j] && r.cells.tagAt(i) == r.cells.tagAt(j)
}

// Text returns a row's cell as it was spelled, or else as [FormatCell] writes it.
func (r *ColumnReader) Text(row int) string {
	i := r.seek(row)
	if spelling, spelled := r.cells.spelling(i); spelled {
		return spelling
	}
	var buffer [32]byte
	return string(r.cells.appendFormatted(buffer[:0], i))
}

// AppendTo adds a row's cell to dst, with its spelling.
func (r *ColumnReader) AppendTo(dst *Cells, row int) {
	i := r.seek(row)
	dst.appendFrom(r.cells, i)
}
