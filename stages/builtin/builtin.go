// Package builtin lists the stages that come with xp.
package builtin

import "github.com/xp/xp/stages"

// Stages returns every built-in stage, in the order of the reference.
func Stages() []*stages.Kind {
	return []*stages.Kind{
		// Data

		// Figures and tables

		// Users' programs

		// Aligned tuples

		// Average-categorize

		// Symmetry

		// Density

		// Active basis

	}
}
