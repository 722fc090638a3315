package publish

import (
	"slices"
	"strconv"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// Settings lists what a published file or a marker may say, with what each is for.
var Settings = stages.Labelled[string]{
	{Label: "from", Value: "a stage's output, a metric, a finding or a parameter; " +
		"or sweep, findings, metrics or params; or a list of numbers"},
	{Label: "at", Value: "the parameters of one point of the sweep"},
	{Label: "format", Value: "how numbers are written, as in %.2f; " +
		`or one for each name or column, and "*" for the rest`},
	{Label: "columns", Value: "the columns of a table to show, as a list, or as a map from each to its heading; " +
		"acc stands for acc_mean ± acc_sd"},
	{Label: "spread", Value: "what follows ±: sd, the default, or ci95"},
	{Label: "bold", Value: "the columns whose best cell is bold, each with max or min"},
	{Label: "across", Value: "a column whose values become headings"},
	{Label: "by", Value: "with across, the columns that name a row; by default those of parameters and of text"},
	{Label: "booktabs", Value: "true for the rules of LaTeX's booktabs package"},
	{Label: "take", Value: "how many of a table's rows to show"},
	{Label: "prefix", Value: "text before each number's name, so that several specs can serve one paper"},
	{Label: "tolerance", Value: "the relative difference in a float that --check --run lets pass; by default 1e-6"},
}

// defaultTolerance covers the last digits of a float32.
const defaultTolerance = 1e-6

// request is one published file, or one marker.
type request struct {
	target target
	form   form
	marker string // what the marker says after its spec's name

	settings  *spec.Node
	from      []*spec.Node
	at        []spec.Entry
	format    *format
	formats   map[string]*format // by column or name
	prefix    string
	tolerance float64

	// These shape a table.
	columns  []spec.Entry // each with its heading, if it has another
	spread   string       // how the name of the column after ± ends
	bold     map[string]extreme
	across   string
	by       []spec.Entry
	booktabs bool
	take     int

	// resolve finds these.
	source  source
	exactAt map[string]bool // the names in `at` whose values some point has just as they are written
}

// extreme says which end of a column is the best.
type extreme string

const (
	greatest extreme = "max"
	least    extreme = "min"
)

// place is where the request names what it publishes.
func (r *request) place() diag.Place { return r.from[0].Place }

// label names the request in a message.
func (r *request) label() string {
	if r.form == markerForm {
		return string(markerForm)
	}
	return r.target.name
}

// readRequest returns nil for settings that have a mistake.
func readRequest(settings *spec.Node, mistakes *diag.List) *request {
	if settings.Kind != spec.Map {
		from := spec.Entry{Key: "from", KeyPlace: settings.Place, Node: settings}
		settings = &spec.Node{Place: settings.Place, Kind: spec.Map, Entries: []spec.Entry{from}}
	}
	r := &request{settings: settings, spread: "sd", tolerance: defaultTolerance}

	var own diag.List
	spec.OnlyKeys(settings, Settings.Labels(), "setting", &own)
	for _, entry := range settings.Entries {
		if entry.Given() {
			own.Add(entry.Place, r.set(entry.Key, entry.Node))
		}
	}
	if own.Err() == nil && len(r.from) == 0 {
		own.Put(settings.Errorf("this does not say what to publish").
			WithHint("name a stage, a metric or a finding, alone or under `from`"))
	}
	if own.Err() == nil && r.by != nil && r.across == "" {
		own.Put(settings.Get("by").Errorf("by names the rows of a table that has `across`, and this has none"))
	}
	if err := own.Err(); err != nil {
		mistakes.Add(settings.Place, err)
		return nil
	}
	return r
}

func (r *request) set(setting string, node *spec.Node) (err error) {
	switch setting {
	case "from":
		r.from = node.AsList()
		_, err = readNames(setting, node)
	case "at":
		r.at, err = readMap(setting, node, "give the point's parameters, as in {size: 8}")
	case "format":
		err = r.setFormat(node)
	case "columns":
		r.columns, err = readColumns(node)
	case "spread":
		r.spread, err = readChoice(setting, node, "sd", "ci95")
	case "bold":
		r.bold, err = readBold(node)
	case "across":
		r.across, err = readAcross(node)
	case "by":
		r.by, err = readNames(setting, node)
	case "booktabs":
		r.booktabs, err = readSwitch(setting, node)
	case "take":
		r.take, err = readTake(node)
	case "prefix":
		r.prefix, err = readPrefix(node)
	case "tolerance":
		r.tolerance, err = readTolerance(node)
	}
	return err
}

func (r *request) setFormat(node *spec.Node) (err error) {
	if node.Kind != spec.Map {
		r.format, err = parseFormat(node)
		return err
	}
	r.formats = map[string]*format{}
	for _, entry := range node.Entries {
		r.formats[entry.Key], err = parseFormat(entry.Node)
		if err != nil {
			return err
		}
	}
	r.format = r.formats[allOthers]
	return nil
}

// allOthers stands, in a map of formats, for the names that it does not list.
const allOthers = "*"

// namedFormats returns the entries of a map of formats that have to name something.
func (r *request) namedFormats() []spec.Entry {
	entries := slices.Clone(r.settings.Get("format").Pairs())
	return slices.DeleteFunc(entries, func(entry spec.Entry) bool { return entry.Key == allOthers })
}

// readNames returns a name, or a list of them, as the keys of a map without values.
func readNames(setting string, node *spec.Node) ([]spec.Entry, error) {
	var names []spec.Entry
	for _, item := range node.AsList() {
		if item.Kind != spec.Scalar || item.Text == "" {
			return nil, item.Errorf("%s takes a name or a list of names, not %s", setting, item.Describe())
		}
		names = append(names, spec.Entry{Key: item.Text, KeyPlace: item.Place})
	}
	return names, nil
}

func readMap(setting string, node *spec.Node, hint string) ([]spec.Entry, error) {
	if node.Kind != spec.Map {
		return nil, node.Errorf("%s must be a map, not %s", setting, node.Describe()).WithHint("%s", hint)
	}
	return node.Entries, nil
}

func readChoice(setting string, node *spec.Node, one, other string) (string, error) {
	if node.Text != one && node.Text != other {
		return "", node.Errorf("%s must be %s or %s, not %s", setting, one, other, node.Describe())
	}
	return node.Text, nil
}

func readSwitch(setting string, node *spec.Node) (bool, error) {
	on, isBool := node.Value.(bool)
	if !isBool {
		return false, node.Errorf("%s must be true or false, not %s", setting, node.Describe())
	}
	return on, nil
}

func readColumns(node *spec.Node) ([]spec.Entry, error) {
	if node.Kind != spec.Map {
		return readNames("columns", node)
	}
	for _, entry := range node.Entries {
		if entry.Given() && entry.Kind != spec.Scalar {
			return nil, entry.Errorf("a heading is text, not %s", entry.Describe())
		}
	}
	return node.Entries, nil
}

func readBold(node *spec.Node) (map[string]extreme, error) {
	entries, err := readMap("bold", node, "say which end of each column is the best, as in {acc: max, loss: min}")
	if err != nil {
		return nil, err
	}
	bold := map[string]extreme{}
	for _, entry := range entries {
		best, err := readChoice("the best of "+entry.Key, entry.Node, string(greatest), string(least))
		if err != nil {
			return nil, err
		}
		bold[entry.Key] = extreme(best)
	}
	return bold, nil
}

func readAcross(node *spec.Node) (string, error) {
	if node.Kind != spec.Scalar || node.Text == "" {
		return "", node.Errorf("across takes the name of one column, not %s", node.Describe())
	}
	return node.Text, nil
}

func readTake(node *spec.Node) (int, error) {
	rows, err := strconv.Atoi(node.Text)
	if err != nil || rows < 1 {
		return 0, node.Errorf("take must be a whole number of at least 1, not %s", node.Describe())
	}
	return rows, nil
}

func readPrefix(node *spec.Node) (string, error) {
	if node.Kind != spec.Scalar || !macroName().MatchString(node.Text) {
		return "", node.Errorf("a prefix has only letters, digits and _ . : / -")
	}
	return node.Text, nil
}

func readTolerance(node *spec.Node) (float64, error) {
	tolerance, err := strconv.ParseFloat(node.Text, 64)
	if err == nil && tolerance >= 0 && tolerance < 1 {
		return tolerance, nil
	}
	return 0, node.Errorf("tolerance must be a number from 0 to below 1, not %s", node.Describe())
}

var tableSettings = []string{"format", "columns", "spread", "bold", "across", "by", "booktabs", "take"}

// checkSettings refuses the settings that mean nothing for the type that the request has turned out to have.
func (r *request) checkSettings() error {
	suited := []string{"from", "at", "tolerance"}
	switch r.source.typ {
	case stages.NumberType:
		suited = append(suited, "format", "prefix")
	case stages.TableType:
		suited = append(suited, tableSettings...)
	}
	for _, entry := range r.settings.Entries {
		if !slices.Contains(suited, entry.Key) {
			return entry.KeyPlace.Errorf("%s does not apply to a %s", entry.Key, r.source.typ.Name)
		}
	}
	return nil
}

func keys(entries []spec.Entry) []string { return (&spec.Node{Entries: entries}).Keys() }

// onlyKnown refuses each entry whose key is not one of those known. What names the kind of thing that they are.
func onlyKnown(entries []spec.Entry, known []string, what string, mistakes *diag.List) {
	spec.OnlyKeys(&spec.Node{Entries: entries}, known, what, mistakes)
}
