package compare

import (
	"cmp"
	"encoding/csv"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/xp/xp/runner/diff"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// outputsOf returns the hashes of a step's outputs, by name.
func outputsOf(step *results.Step) (hashes results.Pairs[digest.Hash]) {
	if step != nil && step.Computation != nil {
		for _, output := range step.Computation.Outputs {
			hashes.Add(output.Name, output.Hash)
		}
	}
	return hashes
}

// savedFiles returns an output's files, by their paths from the point's folder.
func (v version) savedFiles(point *results.Point, stage, output string) map[string]results.File {
	files := map[string]results.File{}
	for _, file := range point.Step(stage).FilesOf(output) {
		files[strings.TrimPrefix(file.Path, v.Folder(point)+"/")] = file
	}
	return files
}

func (d *differ) compareOutputs(stage string, before, after *results.Point) (found []diff.Output) {
	for _, change := range changes(outputsOf(before.Step(stage)), outputsOf(after.Step(stage)), identical) {
		was, is := before.Step(stage).Output(change.Name), after.Step(stage).Output(change.Name)
		output := diff.Output{Output: stage + "." + change.Name, Type: cmp.Or(is, was).Type, Change: "changed"}
		switch {
		case was == nil:
			output.Change = "added"
		case is == nil:
			output.Change = "removed"
		case is.Value.Value != nil:
			if d.alike(was.Value.Value, is.Value.Value) {
				continue
			}
			output.Value = &diff.Change{Name: output.Output, Before: was.Value.Value, After: is.Value.Value}
		default:
			filesBefore := d.before.savedFiles(before, stage, change.Name)
			filesAfter := d.after.savedFiles(after, stage, change.Name)
			if !d.compareFiles(&output, filesBefore, filesAfter) {
				continue
			}
		}
		found = append(found, output)
	}
	return found
}

// compareFiles is for an output whose hash has changed. It fills in which of its files differ, and reports whether the
// output counts as changed. The hash decides that, unless there is a tolerance or the versions' encodings differ.
func (d *differ) compareFiles(output *diff.Output, before, after map[string]results.File) (counts bool) {
	byHash := d.sameEncoding() && d.tolerance == 0
	if len(before) == 0 || len(after) == 0 {
		if d.tolerance > 0 {
			d.Uncompared = addNew(d.Uncompared, output.Output)
		}
		return byHash
	}
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		was, had := before[name]
		is, has := after[name]
		switch {
		case had != has && !d.sameEncoding(): // the first encoding converts some files, and renames them
		case had != has || was.Link != is.Link:
			output.Files = append(output.Files, name)
		case was.Hash != is.Hash && (byHash || d.filesDiffer(output.Output, was.Path, is.Path)):
			output.Files = append(output.Files, name)
		}
	}
	if output.Type == stages.TableType.Name && len(output.Files) == 1 {
		name := output.Files[0]
		output.Rows = diffTables(d.before.table(before[name].Path), d.after.table(after[name].Path))
	}
	return byHash || len(output.Files) > 0
}

// filesDiffer compares the numbers in two files whose bytes differ.
func (d *differ) filesDiffer(output, before, after string) bool {
	if !d.sameEncoding() { // the first encoding saved a program's table anew, with other line ends and quotes
		cells := d.before.table(before)
		if cells != nil && slices.EqualFunc(cells, d.after.table(after), slices.Equal) {
			return false
		}
	}
	same, canTell := sameNumbers(d.before.folder.Path(before), d.after.folder.Path(after), d.tolerance)
	if !canTell && d.tolerance > 0 {
		d.Uncompared = addNew(d.Uncompared, output)
		return false
	}
	return !same
}

// table reads a saved table, or returns nil if it is not plain CSV or TSV.
func (v version) table(name string) [][]string {
	file, err := os.Open(v.folder.Path(name))
	if err != nil {
		return nil
	}
	defer file.Close()
	reader := csv.NewReader(file)
	switch path.Ext(name) {
	case ".csv":
	case ".tsv":
		reader.Comma = '\t'
	default:
		return nil
	}
	records, _ := reader.ReadAll()
	return records
}

func diffTables(before, after [][]string) *diff.Table {
	if len(before) == 0 || len(after) == 0 {
		return nil
	}
	table := &diff.Table{Columns: after[0]}
	if !slices.Equal(before[0], after[0]) {
		table.ColumnsWere = before[0]
	}
	table.Removed, table.RemovedCount = missing(before[1:], after[1:])
	table.Added, table.AddedCount = missing(after[1:], before[1:])
	return table
}

// missing returns the first of the rows that others lacks, and how many there are.
func missing(rows, others [][]string) (first []diff.Row, count int) {
	const listed = 100
	first = []diff.Row{}
	spare := map[string]int{}
	for _, row := range others {
		spare[strings.Join(row, "\x00")]++
	}
	for i, row := range rows {
		text := strings.Join(row, "\x00")
		if spare[text] > 0 {
			spare[text]--
			continue
		}
		count++
		if count <= listed {
			first = append(first, diff.Row{Index: i, Cells: row})
		}
	}
	return first, count
}
