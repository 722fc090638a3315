package cache

import (
	"os"
	"slices"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/runner/internal/wire"
)

// Result is what one run of a recipe gave.
type Result struct {
	Outputs []Output
	Log     store.Ref
	Notes   []string
	Seconds float64
	Ended   int64 // when it was computed, perhaps elsewhere, in milliseconds since 1970
	// Checkout identifies the project that ran a command. It is zero for a result that was taken from a version.
	Checkout digest.Hash

	// Reads is the set of what a command read outside its folder. The result holds only while those are as they were.
	Reads store.Ref
	// SharedReads, if given, is Reads without those that are local to a cluster's nodes.
	// Other machines check only these.
	SharedReads store.Ref
	// Resumed means that it went on from the checkpoint of another recipe, at the user's wish.
	Resumed bool
}

// Output is one value of a result.
type Output struct {
	// Name is the output's name or, for a program's file, its path. So a spec may rename such an output at no cost.
	Name string
	// Ref is not Given if the stage had no such output this time.
	Ref store.Ref
	// IsTree means that Ref is a store.Tree, which refers to further blobs.
	IsTree bool
	// WithoutParams is the hash of a table without its columns of parameters. It is zero if there are no such columns.
	WithoutParams digest.Hash
}

// Output returns the output of that name, or nil.
func (r *Result) Output(name string) *Output {
	for i := range r.Outputs {
		if r.Outputs[i].Name == name {
			return &r.Outputs[i]
		}
	}
	return nil
}

// WithReads returns the result as resting on another set of reads.
func (r Result) WithReads(reads store.Ref) Result {
	r.Reads = reads
	r.SharedReads = store.Ref{}
	return r
}

// Refs returns the blobs that the result refers to directly.
func (r *Result) Refs() []store.Ref {
	refs := []store.Ref{r.Log, r.Reads, r.SharedReads}
	for _, output := range r.Outputs {
		refs = append(refs, output.Ref)
	}
	return refs
}

// replaces reports whether r serves wherever other would.
func (r *Result) replaces(other *Result) bool {
	lacksOne := slices.ContainsFunc(other.Outputs, func(o Output) bool { return r.Output(o.Name) == nil })
	return r.Reads.Hash == other.Reads.Hash && !lacksOne
}

// maxResults bounds an entry. A recipe has several results when it has run with other libraries, or kept other files.
const maxResults = 8

// Results returns what is known of a recipe, the newest first. They are safe from gc until Close.
func (c *Cache) Results(recipe digest.Hash) []Result { return decodeResults(c.use(entriesDir, recipe)) }

// Add records a recipe's newest result.
func (c *Cache) Add(recipe digest.Hash, result *Result) error {
	older := slices.DeleteFunc(c.Results(recipe), func(other Result) bool { return result.replaces(&other) })
	all := append([]Result{*result}, older...)
	return c.write(entriesDir, recipe, encodeResults(all[:min(len(all), maxResults)]))
}

// Drop forgets those of a recipe's results that have the given blob, so that no other process trusts them either.
func (c *Cache) Drop(recipe, blob digest.Hash) {
	left := slices.DeleteFunc(c.Results(recipe), func(result Result) bool {
		return slices.ContainsFunc(result.Refs(), func(ref store.Ref) bool { return ref.Hash == blob })
	})
	if len(left) == 0 || c.write(entriesDir, recipe, encodeResults(left)) != nil {
		os.Remove(c.path(entriesDir, recipe)) // in a cache that cannot be written, the damage is found again
	}
}

func encodeResults(results []Result) []byte {
	c := wire.Encoder(nil)
	wire.List(c, &results, codeResult)
	return c.Data()
}

func decodeResults(data []byte) (results []Result) {
	if data != nil {
		wire.List(wire.Decoder(data), &results, codeResult)
	}
	return results
}

func codeResult(c *wire.Coder, r *Result) {
	wire.List(c, &r.Outputs, func(c *wire.Coder, output *Output) {
		wire.Text(c, &output.Name)
		store.CodeRef(c, &output.Ref)
		c.Bool(&output.IsTree)
		c.Hash(&output.WithoutParams)
	})
	store.CodeRef(c, &r.Log)
	wire.List(c, &r.Notes, wire.Text)
	c.Float(&r.Seconds)
	wire.Int(c, &r.Ended)
	c.Hash(&r.Checkout)
	store.CodeRef(c, &r.Reads)
	store.CodeRef(c, &r.SharedReads)
	c.Bool(&r.Resumed)
}
