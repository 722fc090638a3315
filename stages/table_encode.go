package stages

import (
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/xp/xp/stages/internal/pack"
)

// An encoded table is a pack for the whole and then a pack for each column. The blocks are the columns' own memory,
// so decoding copies nothing. Appending the same cells always gives the same memory, and so the same bytes.

type tableHeader struct {
	Columns []Column
	Rows    int
	OwnRuns []string `json:",omitempty"`
}

type cellsHeader struct {
	Tag  cellTag
	Kind CellKind
}

const (
	tableBlocks = 2 // the origins' points, and their lists of runs end to end
	cellsBlocks = 6 // the header, words, tags, spelled rows, spellings and pool
)

func (t *Table) Encode(w io.Writer) error {
	if t.err != nil {
		return t.err
	}
	same := func(i int) int { return i }
	origins := t.copyOrigins(t.length, same)
	header := tableHeader{Columns: append([]Column{}, t.Columns...), Rows: t.length}
	if t.hasRuns {
		header.OwnRuns = t.ownRuns
	}
	if err := pack.Write(w, header, pack.Raw(origins.points), pack.Raw(slices.Concat(origins.runs...))); err != nil {
		return err
	}
	for c := range t.Columns {
		var cells *Cells
		if len(t.blocks) == 1 && t.blocks[0].columns[c].Len() == t.length {
			cells = t.blocks[0].columns[c]
		} else {
			cells = t.Reader(c).copyRows(t.length, same)
		}
		err := pack.Write(w, cellsHeader{Tag: cells.tag, Kind: cells.kind},
			pack.Raw(cells.words), pack.Raw(cells.tags),
			pack.Raw(cells.spelledRows), pack.Raw(cells.spellings), cells.pool)
		if err != nil {
			return err
		}
	}
	return nil
}

func decodeTable(data []byte) (Value, error) {
	var header tableHeader
	if _, err := pack.Read(data, &header, 0); err != nil {
		return nil, err
	}
	blocks, err := pack.Read(data, new(struct{}), tableBlocks+cellsBlocks*len(header.Columns))
	if err != nil {
		return nil, err
	}
	rows := block{length: header.Rows}
	points := pack.FromRaw[int64](blocks[0])
	hasRuns := len(points) > 0
	if hasRuns {
		runs := slices.Chunk(pack.FromRaw[int64](blocks[1]), len(points))
		rows.origins = origins{points: points, runs: slices.Collect(runs)}
	}
	for c := range header.Columns {
		cells, err := decodeCells(blocks[tableBlocks+cellsBlocks*c:])
		if err != nil {
			return nil, err
		}
		if cells.Len() != header.Rows {
			return nil, errors.New("an encoded table has columns of different lengths")
		}
		rows.columns = append(rows.columns, cells)
	}
	table := &Table{Columns: header.Columns, blocks: []block{rows}, length: header.Rows}
	table.hasRuns = hasRuns
	table.ownRuns = header.OwnRuns
	return table, nil
}

func decodeCells(blocks [][]byte) (*Cells, error) {
	var header cellsHeader
	if err := json.Unmarshal(blocks[0], &header); err != nil {
		return nil, err
	}
	cells := &Cells{
		tag:         header.Tag,
		kind:        header.Kind,
		words:       pack.FromRaw[uint64](blocks[1]),
		spelledRows: pack.FromRaw[int64](blocks[3]),
		spellings:   pack.FromRaw[uint64](blocks[4]),
		pool:        blocks[5],
	}
	if len(blocks[2]) > 0 {
		cells.tags = pack.FromRaw[cellTag](blocks[2])
	}
	return cells, nil
}
