package compare

import (
	"encoding/csv"
	"os"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// version is a side whose files can be read.
type version struct {
	side
	folder results.Version
	hashes map[string]digest.Hash
}

func newVersion(folder results.Version, m, other *results.Manifest) version {
	v := version{index(m, other), folder, make(map[string]digest.Hash, len(m.Files))}
	for _, file := range m.Files {
		v.hashes[file.Label] = file.Value
	}
	return v
}

func (v version) outputs(point *results.Point, stage string) (outputs results.Pairs[digest.Hash], named map[string]results.Output) {
	named = map[string]results.Output{}
	if run := v.run(point, stage); run != nil {
		for _, output := range run.Outputs {
			outputs.Add(output.Name, output.Hash)
			named[output.Name] = output
		}
	}
	return outputs, named
}

// files returns the hashes of an output's saved files, by their paths from the point's folder.
func (v version) files(point *results.Point, stage, output string) (files results.Pairs[digest.Hash]) {
	for _, file := range point.Step(stage).Files {
		if file.Output == output {
			files.Add(strings.TrimPrefix(file.Path, v.Folder(point)+"/"), v.hashes[file.Path])
		}
	}
	return files
}

func (d *differ) outputs(stage string, before, after *results.Point) (found []OutputDiff) {
	hashesBefore, was := d.before.outputs(before, stage)
	hashesAfter, is := d.after.outputs(after, stage)
	for _, change := range changes(hashesBefore, hashesAfter) {
		name := change.Name
		diff := OutputDiff{Output: stage + "." + name, Type: is[name].Type, Change: "changed"}
		switch {
		case change.Before.Value == nil:
			diff.Change = "added"
		case change.After.Value == nil:
			diff.Change, diff.Type = "removed", was[name].Type
		case is[name].Value.Value != nil:
			diff.Value = &Change{diff.Output, was[name].Value, is[name].Value}
		default:
			d.savedFiles(&diff, before, after, d.before.files(before, stage, name), d.after.files(after, stage, name))
		}
		found = append(found, diff)
	}
	return found
}

func (d *differ) savedFiles(diff *OutputDiff, before, after *results.Point, was, is results.Pairs[digest.Hash]) {
	if len(was) == 0 || len(is) == 0 {
		return
	}
	hashes := map[string]digest.Hash{}
	for _, file := range was {
		hashes[file.Label] = file.Value
	}
	for _, file := range is {
		if hashes[file.Label] != file.Value {
			diff.Files = append(diff.Files, file.Label)
		}
		delete(hashes, file.Label)
	}
	for _, file := range was {
		if _, gone := hashes[file.Label]; gone {
			diff.Files = append(diff.Files, file.Label)
		}
	}
	if diff.Type == stages.TableType.Name {
		diff.Rows = diffTables(d.before.table(before, was[0].Label), d.after.table(after, is[0].Label))
	}
}

// table reads a saved table, or returns nil if that cannot be done.
func (v version) table(point *results.Point, name string) [][]string {
	file, err := os.Open(v.folder.Path(v.Folder(point) + "/" + name))
	if err != nil {
		return nil
	}
	defer file.Close()
	records, _ := csv.NewReader(file).ReadAll()
	return records
}

// TableDiff is the rows that only one of two tables has.
type TableDiff struct {
	Columns      []string `json:"columns"`
	ColumnsWere  []string `json:"columns_were,omitempty"`
	RemovedCount int      `json:"removed_count"`
	AddedCount   int      `json:"added_count"`
	Removed      []Row    `json:"removed"` // the first of them
	Added        []Row    `json:"added"`
}

// Row is a table's row, with its position from 0.
type Row struct {
	Index int      `json:"index"`
	Cells []string `json:"cells"`
}

func diffTables(before, after [][]string) *TableDiff {
	if len(before) == 0 || len(after) == 0 {
		return nil
	}
	diff := &TableDiff{Columns: after[0]}
	if !slices.Equal(before[0], after[0]) {
		diff.ColumnsWere = before[0]
	}
	diff.Removed, diff.RemovedCount = missing(before[1:], after[1:])
	diff.Added, diff.AddedCount = missing(after[1:], before[1:])
	return diff
}

// missing returns the first of the rows that others lacks, and how many there are.
func missing(rows, others [][]string) (first []Row, count int) {
	const listed = 100
	first = []Row{}
	spare := map[string]int{}
	for _, row := range others {
		spare[strings.Join(row, "\x00")]++
	}
	for i, row := range rows {
		text := strings.Join(row, "\x00")
		if spare[text]--; spare[text] >= 0 {
			continue
		}
		if count++; count <= listed {
			first = append(first, Row{i, row})
		}
	}
	return first, count
}
