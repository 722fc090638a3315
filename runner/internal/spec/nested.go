package spec

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
)

// This file reads a stage that is a spec.
//
// The inner spec is written into the stage under `spec`, so that the complete spec needs no other file. A copy of that,
// with the stage's set, sweep and inputs applied, is then read like any spec. Whatever those take from the outer spec
// through ${…} becomes an import: a hidden parameter of the inner spec, which the plan gives a value at each point.

// NestedKind is the kind of a stage that is a spec. The runner runs the inner stages in its place.
var NestedKind = stages.Define("spec", "Runs another spec, with its sweep and its summary, as one stage.", refuseToRun)

// StandInKind is the kind of an inner stage for which an outer one stands in.
var StandInKind = stages.Define("input", "", refuseToRun)

type runByRunner struct{}

func (runByRunner) Declare() ([]stages.Output, error) { return nil, nil }

func refuseToRun(context.Context, *stages.Work, runByRunner) (struct{}, error) {
	return struct{}{}, errors.New("a spec cannot be run as a single stage")
}

// NestedSettings lists what a stage with `use: spec` may have besides InnerSections, with what each is for.
var NestedSettings = stages.Labelled[string]{
	{Label: "path", Value: "the spec's file"},
	{Label: "set", Value: "values for its parameters, which are pinned as by --set"},
	{Label: "inputs", Value: "for any of its stages, an outer stage or output that stands in"},
	{Label: "sweep", Value: "a sweep in place of its own"},
	{Label: "spec", Value: "the whole inner spec in place of path, as a version's spec.yaml has it"},
}

// InnerSections are the sections that may be written in the stage itself. With the sweep, they are all that counts of
// an inner spec.
var InnerSections = []string{"params", "stages", "branches", "metrics", "summary", "findings", "expect"}

// maxNesting is how deep specs may be within each other, and maxNested how many there may be in all.
const (
	maxNesting = 10
	maxNested  = 1000
)

// Nested is what a stage with `use: spec` has in place of settings.
type Nested struct {
	Spec    *Spec
	Inputs  []Entry // for a stage of the inner spec, the outer one that stands in
	Imports []Import
}

// Import is a value that an inner spec takes from the outer one.
type Import struct {
	*Node
	// IsTable means that the node names a table, as an input does. The value is that table's rows.
	IsTable bool
}

const importPrefix = "$"

// ImportIndex returns the position among the Imports of the one that an inner expression reads by that name.
func ImportIndex(name string) (index int, isImport bool) {
	digits, isImport := strings.CutPrefix(name, importPrefix)
	if !isImport {
		return 0, false
	}
	index, err := strconv.Atoi(digits)
	return index, err == nil
}

// NestedKeys lists all that a stage with `use: spec` may have.
func NestedKeys() []string {
	return slices.Concat(NestedSettings.Labels(), InnerSections, []string{"use", "if", "caption", "save"})
}

func isNested(stage *Node) bool {
	return stage.Get("use").Given() && stage.Get("use").Text == NestedKind.Name
}

// nested reads a stage that is a spec. It returns nil if there is no spec to go on with.
func (r reader) nested(stage Entry) *Nested {
	if resources := stage.Get("resources"); resources.Given() {
		r.mistakes.Put(resources.Errorf("a spec asks for no resources itself; its stages do").
			WithHint("write them there, or under `set` as STAGE.resources"))
		stage.remove("resources")
	}
	r.onlyKeys(stage.Node, NestedKeys(), "spec setting")
	file, embedded := r.embedAll(stage)
	if !embedded {
		return nil
	}

	inner := &Spec{Path: r.spec.Path, Name: stage.Key, isInner: true, root: stage.Get("spec").clone()}
	inner.root.ignoreOrder()
	stage.Get("spec").readAs = inner.root
	nested := &Nested{Spec: inner}
	r.applySweep(stage, nested)
	r.applySet(stage, nested)
	r.readInputs(stage, nested)

	r.trail = append(slices.Clip(r.trail), file)
	r.spec = inner
	r.glob = &globber{r.glob.globs, r.glob.prefix + stage.Key + ": "}
	r.sections(inner)
	inner.standIn(nested.Inputs)
	r.distinctStages(inner.AllStages())
	return nested
}

