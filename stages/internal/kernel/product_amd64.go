package kernel

import "unsafe"

func product[T Float](mode Mode, c []T, cRow int, a, b Factor[T], rows, panels, depth int) {
	if active == Portable {
		productPortable(mode, c, cRow, a, b, rows, panels, depth)
		return
	}
	size := int(unsafe.Sizeof(c[0]))
	narrow, wide := product32AVX2, product32AVX512
	if size == 8 {
		narrow, wide = product64AVX2, product64AVX512
	}
	at := func(data []T, i int) *byte { return (*byte)(unsafe.Pointer(&data[i])) }
	paired := 0 // AVX-512 takes panels two at a time, and leaves an odd one to AVX2
	if active == AVX512 {
		paired = panels &^ 1
	}
	for i := 0; i < rows; {
		// Fewer than four rows leave the processor waiting for sums, so the last tiles share their rows.
		height := min(ProductRows, rows-i)
		if left := rows - i; left > ProductRows && left < ProductRows+4 || left == 2*ProductRows+1 {
			height = 4 + left%2
		}
		if paired > 0 {
			wide(int(mode), at(c, i*cRow), cRow*size, at(a.Data, i*a.Next), a.Next*size, a.Step*size,
				at(b.Data, 0), b.Step*size, b.Next*size, 2*b.Next*size, height, paired/2, depth)
		}
		if paired < panels {
			narrow(int(mode), at(c, i*cRow+paired*PanelWidth[T]()), cRow*size, at(a.Data, i*a.Next), a.Next*size, a.Step*size,
				at(b.Data, paired*b.Next), b.Step*size, panelBytes/2, b.Next*size, height, panels-paired, depth)
		}
		i += height
	}
}
