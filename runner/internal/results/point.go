package results

import (
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages"
)

// InSummary is the Index of the summary.
const InSummary = -1

// Point is the record of one point of a sweep, or of the summary.
//
// Here and in the types below, a field without a name in JSON serves only the run that made the record.
// A new field needs a line in codec.go.
type Point struct {
	Index        int           `json:"-"`
	Label        string        `json:"label,omitempty"`
	Status       Status        `json:"status"`
	Params       Pairs[any]    `json:"params,omitempty"`  // the swept ones first
	Metrics      Pairs[any]    `json:"metrics,omitempty"` // null where empty
	Expectations []Expectation `json:"expectations,omitempty"`
	Failures     []Failure     `json:"failures,omitempty"`
	Steps        []Step        `json:"steps,omitempty"`

	Unmet []Failure `json:"-"` // the expectations that are false, with their places in the spec
	// Lineages has a hash for each metric, which is the same at points whose values of it are mere copies.
	Lineages []digest.Hash `json:"-"`
	// Lineage is the same for points that are copies of each other in all their steps and metrics.
	Lineage digest.Hash `json:"-"`
}

// Copy returns a point whose own fields and steps may be changed.
func (p *Point) Copy() *Point {
	copied := *p
	copied.Steps = slices.Clone(p.Steps)
	return &copied
}

// LineageOf returns that of one of the point's metrics. Only the run that made the record knows it.
func (p *Point) LineageOf(metric string) digest.Hash {
	for i, lineage := range p.Lineages {
		if p.Metrics[i].Label == metric {
			return lineage
		}
	}
	return digest.Hash{}
}

// Step returns the step of that stage, or nil.
func (p *Point) Step(stage string) *Step {
	for i := range p.Steps {
		if p.Steps[i].Stage == stage {
			return &p.Steps[i]
		}
	}
	return nil
}

// Seconds returns how long the point's stages took, when they were computed.
func (p *Point) Seconds() (total float64) {
	for _, step := range p.Steps {
		if step.Computation != nil {
			total += step.Computation.Seconds
		}
	}
	return total
}

// Waits reports whether one of the point's steps is still to run.
func (p *Point) Waits() bool {
	for i := range p.Steps {
		if p.Steps[i].Waits() {
			return true
		}
	}
	return false
}

// Failure is an error of a stage, a metric or a finding.
type Failure struct {
	What    string `json:"what"` // its name
	Message string `json:"message"`
	LogEnd  string `json:"log_end,omitempty"` // the last lines that a command printed

	Cause  int    `json:"-"` // numbers the message with its place in the spec
	Folder string `json:"-"` // where the command's workspace was kept
}

// String returns the failure on one line.
func (f Failure) String() string { return f.What + ": " + f.Message }

// failureOf takes apart an error as the first manifests wrote it: what, a colon, the message, and the end of a log.
func failureOf(text string) Failure {
	line, logEnd, _ := strings.Cut(text, "\n")
	what, message, _ := strings.Cut(line, ": ")
	logEnd = strings.TrimPrefix(logEnd, "its log ends:\n  ")
	return Failure{What: what, Message: message, LogEnd: strings.ReplaceAll(logEnd, "\n  ", "\n")}
}

// Expectation is one line of expect, at one point.
type Expectation struct {
	Text    string  `json:"text"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail,omitempty"` // the values that it read, where it is not met
}

// Verdict is what became of an expectation.
type Verdict string

const (
	Met     Verdict = "met"
	NotMet  Verdict = "unmet"
	Skipped Verdict = "skipped"
)

// Step is a stage at one point.
type Step struct {
	Stage   string      `json:"stage"`
	Key     digest.Hash `json:"key,omitzero"` // of its Computation, or of all inner steps; zero if it has neither
	LeftOut string      `json:"left_out,omitempty"`
	Caption string      `json:"caption,omitempty"`
	Files   []File      `json:"files,omitempty"`
	Inner   *Inner      `json:"inner,omitempty"` // of a stage that is a spec

	Computation *Computation `json:"-"` // the manifest's file lists each distinct one once, apart
	Saved       []string     `json:"-"` // the outputs that Files is made from
	State       State        `json:"-"`
	// Lineage covers this step and all that it descends from. It tells replicates from copies: see package engine.
	Lineage digest.Hash `json:"-"`
}

// State says whether a step has been dealt with. Only a dry run, or one on a cluster, leaves any that has not.
type State int

const (
	Settled  State = iota // it has a result or an error, or is left out
	Deferred              // it is not in the cache, and was not computed here
	Blocked               // it needs a step that is deferred, so its key is only provisional
)

// Waits reports whether the step is still to run.
func (s *Step) Waits() bool { return s.State != Settled }

// Output returns the output of that name, or nil.
func (s *Step) Output(name string) *Output {
	if s == nil {
		return nil
	}
	return s.Computation.Output(name)
}

// FilesOf returns the files of a saved output.
func (s *Step) FilesOf(output string) (files []File) {
	for _, file := range s.Files {
		if file.Output == output {
			files = append(files, file)
		}
	}
	return files
}

