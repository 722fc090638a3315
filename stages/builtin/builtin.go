// Package builtin lists the stages that come with xp.
package builtin

import (
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/activebasis"
	"github.com/xp/xp/stages/apply"
	"github.com/xp/xp/stages/categorize"
	"github.com/xp/xp/stages/command"
	"github.com/xp/xp/stages/data"
	"github.com/xp/xp/stages/density"
	"github.com/xp/xp/stages/figures"
	"github.com/xp/xp/stages/symmetry"
	"github.com/xp/xp/stages/tables"
	"github.com/xp/xp/stages/tuples"
)

// Stages returns every built-in stage, in the order of the reference.
func Stages() []*stages.Kind {
	return []*stages.Kind{
		// Data
		data.Dataset, data.Select, data.Regions, data.Ngrams, data.Crop, data.Bucket, data.Shuffle,
		data.Mean, data.Normalize, data.Invert, data.Resize, data.Blur, data.Edges, data.Scenes,

		// Figures and tables
		figures.Sheet, figures.Plot, tables.Rows, tables.Summarize, tables.Compare,

		// Users' programs
		command.Command,

		// Aligned tuples
		tuples.Tuples, tuples.States, tuples.Figures,

		// Average-categorize
		categorize.Categorize, categorize.Phi, categorize.Encode, categorize.Classify,

		// Symmetry
		symmetry.Patterns, symmetry.Permute, symmetry.Symmetries, symmetry.Shifts,

		// Density
		density.Density,

		// Active basis
		activebasis.LocalTemplates, activebasis.Representatives, activebasis.ClusterTemplates, activebasis.Sketches,
		activebasis.Template, activebasis.Detect,

		// Any learned model
		apply.Apply,
	}
}
