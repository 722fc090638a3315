package spec

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// Stage is one stage as it was written.
type Stage struct {
	diag.Place
	Name      string
	Kind      *stages.Kind // nil where `use` is wrong
	InSummary bool
	Broken    bool // a mistake in it has been reported

	Settings                     map[string]*Node // by field
	If, Caption, Save, Resources *Node

	Nested   *Nested // of a stage that is a spec, unless that cannot be read
	Replaces *Stage  // of a StandInKind: what the spec itself had there, if anything
}

// Readers returns the parts of a stage that may name other stages: its settings, or an inner spec's inputs and imports.
func (s *Stage) Readers() []*Node {
	nodes := slices.Collect(maps.Values(s.Settings))
	if s.Nested != nil {
		for _, input := range s.Nested.Inputs {
			nodes = append(nodes, input.Node)
		}
		for _, imported := range s.Nested.Imports {
			nodes = append(nodes, imported.Node)
		}
	}
	return nodes
}

// Nodes returns all parts of a stage that see the names of its spec. Some are nil.
func (s *Stage) Nodes() []*Node { return append(s.Readers(), s.If, s.Caption, s.Save, s.Resources) }

// SweepTable is the input by which summary stages read the parameters and metrics of all points.
const SweepTable = "sweep"

// RankingTable is the settings of a sweep that has a goal, best first. Unlike SweepTable, the word is not reserved.
const RankingTable = "ranking"

// CommonSettings lists what any stage may have, with what each is for.
var CommonSettings = stages.Labelled[string]{
	{Label: "use", Value: "the kind of stage"},
	{Label: "if", Value: "an expression; where it is false, the stage and whatever needs it are left out"},
	{Label: "caption", Value: "text for the report"},
	{Label: "save", Value: "true, false, or the outputs to write to the results folder"},
	{Label: "resources", Value: "the cpus, gpus, memory and time that it needs"},
}

// ResourceNames lists the keys of resources.
var ResourceNames = []string{"cpus", "gpus", "memory", "time"}

var stageName = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

const longestStageName = 100

func (r reader) stages(section *Node, inSummary bool) []*Stage {
	var list []*Stage
	section.ignoreOrder()
	for _, entry := range r.entries(section, "the stages") {
		before := len(r.mistakes.Errors)
		stage := r.stage(entry)
		stage.InSummary = inSummary
		stage.Broken = len(r.mistakes.Errors) > before || stage.Kind == nil
		list = append(list, stage)
	}
	return list
}

func (r reader) stage(entry Entry) *Stage {
	stage := &Stage{Place: entry.KeyPlace, Name: entry.Key, Settings: map[string]*Node{}}
	if !stageName.MatchString(stage.Name) || len(stage.Name) > longestStageName || stage.Name == SweepTable {
		r.mistakes.Put(stage.Errorf("%q cannot name a stage", stage.Name).
			WithHint("use letters, digits and _, begin with a letter, and avoid the word %s", SweepTable))
	}
	stage.Kind = r.kind(entry)
	if stage.Kind == nil {
		return stage
	}
	entry.ignoreOrder()
	if stage.Kind == NestedKind {
		stage.Nested = r.nested(entry)
	} else {
		r.settings(entry, stage)
	}
	if condition := entry.Get("if"); condition.Given() {
		stage.If = r.expression(condition)
	}
	stage.Caption = r.templates(entry.Get("caption"))
	stage.Save = r.templates(entry.Get("save"))
	stage.Resources = r.templates(entry.Get("resources"))
	return stage
}

func (r reader) settings(entry Entry, stage *Stage) {
	var known []string
	for _, field := range stage.Kind.Fields() {
		known = append(known, field.Name)
	}
	before := len(r.mistakes.Errors)
	r.onlyKeys(entry.Node, append(known, CommonSettings.Labels()...), stage.Kind.Name+" setting")
	misspelt := len(r.mistakes.Errors) > before
	var missing []string
	for _, field := range stage.Kind.Fields() {
		if node := entry.Get(field.Name); node.Given() {
			stage.Settings[field.Name] = node
			r.setting(node, field.Syntax)
		} else if field.Required && !misspelt {
			missing = append(missing, "`"+field.Name+"`")
		}
	}
	if len(missing) > 0 {
		r.mistakes.Put(stage.Errorf("%s needs %s", stage.Name, strings.Join(missing, " and ")).
			WithHint("`xp stages %s` describes its settings", stage.Kind.Name))
	}
}

