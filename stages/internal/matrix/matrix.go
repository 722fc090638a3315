// Package matrix multiplies and factors large matrices of float32 or float64, near the processor's peak.
// The order of every sum depends on the shapes alone, so results are the same bits for any number of threads and on any
// kernel path.
//
// Ridge regression, for example, is
//
//	m := matrix.NewMultiplier[float64](w)
//	m.Gram(ctx, matrix.Add, gram, x)                // for each batch of rows, x and y
//	m.Multiply(ctx, matrix.Add, weights, x.T(), y)
//	m.Cholesky(ctx, gram)                           // with the penalty added to the diagonal
//	m.Solve(ctx, gram, weights)
package matrix

import "github.com/xp/xp/stages/internal/kernel"

// Matrix is a view of numbers: copies of it share them. Entry (i, j) is Data[i*RowStep+j*ColumnStep].
type Matrix[T kernel.Float] struct {
	Data                []T
	Rows, Columns       int
	RowStep, ColumnStep int
}

// New returns a matrix of zeros.
func New[T kernel.Float](rows, columns int) Matrix[T] {
	return Of(make([]T, rows*columns), rows, columns)
}

// Of views the start of data as a matrix, row by row.
func Of[T kernel.Float](data []T, rows, columns int) Matrix[T] {
	return Matrix[T]{data[:rows*columns], rows, columns, columns, 1}
}

// At returns entry (i, j).
func (m Matrix[T]) At(i, j int) T { return m.Data[i*m.RowStep+j*m.ColumnStep] }

// Set changes entry (i, j).
func (m Matrix[T]) Set(i, j int, value T) { m.Data[i*m.RowStep+j*m.ColumnStep] = value }

// Row returns row i of a matrix that is not transposed.
func (m Matrix[T]) Row(i int) []T {
	if m.ColumnStep != 1 {
		panic("matrix: the rows of a transposed view are not slices")
	}
	return m.Data[i*m.RowStep:][:m.Columns]
}

// T returns a view of the transpose.
func (m Matrix[T]) T() Matrix[T] {
	return Matrix[T]{m.Data, m.Columns, m.Rows, m.ColumnStep, m.RowStep}
}

// Part returns a view of at most rows × columns entries, from (i, j).
func (m Matrix[T]) Part(i, j, rows, columns int) Matrix[T] {
	m.Data = m.Data[min(len(m.Data), i*m.RowStep+j*m.ColumnStep):]
	m.Rows, m.Columns = min(rows, m.Rows-i), min(columns, m.Columns-j)
	return m
}

// Pack copies m into dst in panels of that many columns, each row by row, as a [kernel.Factor] with a Step of width.
// The last panel is filled up with zeros.
func (m Matrix[T]) Pack(dst []T, width int) {
	if whole := m.Columns / width * width; whole < m.Columns {
		clear(dst[whole*m.Rows:][:width*m.Rows])
	}
	if m.ColumnStep != 1 {
		for j := range m.Columns {
			from, to := j*m.ColumnStep, j/width*width*m.Rows+j%width
			for range m.Rows {
				dst[to] = m.Data[from]
				from, to = from+m.RowStep, to+width
			}
		}
		return
	}
	const band = 16 // rows at a time: few enough to stay cached while the panels go by
	for top := 0; top < m.Rows; top += band {
		for j := 0; j < m.Columns; j += width {
			count := min(width, m.Columns-j)
			for i := top; i < min(top+band, m.Rows); i++ {
				to, from := dst[j*m.Rows+i*width:], m.Data[i*m.RowStep+j:]
				if count == kernel.ProductRows { // too short to pay for a call
					row := *(*[kernel.ProductRows]T)(from)
					*(*[kernel.ProductRows]T)(to) = row
				} else {
					copy(to, from[:count])
				}
			}
		}
	}
}