// embedAll embeds a stage's spec, and those within that. It does so before `set` is applied to a copy, since the
// complete spec has them as they were written. It returns the file of the first, and reports whether all were found.
func (r reader) embedAll(stage Entry) (file string, embedded bool) {
	if !stage.embedded {
		*r.nestedCount++
	}
	if len(r.trail) > maxNesting || *r.nestedCount > maxNested {
		const message = "specs may be %d deep within each other, and %d in all"
		r.mistakes.Put(stage.KeyPlace.Errorf(message, maxNesting, maxNested))
		return "", false
	}
	file, err := r.embed(stage)
	if err != nil {
		r.mistakes.Add(stage.KeyPlace, err)
		return "", false
	}
	stage.embedded = true
	r.trail = append(slices.Clip(r.trail), file)
	root := stage.Get("spec")
	for _, inner := range slices.Concat(root.Get("stages").Pairs(), root.Get("summary").Pairs()) {
		if !isNested(inner.Node) {
			continue
		}
		if _, embedded := r.embedAll(inner); !embedded {
			return "", false
		}
	}
	return file, true
}

// embed gathers the inner spec under the stage's key `spec`. It returns the absolute path of its file, if it has one.
func (r reader) embed(stage Entry) (file string, err error) {
	root := &Node{Place: stage.Place, Kind: Map}
	path := stage.Get("path")
	whole := stage.Get("spec")
	switch {
	case path.Given() && whole.Given():
		return "", whole.Errorf("%s has both `path` and `spec`", stage.Key).WithHint("keep one")
	case path.Given():
		root, file, err = r.readInner(path)
		if err != nil {
			return "", err
		}
	case whole.Given():
		root = whole
	}
	r.entries(root, "a spec")
	r.onlyKeys(root, Sections.Labels(), "section")
	written := &Node{Place: root.Place, Kind: Map}
	for _, entry := range stage.Entries {
		if slices.Contains(InnerSections, entry.Key) {
			written.Entries = append(written.Entries, entry)
		}
	}
	root = overlay(root, written)
	root.Entries = slices.DeleteFunc(root.Entries, func(entry Entry) bool {
		return !slices.Contains(InnerSections, entry.Key) && entry.Key != "sweep"
	})
	if len(root.Get("stages").Pairs()) == 0 {
		return "", stage.KeyPlace.Errorf("the spec of %s has no stages", stage.Key).
			WithHint("name its file with `path`, or write its `stages` here")
	}
	for _, key := range append(written.Keys(), "path") {
		stage.remove(key)
	}
	stage.set(Entry{"spec", stage.KeyPlace, root})
	return file, nil
}

func (r reader) readInner(path *Node) (root *Node, file string, err error) {
	if path.Kind != Scalar || strings.Contains(path.Text, "${") {
		return nil, "", path.Errorf("path names one file, and cannot be computed").
			WithHint("to choose among specs, give each a stage, and let a parameter pick one")
	}
	file = filepath.FromSlash(path.Text)
	if !filepath.IsAbs(file) {
		file = filepath.Join(path.Source.Dir, file)
	}
	if start := slices.Index(r.trail, file); start >= 0 {
		var names []string
		for _, each := range append(slices.Clone(r.trail[start:]), file) {
			if each != "" {
				names = append(names, Shorten(each))
			}
		}
		return nil, "", path.Errorf("a spec cannot be a stage of itself: %s", strings.Join(names, " → "))
	}
	var files []string
	root, err = readExtended(Shorten(file), &files)
	*r.files = append(*r.files, files...)
	if err == nil {
		err = checkFormat(root)
	}
	var mistakes diag.List
	mistakes.Add(path.Place, err)
	return root, file, mistakes.Err()
}

