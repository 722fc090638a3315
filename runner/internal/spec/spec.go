// Package spec reads an experiment's YAML: it follows extends, applies overrides, compiles the expressions,
// and checks all that can be checked without knowing the parameters' values.
package spec

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
)

// Format is the version of the spec language.
const Format = 1

// Spec is an experiment as it was written.
type Spec struct {
	Path      string   // as the user named it
	Files     []string // absolute: the spec, and then those that it extends or has as stages
	Overrides []string
	SetParams []SetParam // the overrides that changed a parameter
	Name      string

	// HasUnknownSection is whether a top-level key was refused, which may be a misspelling of one that seems absent.
	HasUnknownSection bool

	Title, Description *Node
	Params             []Entry
	Stages, Summary    []*Stage
	Metrics, Findings  []Entry
	Expect             []Expectation
	Sweep              Sweep
	Branches           []Entry // for a parameter, further stages among which it picks

	// These sections belong to the packages of their names.
	Publish, Documents, Slurm *Node

	root    *Node
	globs   globs
	isInner bool // it is a stage of another spec, whose name it has
}

// Place returns the top of the spec.
func (s *Spec) Place() diag.Place { return s.root.Place }

// AllStages returns the stages of the points, and then those of the summary.
func (s *Spec) AllStages() []*Stage { return slices.Concat(s.Stages, s.Summary) }

// Sections lists the top-level keys of a spec, with what each is for.
var Sections = stages.Labelled[string]{
	{Label: "xp", Value: "the version of the spec language: 1"},
	{Label: "extends", Value: "a spec that this one overrides, key by key"},
	{Label: "name", Value: "the results folder; by default the file's name"},
	{Label: "title", Value: "the heading of the report"},
	{Label: "description", Value: "a few sentences for the report"},
	{Label: "params", Value: "values that settings use as ${name}, and that --set and sweep change"},
	{Label: "stages", Value: "the stages, by name"},
	{Label: "branches", Value: "for a parameter that picks an input, further stages that run only where it picks them"},
	{Label: "metrics", Value: "expressions over the stages' outputs, evaluated at each point"},
	{Label: "sweep", Value: "the points at which the stages run"},
	{Label: "summary", Value: "stages that run once, over all points"},
	{Label: "findings", Value: "expressions over the summary's outputs, evaluated once"},
	{Label: "expect", Value: "expressions that must be true, each alone or as {if: CONDITION, that: …}"},
	{Label: "publish", Value: "files that xp publish writes, and what goes in each"},
	{Label: "documents", Value: "Markdown files whose marked places xp publish rewrites"},
	{Label: "globs", Value: "in a version's spec.yaml, what each glob() listed"},
	{Label: "slurm", Value: "options for --on slurm"},
}

// SlurmOptions lists the keys of the slurm section, with what each is for.
var SlurmOptions = stages.Labelled[string]{
	{Label: "partition", Value: "the partition to submit to"},
	{Label: "account", Value: "the account to charge"},
	{Label: "time", Value: "the time limit of each task, such as 2h"},
	{Label: "cpus", Value: "the least number of CPUs for each task"},
	{Label: "gpus", Value: "the least number of GPUs for each task"},
	{Label: "memory", Value: "the least memory for each task, such as 8GB"},
	{Label: "tasks", Value: "the most tasks to have in the queue, into which points are packed (default 100)"},
	{Label: "throttle", Value: "the most tasks to run at once"},
	{Label: "retries", Value: "how often a cancelled, timed-out or killed task is tried again (default 2)"},
	{Label: "options", Value: "further options for sbatch, such as --qos=high"},
}

// reader builds a Spec from its tree, and goes on after a mistake.
type reader struct {
	kinds    []*stages.Kind
	mistakes *diag.List
	compiled *int // how many expressions there are so far

	spec        *Spec     // the one that is being read
	trail       []string  // its file, after those of the specs around it; empty for one that is written in place
	files       *[]string // all that have been read
	nestedCount *int
	glob        *globber
}

// Load reads the spec at path. It returns an error when there is nothing to go on with. Other mistakes are added to
// mistakes, and the parts that have them are marked, so that later checks can add theirs.
// Files is filled in either way.
func Load(path string, overrides []string, kinds []*stages.Kind, mistakes *diag.List) (*Spec, error) {
	s := &Spec{Path: path, Overrides: overrides}
	s.globs.lists = map[string][]any{}
	s.globs.starts = map[string]string{}
	root, err := readExtended(path, &s.Files)
	if err != nil {
		return s, err
	}
	if err := checkFormat(root); err != nil {
		return s, err
	}
	s.root = root
	root.ignoreOrder()
	r := reader{
		kinds:       kinds,
		mistakes:    mistakes,
		compiled:    new(int),
		spec:        s,
		trail:       []string{s.Files[0]},
		files:       &s.Files,
		nestedCount: new(int),
		glob:        &globber{globs: &s.globs},
	}
	before := len(mistakes.Errors)
	r.onlyKeys(root, Sections.Labels(), "section")
	s.HasUnknownSection = len(mistakes.Errors) > before
	r.readGlobs(root.Get("globs"))
	root.remove("globs") // they are data, and so no part of the spec's hash
	for _, assignment := range overrides {
		mistakes.Add(root.Place, s.override(assignment))
	}
	s.Name = r.name(root, path)
	s.spellOutDefaults()
	r.sections(s)
	if len(s.Stages) == 0 && len(mistakes.Errors) == 0 {
		mistakes.Put(root.Errorf("the spec has no stages").
			WithHint("add some under `stages:`; `xp stages` lists the kinds"))
	}
	r.distinctStages(s.AllStages())
	return s, nil
}

