package publish

import (
	"strconv"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// Settings lists what a published file or a marker may say, with what each is for.
var Settings = stages.Labelled[string]{
	{Label: "from", Value: "a stage's output, a metric, a finding or a parameter; or sweep, findings, metrics or params; or a list of numbers"},
	{Label: "at", Value: "the parameters of one point of the sweep"},
	{Label: "format", Value: "how numbers are written, as in %.2f; or a format for each name or column"},
	{Label: "columns", Value: "the columns of a table to show, as a list, or as a map from each to its heading"},
	{Label: "take", Value: "how many of a table's rows to show"},
	{Label: "prefix", Value: "text before each number's name, so that several specs can serve one paper"},
	{Label: "tolerance", Value: "the relative difference in a float that --check --run lets pass; by default 1e-6"},
}

// defaultTolerance covers the last digits of a float32.
const defaultTolerance = 1e-6

// markerForm stands where a file has its extension.
const markerForm = "a marker"

// request is one published file, or one marker.
type request struct {
	target target
	form   string // the file's extension, or markerForm
	marker string // what the marker says after its spec's name

	settings  *spec.Node
	from      []*spec.Node
	at        []spec.Entry
	format    *format
	formats   map[string]*format
	columns   []spec.Entry // each with its heading, if it has another
	take      int
	prefix    string
	tolerance float64

	source source
}

// readRequest returns nil for settings that have a mistake.
func readRequest(node *spec.Node, mistakes *diag.List) *request {
	before := len(mistakes.Errors)
	if node.Kind != spec.Map {
		node = &spec.Node{Place: node.Place, Kind: spec.Map, Entries: []spec.Entry{{Key: "from", KeyPlace: node.Place, Node: node}}}
	}
	r := &request{settings: node, from: node.Get("from").AsList(), formats: map[string]*format{}, tolerance: defaultTolerance}
	spec.OnlyKeys(node, Settings.Labels(), "setting", mistakes)
	if len(r.from) == 0 && len(mistakes.Errors) == before {
		mistakes.Put(node.Errorf("this does not say what to publish").WithHint("name a stage, a metric or a finding, alone or under `from`"))
	}
	for _, entry := range node.Entries {
		if entry.Given() {
			mistakes.Add(entry.Place, r.set(entry.Key, entry.Node))
		}
	}
	if len(mistakes.Errors) > before || len(r.from) == 0 {
		return nil
	}
	return r
}

func (r *request) set(setting string, node *spec.Node) (err error) {
	switch setting {
	case "from":
		return names(setting, r.from)
	case "at":
		if r.at = node.Entries; node.Kind != spec.Map {
			return node.Errorf("at must be a map, not %s", node.Describe()).WithHint("give the point's parameters, as in {size: 8}")
		}
	case "format":
		if node.Kind != spec.Map {
			r.format, err = parseFormat(node)
		}
		for i := 0; i < len(node.Entries) && err == nil; i++ {
			r.formats[node.Entries[i].Key], err = parseFormat(node.Entries[i].Node)
		}
	case "columns":
		if r.columns = node.Entries; node.Kind != spec.Map {
			for _, item := range node.AsList() {
				r.columns = append(r.columns, spec.Entry{Key: item.Text, KeyPlace: item.Place})
			}
			return names(setting, node.AsList())
		}
	case "take":
		if r.take, err = strconv.Atoi(node.Text); err != nil || r.take < 1 {
			return node.Errorf("take must be a whole number of at least 1, not %s", node.Describe())
		}
	case "prefix":
		if r.prefix = node.Text; !macroName().MatchString(node.Text) {
			return node.Errorf("a prefix has only letters, digits and _ . : / -")
		}
	case "tolerance":
		if r.tolerance, err = strconv.ParseFloat(node.Text, 64); err != nil || !(r.tolerance >= 0 && r.tolerance < 1) {
			return node.Errorf("tolerance must be a number from 0 to below 1, not %s", node.Describe())
		}
	}
	return err
}

func names(setting string, items []*spec.Node) error {
	for _, item := range items {
		if item.Kind != spec.Scalar || item.Text == "" {
			return item.Errorf("%s takes a name or a list of names, not %s", setting, item.Describe())
		}
	}
	return nil
}

// checkNames holds the columns and formats that the request names against those that there are.
func (r *request) checkNames(what string, known []string) error {
	var mistakes diag.List
	spec.OnlyKeys(&spec.Node{Entries: r.columns}, known, what, &mistakes)
	spec.OnlyKeys(r.settings.Get("format"), known, what, &mistakes)
	return mistakes.Err()
}
