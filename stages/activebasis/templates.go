package activebasis

import (
	"cmp"
	"hash/crc32"
	"io"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/pack"
	"github.com/xp/xp/stages/internal/slice"
)

// Templates is a list of active basis templates, with their scores for the images that they were learned from.
type Templates struct {
	model  model
	source source
	list   []template
	scores []float32 // by template, then by image
	origin origin
}

// origin says how a list of templates came about, and so what its order means.
type origin string

const (
	fromSeeds    origin = "seeds" // one for each image
	fromChoice   origin = "choice"
	fromClusters origin = "clusters"
	fromLabels   origin = "labels"
	fromAll      origin = "all" // one for all the images
)

// template is a sketch, and the images that belong to it.
type template struct {
	Seed     int // the image that it grew from, or noSeed
	Elements []element
	Members  []member // its neighbours or its cluster, by ascending image
}

const noSeed = -1

// source describes the images that templates were learned from.
type source struct {
	Count    int
	Checksum uint32
	Labels   stages.Labels
}

func sourceOf(images *stages.Images) source {
	var checksum uint32
	var pixels []float64
	for i := range images.Count {
		checksum = crc32.Update(checksum, crc32.IEEETable, pack.Raw(images.ReadFloats(&pixels, i, i+1)))
	}
	return source{images.Count, checksum, images.Labels()}
}

// total returns the weighted sum of the members' scores.
func (t template) total() (total float64) {
	for _, m := range t.Members {
		total += float64(m.Weight * m.Score)
	}
	return total
}

// seed returns the seed as a table's cell.
func (t template) seed() any {
	if t.Seed == noSeed {
		return nil
	}
	return t.Seed
}

// scoresOf returns template i's score for each image.
func (t *Templates) scoresOf(i int) []float32 { return t.scores[i*t.source.Count:][:t.source.Count] }

// byTotal returns the templates' positions, from the highest total down. Ties go to the lowest seed.
func (t *Templates) byTotal() []int {
	totals := make([]float64, len(t.list))
	for i, own := range t.list {
		totals[i] = own.total()
	}
	order := slice.UpTo(len(t.list))
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(t.list[a].Seed, t.list[b].Seed))
	})
	return order
}

// pick returns the templates at the given positions.
func (t *Templates) pick(positions []int) *Templates {
	picked := &Templates{model: t.model, source: t.source, origin: fromChoice}
	for _, i := range positions {
		picked.list, picked.scores = append(picked.list, t.list[i]), append(picked.scores, t.scoresOf(i)...)
	}
	return picked
}

// purity returns the share of all members that have the commonest label of their template, or nil without labels or
// members.
func (t *Templates) purity() *float64 {
	if !t.source.Labels.Given() || len(t.list) == 0 {
		return nil
	}
	var agreeing, members int
	for _, own := range t.list {
		counts, most := map[int32]int{}, 0
		for _, m := range own.Members {
			label := t.source.Labels.Codes[m.Image]
			counts[label]++
			most = max(most, counts[label])
		}
		agreeing, members = agreeing+most, members+len(own.Members)
	}
	return new(float64(agreeing) / float64(members))
}

// TemplatesType is the type of *Templates.
var TemplatesType = &stages.Type{
	Name: "templates", Decode: decodeTemplates,
	Example: []any{template{Elements: make([]element, 1), Members: make([]member, 1)}.view()},
}

func (*Templates) Type() *stages.Type { return TemplatesType }

// View returns a list with each template's seed, total, members and elements.
func (t *Templates) View() (any, error) {
	views := make([]any, len(t.list))
	for i, own := range t.list {
		views[i] = own.view()
	}
	return views, nil
}

func (t template) view() map[string]any {
	members, elements := make([]any, len(t.Members)), make([]any, len(t.Elements))
	for i, m := range t.Members {
		members[i] = m.Image
	}
	for i, e := range t.Elements {
		fields := map[string]any{}
		for c, cell := range e.cells() {
			fields[elementColumns[c]] = cell
		}
		elements[i] = fields
	}
	return map[string]any{"seed": t.seed(), "total": t.total(), "members": members, "elements": elements}
}

var elementColumns = []string{"row", "column", "orientation", "mean", "weight", "log_z"}

// cells returns the element as users see it, with rows and columns from 1.
func (e element) cells() []any { return []any{e.Y + 1, e.X + 1, e.K, e.Mean, e.Weight, e.LogZ} }

// Export returns a table of all elements, and a matrix of the scores with a row for each template.
func (t *Templates) Export() []stages.Part {
	elements := stages.Part{Suffix: ".csv", Write: func(w io.Writer) error {
		var rows [][]any
		for i, own := range t.list {
			for _, e := range own.Elements {
				rows = append(rows, append([]any{i, own.seed()}, e.cells()...))
			}
		}
		return stages.NewTable(append([]string{"template", "seed"}, elementColumns...), rows).WriteSpreadsheet(w)
	}}
	scores := &stages.Array{Rows: len(t.list), Columns: t.source.Count, Singles: t.scores}
	return append(scores.Export(), elements)
}

type templatesHeader struct {
	Model  model
	Source source
	List   []template
	Origin origin
}

func (t *Templates) Encode(w io.Writer) error {
	return pack.Write(w, templatesHeader{t.model, t.source, t.list, t.origin}, pack.Raw(t.scores))
}

func decodeTemplates(data []byte) (stages.Value, error) {
	var header templatesHeader
	blocks, err := pack.Read(data, &header, 1)
	if err != nil {
		return nil, err
	}
	return &Templates{header.Model, header.Source, header.List, pack.FromRaw[float32](blocks[0]), header.Origin}, nil
}