func checkFormat(root *Node) error {
	version := root.Get("xp")
	if !version.Given() {
		return nil
	}
	if number, _ := eval.Integer(version.Value); number == Format {
		return nil
	}
	return version.Errorf("this xp reads specs of format %d, not %s", Format, version.Describe()).
		WithHint("write `xp: %d`, or upgrade xp", Format)
}

// spellOutDefaults writes the format and the name into the spec, so that its copy in a version means the same.
func (s *Spec) spellOutDefaults() {
	root := s.root
	root.remove("xp")
	root.remove("name")
	format := Entry{"xp", root.Place, FromData(Format, root.Place)}
	name := Entry{"name", root.Place, FromData(s.Name, root.Place)}
	root.Entries = slices.Insert(root.Entries, 0, format, name)
}

func (r reader) sections(s *Spec) {
	section := s.root.Get
	s.Title = r.templates(section("title"))
	s.Description = r.templates(section("description"))
	s.Publish = section("publish")
	s.Documents = section("documents")
	s.Slurm = r.templates(section("slurm"))
	s.Params = r.params(section("params"))
	s.Sweep = r.sweep(section("sweep"), section("params").Keys())
	s.Stages = r.stages(section("stages"), false)
	s.Summary = r.stages(section("summary"), true)
	s.Branches = r.entries(section("branches"), "branches")
	s.Metrics = r.formulas(section("metrics"), "metric")
	s.Findings = r.formulas(section("findings"), "finding")
	s.Expect = r.expectations(section("expect"), nil)
	s.joinGroups()
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// keywords mean something else in an expression.
	keywords = []string{
		"true", "false", "nil", "not", "and", "or", "in", "let", "if", "else",
		"matches", "contains", "startsWith", "endsWith",
	}
	// OwnColumns are in metrics.csv beside the parameters and metrics.
	OwnColumns = []string{"point", "status"}
)

func (r reader) name(root *Node, path string) string {
	name := nameOf(root, path)
	place := root.Place
	if given := root.Get("name"); given.Given() {
		place = given.Place
	}
	unsafe := func(c rune) bool {
		return c < ' ' || c == utf8.RuneError || strings.ContainsRune(`/\:*?"<>|@$`, c)
	}
	if !filepath.IsLocal(name) || name[0] == '.' || len(name) > 200 || strings.ContainsFunc(name, unsafe) {
		r.mistakes.Put(place.Errorf("%q cannot name a results folder", name).
			WithHint("give a `name` of letters, digits, - and _"))
	}
	return name
}

// entries returns the entries of a node that must be a map, if it is given.
func (r reader) entries(node *Node, what string) []Entry {
	if node.Given() && node.Kind != Map {
		r.mistakes.Put(node.Errorf("%s must be a map, not %s", what, node.Describe()).
			WithHint("write one `name: value` on each line"))
	}
	return node.Pairs()
}

func (r reader) onlyKeys(node *Node, known []string, what string) {
	OnlyKeys(node, known, what, r.mistakes)
}

// OnlyKeys reports the keys of a map that are not among known. what says what a key is.
func OnlyKeys(node *Node, known []string, what string, mistakes *diag.List) {
	for _, entry := range node.Pairs() {
		if !mistakes.Full() && !slices.Contains(known, entry.Key) {
			mistakes.Put(entry.KeyPlace.Errorf("unknown %s %q", what, entry.Key).
				WithHint("%s", stages.Suggest(entry.Key, known)))
		}
	}
}

// checkColumnName checks the name of something that expressions read and metrics.csv lists.
func (r reader) checkColumnName(entry Entry, what string) {
	switch {
	case !identifier.MatchString(entry.Key):
		r.mistakes.Put(entry.KeyPlace.Errorf("%q cannot name a %s", entry.Key, what).
			WithHint("use letters, digits and _, and begin with a letter"))
	case slices.Contains(keywords, entry.Key) || slices.Contains(OwnColumns, entry.Key):
		r.mistakes.Put(entry.KeyPlace.Errorf("the name %q is taken", entry.Key).
			WithHint("call the %s something else", what))
	}
}

func (r reader) params(section *Node) []Entry {
	params := r.entries(section, "params")
	section.ignoreOrder()
	for _, param := range params {
		r.checkColumnName(param, "parameter")
		r.templates(param.Node)
	}
	return params
}

// formulas reads metrics or findings.
func (r reader) formulas(section *Node, what string) []Entry {
	var formulas []Entry
	for _, formula := range r.entries(section, what+"s") {
		if formula.Given() {
			r.checkColumnName(formula, what)
			r.expression(formula.Node)
			formulas = append(formulas, formula)
		}
	}
	return formulas
}