// applySweep puts the stage's sweep in place of the inner spec's own.
func (r reader) applySweep(stage Entry, nested *Nested) {
	written := stage.Get("sweep")
	if written == nil {
		return
	}
	root := nested.Spec.root
	for _, name := range sweptNames(root.Get("sweep")) {
		// A parameter that only the replaced sweep declares must still be there for `set`.
		if stage.Get("set").Get(name) != nil && root.Get("params").Get(name) == nil {
			declared := Entry{name, written.Place, sweptValue(root.Get("sweep"), name)}
			root.ensureMap("params", written.Place).set(declared)
		}
	}
	sweep := written.clone()
	for _, part := range sweepParts(sweep) {
		for _, entry := range part.Pairs() {
			switch {
			case entry.Key == "exclude" || entry.Key == "union":
			case entry.Key == "points" && entry.Kind == Scalar && !strings.Contains(entry.Text, "${"):
				nested.addImport(entry.Node, true)
			default:
				r.importFrom(entry.Node, nested)
			}
		}
	}
	root.set(Entry{"sweep", written.Place, sweep})
}

func (r reader) applySet(stage Entry, nested *Nested) {
	for _, entry := range r.entries(stage.Get("set"), "set") {
		givesList := isList(r.spec.root, entry.clone())
		entry.Node = entry.clone()
		r.importFrom(entry.Node, nested)
		r.mistakes.Add(entry.KeyPlace, nested.Spec.assign(entry, givesList))
	}
}

// importFrom turns the ${…} below a node into imports, but for those that read only what the inner spec alone has.
func (r reader) importFrom(node *Node, nested *Nested) {
	outer := r.spec.root
	inner := nested.Spec.root
	isOuter := func(ref eval.Ref) bool { return outer.hasName(ref.Name) || !inner.hasName(ref.Name) }
	r.templates(node).Walk(func(scalar *Node) {
		if slices.ContainsFunc(scalar.Refs(), isOuter) {
			nested.addImport(scalar, false)
		}
	})
}

// hasName reports whether a spec, of which n is the root, has a parameter or a stage of that name.
func (n *Node) hasName(name string) bool {
	declares := func(section string) bool { return n.Get(section).Get(name) != nil }
	return declares("params") || declares("stages") || declares("summary") ||
		slices.Contains(sweptNames(n.Get("sweep")), name)
}

// addImport makes a scalar of the inner spec read a new import, which is the scalar as it was.
func (n *Nested) addImport(scalar *Node, isTable bool) {
	written := *scalar
	name := importPrefix + strconv.Itoa(len(n.Imports))
	n.Imports = append(n.Imports, Import{&written, isTable})
	scalar.Template, _ = eval.ParseTemplate("${" + name + "}") // a name always compiles
	scalar.NamesTable = isTable
	scalar.glob = nil
}

// readInputs reads `inputs`. A key is a stage of the inner spec, or a name that it reads and does not define.
func (r reader) readInputs(stage Entry, nested *Nested) {
	root := nested.Spec.root
	own := root.Get("stages")
	named := slices.Concat(own.Keys(), NamedStages(root.clone()))
	for _, entry := range r.entries(stage.Get("inputs"), "inputs") {
		switch {
		case !entry.Given():
		case !slices.Contains(named, entry.Key):
			r.mistakes.Put(entry.KeyPlace.Errorf("the spec of %s has no stage %q", stage.Key, entry.Key).
				WithHint("%s", stages.Suggest(entry.Key, own.Keys())))
		case entry.Kind != Scalar:
			r.mistakes.Put(entry.Errorf("an input names one stage or output, not %s", entry.Describe()))
		default:
			r.templates(entry.Node)
			nested.Inputs = append(nested.Inputs, entry)
		}
	}
}

// standIn replaces the stages for which outer ones stand in.
func (s *Spec) standIn(inputs []Entry) {
	for _, input := range inputs {
		standIn := &Stage{Place: input.KeyPlace, Name: input.Key, Kind: StandInKind}
		i := slices.IndexFunc(s.Stages, func(stage *Stage) bool { return stage.Name == input.Key })
		if i < 0 {
			s.Stages = append(s.Stages, standIn)
			continue
		}
		standIn.Replaces = s.Stages[i]
		s.Stages[i] = standIn
	}
}