func (r reader) kind(stage Entry) *stages.Kind {
	use := stage.Get("use")
	if !use.Given() {
		r.mistakes.Put(stage.KeyPlace.Errorf("the stage %s does not say what kind it is", stage.Key).
			WithHint("add `use: KIND`; `xp stages` lists the kinds"))
		return nil
	}
	var names []string
	for _, kind := range append(slices.Clip(r.kinds), NestedKind) {
		if kind.Name == use.Text {
			return kind
		}
		names = append(names, kind.Name)
	}
	r.mistakes.Put(use.Errorf("unknown kind of stage %q", use.Text).WithHint("%s", stages.Suggest(use.Text, names)))
	return nil
}

// setting compiles what a setting's syntax calls for.
func (r reader) setting(node *Node, syntax *driver.Syntax) {
	node.unordered = syntax.Form == driver.MapForm
	switch {
	case syntax.Form == driver.ScriptForm:
		node.Variables = shellVariables(node.Text)
	case syntax.Form == driver.ExprForm:
		r.expression(node)
		if !node.Broken {
			_ = node.compileTemplate() // a whole ${…} may name a parameter that holds the expression
		}
	case syntax.Form == driver.IntForm || syntax.Form == driver.FloatForm:
		if n, whole := eval.Integer(node.Value); whole {
			node.Value = n // here 10.0 is 10, also for the spec's hash
		}
		r.templates(node)
	case syntax.Item == nil:
		r.templates(node)
	case node.Kind == Scalar && syntax.Form == driver.ListForm:
		r.setting(node, syntax.Item)
	case node.Kind == Scalar:
		r.templates(node)
	default:
		for _, item := range node.Items {
			r.setting(item, syntax.Item)
		}
		for _, entry := range node.Entries {
			r.setting(entry.Node, syntax.Item)
		}
	}
}

var (
	// variableUse matches a shell's ways to use one: $name, ${name}, ${name:-default}, ${#name} and $((name + 1)).
	variableUse  = driver.LazyRegexp(`\$\{?[#!]?[A-Za-z_]\w*|\$\(\(.*\)\)`)
	variableName = driver.LazyRegexp(`[A-Za-z_]\w*`)
)

// shellVariables returns the names of the variables that a script uses, sorted.
func shellVariables(script string) []string {
	var names []string
	for _, use := range variableUse().FindAllString(script, -1) {
		names = append(names, variableName().FindAllString(use, -1)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Default returns a field's default as if it were written at place, or nil if it has none.
func Default(field *driver.Field, place diag.Place) (*Node, error) {
	if field.Default == "" {
		return nil, nil
	}
	node := plainScalar(field.Default, place)
	if field.Syntax.Form != driver.ExprForm && needsYAML(field.Default) {
		var err error
		node, err = parseYAML(diag.NewSource("the default of "+field.Name, place.Source.Dir, field.Default))
		if err != nil {
			return nil, err
		}
	}
	if field.Syntax.Leaf().Form == driver.ScriptForm {
		node.Walk(func(script *Node) { script.Variables = shellVariables(script.Text) })
	}
	return node, nil
}

// distinctStages refuses names that would share a folder.
func (r reader) distinctStages(all []*Stage) {
	slices.SortStableFunc(all, func(a, b *Stage) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	for i := 1; i < len(all); i++ {
		if strings.EqualFold(all[i-1].Name, all[i].Name) {
			r.mistakes.Put(all[i].Errorf("there is a stage %s already, at %v", all[i-1].Name, all[i-1].Place).
				WithHint("rename one of them"))
		}
	}
}
