package kernel

import (
	"encoding/binary"
	"math/bits"
)

//go:generate go run -C asm ./tally -out ../tally_amd64.s -stubs ../tally_stubs_amd64.go -pkg kernel

// Tally holds a count for each of the 64 flags of a word.
type Tally [64]uint8

// FlagBit returns the bit of a word that holds flag j. The order is the one in which vectors spread bits over bytes.
// It is its own inverse.
func FlagBit(j int) int { return j%8*8 + j/8 }

// Run is a stretch of a list.
type Run struct{ Start, Len uint32 }

// LongestRun is the most that a [Tally] can count.
const LongestRun = 255

// CountFlags counts the flags of the rows that each run picks from order. A row is width words, and a flag is set in
// one of them at most. Each run fills width + 1 tallies: one for each word, and a last for the rows that have the flag
// in none.
//
//	for r, run := range runs {
//		for j := range 64 {
//			none := run.Len
//			for k := range width {
//				count := 0
//				for _, row := range order[run.Start:][:run.Len] {
//					count += words[row*width+k] >> FlagBit(j) & 1
//				}
//				dst[r*(width+1)+k][j] = count
//				none -= count
//			}
//			dst[r*(width+1)+width][j] = none
//		}
//	}
//
// Runs are at most [LongestRun] long. Neither they nor the rows are checked against the lengths of order and words.
func CountFlags(dst []Tally, words []uint64, width int, order []uint32, runs []Run) {
	if len(runs) > 0 {
		countFlags(dst[:len(runs)*(width+1)], words, width, order, runs)
	}
}

// WideRow returns how many words apart [CountWideFlags] takes its rows: a power of two, so that a shift finds a row.
func WideRow(width int) int { return 2 << bits.Len(uint(width-1)) }

// CountWideFlags is [CountFlags] for 128 flags at once, in about half the time. A row is width pairs of words.
// The first words of the pairs are counted into dst[0], and the second ones into dst[1].
func CountWideFlags(dst [2][]Tally, words []uint64, width int, order []uint32, runs []Run) {
	if len(runs) > 0 {
		count := len(runs) * (width + 1)
		countWideFlags(dst[0][:count], dst[1][:count], words, width, order, runs)
	}
}

func countFlagsPortable(dst []Tally, words []uint64, width int, order []uint32, runs []Run) {
	countSpacedFlags(dst, words, width, 1, width, order, runs)
}

func countWideFlagsPortable(first, second []Tally, words []uint64, width int, order []uint32, runs []Run) {
	countSpacedFlags(first, words, width, 2, WideRow(width), order, runs)
	countSpacedFlags(second, words[1:], width, 2, WideRow(width), order, runs)
}

// countSpacedFlags takes words that lie wordStep apart, in rows that lie rowStep apart.
func countSpacedFlags(dst []Tally, words []uint64, width, wordStep, rowStep int, order []uint32, runs []Run) {
	const bytes, nibbles = 0x0101010101010101, 0x1111111111111111
	for r, run := range runs {
		tallies := dst[r*(width+1):]
		var all [8]uint64
		for k := range width {
			var counts [8]uint64
			own := words[k*wordStep:]
			for rows := order[run.Start:][:run.Len]; len(rows) > 0; rows = rows[min(len(rows), 15):] {
				var n0, n1, n2, n3 uint64
				for _, row := range rows[:min(len(rows), 15)] {
					word := own[int(row)*rowStep]
					n0, n1, n2, n3 = n0+word&nibbles, n1+word>>1&nibbles, n2+word>>2&nibbles, n3+word>>3&nibbles
				}
				for l, n := range [4]uint64{n0, n1, n2, n3} {
					counts[l] += n & (15 * bytes)
					counts[l+4] += n >> 4 & (15 * bytes)
				}
			}
			for l := range counts {
				binary.LittleEndian.PutUint64(tallies[k][8*l:], counts[l])
				all[l] += counts[l]
			}
		}
		for l := range all {
			binary.LittleEndian.PutUint64(tallies[width][8*l:], uint64(run.Len)*bytes-all[l])
		}
	}
}

// AddTallies adds every step-th tally to counts. There are from 1 to 257 of those.
//
//	for i := 0; i < len(tallies); i += step {
//		for j, count := range tallies[i] {
//			counts[j] += count
//		}
//	}
func AddTallies(counts *[64]uint32, tallies []Tally, step int) { addTallies(counts, tallies, step) }

// addTalliesPortable sums four counts to a word.
func addTalliesPortable(counts *[64]uint32, tallies []Tally, step int) {
	const lowBytes = 0x00ff00ff00ff00ff
	for j := 0; j < len(counts); j += 8 {
		var even, odd uint64
		for i := 0; i < len(tallies); i += step {
			eight := binary.LittleEndian.Uint64(tallies[i][j:])
			even += eight & lowBytes
			odd += eight >> 8 & lowBytes
		}
		for k := j; k < j+8; k += 2 {
			counts[k] += uint32(uint16(even))
			counts[k+1] += uint32(uint16(odd))
			even, odd = even>>16, odd>>16
		}
	}
}

// Lookup gives a value to each count that a [Tally] can hold.
type Lookup [LongestRun + 1]int64

// AddLookups adds the value of each count to its flag's sum, for the first flags flags and perhaps some more.
//
//	for _, tally := range tallies {
//		for j := range flags {
//			sums[j] += table[tally[j]]
//		}
//	}
//
// It has no vector form, since gathering is no quicker than loading.
func AddLookups(sums *[64]int64, tallies []Tally, table *Lookup, flags int) {
	_ = table[0]
	for j := 0; j < flags && j <= 60; j += 4 {
		var s0, s1, s2, s3 int64
		for i := range tallies {
			c := &tallies[i]
			s0, s1, s2, s3 = s0+table[c[j]], s1+table[c[j+1]], s2+table[c[j+2]], s3+table[c[j+3]]
		}
		sums[j], sums[j+1], sums[j+2], sums[j+3] = sums[j]+s0, sums[j+1]+s1, sums[j+2]+s2, sums[j+3]+s3
	}
}

// SmallCount is the highest count that [AddLogFactorials] takes: a vector shuffle looks up 16 values.
const SmallCount = 15

// AddLogFactorials is [AddLookups] for counts up to [SmallCount] and a table of ln c! in fixed point, in which the
// logarithm of a product is exactly the sum of its factors'. Vectors then need only add up the exponents of six primes.
func AddLogFactorials(sums *[64]int64, tallies []Tally, table *Lookup, flags int) {
	addLogFactorials(sums, tallies, table, flags)
}