// File is one file of a saved output, or a link or empty folder in one.
type File struct {
	Output  string `json:"output,omitempty"` // empty for the stage's log
	Member  string `json:"member,omitempty"` // of a figure set
	Caption string `json:"caption,omitempty"`
	Path    string `json:"path"`
	// Columns describes those of a stage's table, which its CSV does not.
	Columns []stages.Column `json:"columns,omitempty"`
	// Depth is how many elements at the end of Path lie within a program's folder. It is 0 for a single file.
	Depth       int    `json:"depth,omitempty"`
	Size        int64  `json:"size,omitempty"`
	Executable  bool   `json:"executable,omitempty"`
	Link        string `json:"link,omitempty"`
	EmptyFolder bool   `json:"empty_folder,omitempty"`
	// RawPath holds Path's bytes where those are not UTF-8, which JSON cannot hold as text.
	RawPath []byte `json:"raw_path,omitempty"`

	Hash digest.Hash `json:"-"` // the manifest's file lists all hashes together
}

// Regular reports whether the file has content.
func (f *File) Regular() bool { return f.Link == "" && !f.EmptyFolder }

// Within returns the file's path within a program's folder.
func (f *File) Within() string {
	elements := strings.Split(f.Path, "/")
	return strings.Join(elements[min(max(len(elements)-f.Depth, 0), len(elements)):], "/")
}

// Computation is the recipe and outputs of one distinct key, however many points and stages have it.
// The manifest's file lists these as "runs".
type Computation struct {
	// Key stands for the Recipe together with the outputs that the spec asks of it.
	Key digest.Hash `json:"key"`
	// Recipe is the hash of Use, Identity, Settings, Params and Inputs.
	Recipe   digest.Hash        `json:"recipe,omitzero"`
	Use      string             `json:"use"`
	Identity Pairs[string]      `json:"identity"`
	Settings Pairs[any]         `json:"settings,omitempty"`
	Params   Pairs[any]         `json:"params,omitempty"` // those that its expressions or its script read
	Inputs   Pairs[digest.Hash] `json:"inputs,omitempty"` // and paths, by setting
	Code     []string           `json:"code,omitempty"`   // the labels of those Inputs that are a command's `files`
	Reads    *Reads             `json:"reads,omitempty"`  // of a command

	Outputs []Output `json:"outputs,omitempty"`
	Missing []string `json:"missing,omitempty"` // the paths of optional outputs that the command did not write
	Seconds float64  `json:"seconds"`           // when it was computed, which may be in an earlier run
	Ended   int64    `json:"ended,omitempty"`   // of a command: when that was, in milliseconds since 1970
	Cached  bool     `json:"cached"`
	Notes   []string `json:"notes,omitempty"`
	Error   string   `json:"error,omitempty"`

	// Unstable means that something changed while the stage read it. Only `xp accept` lets the result be used again.
	Unstable bool `json:"unstable,omitempty"`
	// Resumed means that it went on from a checkpoint of other code, with --resume.
	Resumed  bool      `json:"resumed,omitempty"`
	Accepted *Accepted `json:"accepted,omitempty"`

	Log store.Ref `json:"-"`
	// Outdated says, of a deferred step, which reads have changed since its recipe last ran.
	Outdated []string `json:"-"`
}

// Output returns the output of that name, or nil. The computation may be nil.
func (c *Computation) Output(name string) *Output {
	if c == nil {
		return nil
	}
	for i := range c.Outputs {
		if c.Outputs[i].Name == name {
			return &c.Outputs[i]
		}
	}
	return nil
}

// DataInputs returns the Inputs that it was given to work on, as against its own code.
func (c *Computation) DataInputs() (data Pairs[digest.Hash]) {
	for _, input := range c.Inputs {
		if !slices.Contains(c.Code, input.Label) {
			data = append(data, input)
		}
	}
	return data
}

// BinaryFact labels the identity of a computation that is keyed by xp's own code.
const BinaryFact = "xp"

// LayoutOf returns the label, among a computation's Inputs, of a path's empty folders and executable bits.
func LayoutOf(label string) string { return label + " (its empty folders or executable bits)" }

// Reads names the set of what a command read outside its folder. The version holds it as a ReadsFile.
type Reads struct {
	Method string      `json:"method"` // observed or inferred
	Set    digest.Hash `json:"set"`
	// Shared, if given, is Set without the reads that are local to a cluster's nodes.
	Shared digest.Hash `json:"shared,omitzero"`

	Refs []store.Ref `json:"-"` // of those sets
}

// Accepted says that a result was made in another way than the spec now says, and that the user vouches for it.
type Accepted struct {
	From        string   `json:"from"` // the version that it was taken from
	Differences []string `json:"differences"`
}

// Output is one value that a computation gave.
type Output struct {
	Name  string      `json:"name"`
	Type  string      `json:"type"` // as expressions see it
	Hash  digest.Hash `json:"hash"`
	Value Cell        `json:"value,omitzero"` // of a number, text or truth value
	// Path is where a program wrote it. Hash is then that of its bytes, and the version holds those unchanged.
	Path string `json:"path,omitempty"`

	Stored store.Ref `json:"-"`
	Reader int       `json:"-"` // numbers the way to load it
}
