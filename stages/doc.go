// Package stages is the contract between xp's runner and the stages that it runs,
// and the values that pass between them.
//
// A stage is a function and two structs, declared once with [Define]. Decoding, defaults, range checks, the cache key,
// the reference and the JSON Schema all come from that declaration.
//
//	var Darken = stages.Define("darken", "Scales every pixel.", darken)
//
//	type darkenIn struct {
//		Images *stages.Images `xp:"images" doc:"what to darken"`
//		Factor float64        `xp:"factor" default:"0.5" min:"0" max:"1" doc:"1 changes nothing"`
//	}
//
//	type darkenOut struct {
//		Images *stages.Images `xp:"images" doc:"the darker images"`
//	}
//
//	func darken(ctx context.Context, w *stages.Work, in darkenIn) (darkenOut, error)
//
// # Inputs and settings
//
// A field's Go type says how it is written in a spec and how it enters the key:
//
//	int, float64, bool, string    a setting; a pointer to one is nil when it is not given
//	any                           a setting of any plain data: the above, []any and map[string]any
//	a Value, Rows[Row]            an input, which names another stage's output; keyed by content
//	Expr[Env, Result]             an expression; keyed by its text and the parameters that it reads
//	Path                          a file, folder or glob; keyed by content
//	Script                        text for another program; keyed with the parameters that it names
//	[]T                           a list; a single T stands for a list of one
//	map[string]T                  a map whose order means nothing
//	Labelled[T]                   a map whose order matters
//
// A field is required unless it has a default, is a pointer to a plain setting, or is optional. Its tags are:
//
//	xp                 its name in a spec, and then any options, with commas between
//	doc                a few words for the reference
//	default            in YAML
//	min, max, above    the limits of a number
//	oneof              the words that a string may be, with commas between
//	accepts            the names of the types that a field of type Value takes
//
// The options, as in `xp:"name,optional"`, are:
//
//	optional    the spec need not give it
//	unkeyed     it cannot change what the stage stores, as a time limit cannot, so it stays out of the key
//	keep        results folders hold a copy of the Path, without editors' litter or what a "!pattern" excludes
//	bytes       the Value gets a program's output as its *File, and not as a table or the like
//	first       the Value gets a program's output as the first type that it accepts, where that is possible
//	mixed       the Images may differ in size: see [Images.One]
//	single      a T stands for a Labelled[T] of one, with an empty label
//	column      the text or expression names columns of the stage's tables, which are checked before any work
//
// The fields of an embedded struct count as the struct's own.
// The struct, or a pointer to it, may implement [Checker], [Declarer], [Reshaper], [Graceful] and [Identifier].
//
// # Outputs
//
// An output is a Value, a Rows[Row], an int, a float64, a string or a bool. A nil pointer is an output that this run
// does not have. A field of type map[string]Value holds the outputs that a [Declarer] announced. Images bring an
// output called count with them.
//
// # Rules
//
// A stage's outputs depend on its inputs and settings alone, and are the same bytes for any number of threads.
// Values are shared between stages: never change an input, or an output once it is returned.
package stages
