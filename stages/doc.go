// Package stages is the contract between xp's runner and the stages that it runs, and the values that pass between them.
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
//	Labelled[T]                   a map whose order matters; tagged `xp:"name,single"`, a T stands for a map of one, unlabelled
//
// A field is required unless it has a default, is a pointer to a plain setting, or is tagged `xp:"name,optional"`.
// The other tags are doc; default, in YAML; min, max and above, for numbers; oneof, words with commas between; and
// accepts, the names of the types that a field of type Value takes. `xp:"name,keep"` copies a Path into results folders.
// `xp:"name,unkeyed"` keeps out of the key a setting that cannot change what the stage stores, such as a time limit.
// `xp:"name,column"` marks text or an expression that names columns of the stage's tables, to be checked before any work.
// The fields of an embedded struct count as the struct's own. The struct may implement [Checker], [Declarer], [Reshaper] and [Identifier].
//
// # Outputs
//
// An output is a Value, a Rows[Row], an int, a float64, a string or a bool. A nil pointer is an output that this run does
// not have. A field of type map[string]Value holds the outputs that a [Declarer] announced. Images bring an
// output called count with them.
//
// # Rules
//
// A stage's outputs depend on its inputs and settings alone, and are the same bytes for any number of threads.
// Values are shared between stages: never change an input, or an output once it is returned.
package stages
