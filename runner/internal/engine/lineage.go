package engine

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// A lineage is a hash that tells replicates from copies. It covers a step's key and those of all steps that it
// descends from. The key alone would not do: seeds that happen to predict alike share the key of their evaluation,
// and are replicates nonetheless. For a step that works on tables, the key says too much: see lineageByOutputs.

// findLineage returns the step's lineage, once it has its inputs. own stands for the step itself, as its key does.
func (s *step) findLineage(own digest.Hash) digest.Hash {
	return digest.SumFacts(func(facts *digest.Key) {
		facts.AddHash("own", own)
		for _, source := range s.inputs {
			facts.AddHash("input", source.lineage)
		}
		s.addLineageOfSettings(facts)
		if !s.planned.IsFixed() {
			s.set.experiment.addDraws(facts)
		}
	})
}

// worksOnTables reports whether the step reads a table, and is no program, whose tables xp knows only as files.
func (s *step) worksOnTables(job *Job) bool {
	isTable := func(input *plan.Input) bool { return input.As == stages.TableType }
	return job.launcher() == nil && slices.ContainsFunc(s.planned.Inputs, isTable)
}

// lineageByOutputs is findLineage for a step that works on tables. An inner sweep's table has a column for each
// parameter, read or not, so copies of one run give such a step different keys. What tells whether it has used
// the difference is its outputs, apart from the parameters that they pass on.
func (s *step) lineageByOutputs(outcome *Outcome) digest.Hash {
	withoutInputs := *s.computation
	withoutInputs.Inputs = s.computation.Inputs[len(s.planned.Inputs):] // its paths follow them
	own := digest.SumFacts(func(facts *digest.Key) {
		facts.AddHash("recipe", recipeOf(&withoutInputs))
		for _, output := range outcome.Outputs {
			facts.AddHash(output.Name, cmp.Or(output.WithoutParams, output.Ref.Hash))
		}
	})
	return s.findLineage(own)
}

// hashWithoutParams returns the hash of a table without its columns of parameters, which label a row and measure
// nothing. For a table that has none, and for any other value, it is zero.
func hashWithoutParams(value stages.Value) digest.Hash {
	table, isTable := value.(*stages.Table)
	if !isTable {
		return digest.Hash{}
	}
	var kept []int
	for c, column := range table.Columns {
		if !column.Parameter {
			kept = append(kept, c)
		}
	}
	if len(kept) == len(table.Columns) {
		return digest.Hash{}
	}
	var hash digest.Hasher
	_ = table.PickColumns(kept).Encode(&hash) // the whole table has just been encoded
	return hash.Sum()
}

// addLineageOfSettings covers the steps whose outputs the step's settings read, and those of the stages around it.
func (s *step) addLineageOfSettings(facts *digest.Key) {
	facts.AddHash("outer", s.set.experiment.lineage)
	for _, needed := range s.needs {
		isInput := func(input *plan.Input) bool { return input.Stage == needed.stage() }
		if !slices.ContainsFunc(s.planned.Inputs, isInput) {
			facts.AddHash("needs", needed.wholeLineage())
		}
	}
	for _, input := range s.planned.PointsFrom {
		if table, err := s.set.output(input.Stage, input.Output.Name); err == nil {
			facts.AddHash("points", table.lineage)
		}
	}
}

// addDraws is for what depends on the sweep's values. Inner sweeps that draw them with other seeds are replicates,
// even where they happen to draw alike.
func (x *experiment) addDraws(facts *digest.Key) {
	for _, seed := range x.plan.DrawSeeds {
		facts.Add("draws", strconv.Itoa(seed))
	}
}

// wholeLineage sees through a step whose place an outer one takes.
func (s *step) wholeLineage() digest.Hash {
	if standIn := s.planned.StandIn; standIn != nil {
		if outer := s.set.experiment.outer.set.named[standIn.Stage]; outer != nil {
			return outer.wholeLineage()
		}
	}
	return s.lineage
}

// recordLineages gives each of the set's metrics the lineage of what it has read.
func (s *stepSet) recordLineages(bases []plan.Basis) {
	s.point.Lineages = nil
	if s.gatherer != nil && s.experiment.outer == nil {
		return // the outermost findings are compared with nothing
	}
	for i, basis := range bases {
		lineage := digest.SumFacts(func(facts *digest.Key) {
			facts.Add(eval.Canonical(s.point.Metrics[i].Value))
			facts.Add(basis.Params...)
			if len(basis.Params) > 0 {
				s.experiment.addDraws(facts)
			}
			facts.AddHash("outer", s.experiment.lineage)
			for _, source := range s.sourcesOf(basis.Outputs) {
				facts.AddHash("output", source.lineageOfRead(basis))
			}
		})
		s.point.Lineages = append(s.point.Lineages, lineage)
	}
}

// lineageOfRead returns the lineage of as much of the output as a metric has read.
func (o *output) lineageOfRead(basis plan.Basis) digest.Hash {
	// A point's status rests on all its steps.
	readsWholePoints := basis.ComputesFields || slices.Contains(basis.Fields, "status")
	if o.sweep != nil && !readsWholePoints {
		if lineage, namesMetric := lineageOfColumns(o.sweep, basis.Fields); namesMetric {
			return lineage
		}
	}
	return o.lineage
}

// lineageOfColumns covers those of a sweep's metrics that are among names, and the values of such parameters, by which
// rows may have been picked.
func lineageOfColumns(records *results.Manifest, names []string) (lineage digest.Hash, namesMetric bool) {
	var hash digest.Hasher
	for point := range records.BriefPoints() {
		for i, lineage := range point.Lineages {
			if slices.Contains(names, point.Metrics[i].Label) {
				namesMetric = true
				hash.Write(lineage[:])
			}
		}
		for _, param := range point.Params {
			if slices.Contains(names, param.Label) {
				hash.Write([]byte(eval.Canonical(param.Value) + "\n"))
			}
		}
	}
	return hash.Sum(), namesMetric
}

// lineageOfPoint covers all steps and metrics of one point.
func lineageOfPoint(point *results.Point) digest.Hash {
	return digest.SumFacts(func(facts *digest.Key) {
		for i := range point.Steps {
			*facts = append(*facts, point.Steps[i].Lineage[:]...)
		}
		for _, lineage := range point.Lineages {
			*facts = append(*facts, lineage[:]...)
		}
	})
}

// lineageOfPoints covers all steps and metrics of a sweep's points.
func lineageOfPoints(records *results.Manifest) digest.Hash {
	var hash digest.Hasher
	for point := range records.BriefPoints() {
		hash.Write(point.Lineage[:])
	}
	return hash.Sum()
}

// lineageNumbers numbers lineages from 1, in the order in which they are met. Tables hold these numbers, which stay the
// same when keys change. Inner sweeps that are gathered together share one numbering, so that their copies show too.
type lineageNumbers map[digest.Short]int

func (r lineageNumbers) of(lineage digest.Hash) int {
	short := lineage.Short()
	if r[short] == 0 {
		r[short] = len(r) + 1
	}
	return r[short]
}
