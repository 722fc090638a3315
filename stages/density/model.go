package density

import (
	"context"
	"io"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/matrix"
	"github.com/xp/xp/stages/internal/pack"
)

// Model is a fitted density: all that is needed to encode new patches.
type Model struct {
	form    form
	encoder square
	mean    []float64 // empty unless the patches were centred
}

// form says what a model's numbers mean.
type form struct {
	Prior         prior
	Height, Width int
	Mask          stages.Mask `json:",omitempty"`
}

// ModelType is the type of *Model.
var ModelType = &stages.Type{Name: "density", Decode: decodeModel, Example: new(Model).view()}

func (*Model) Type() *stages.Type { return ModelType }

func (m *Model) View() (any, error) { return m.view(), nil }

func (m *Model) view() map[string]any {
	return map[string]any{"prior": string(m.form.Prior), "height": m.form.Height, "width": m.form.Width}
}

func (m *Model) Encode(w io.Writer) error {
	return pack.Write(w, m.form, pack.Raw(m.encoder.Data), pack.Raw(m.mean))
}

func decodeModel(data []byte) (stages.Value, error) {
	m := new(Model)
	blocks, err := pack.Read(data, &m.form, 2)
	if err != nil {
		return nil, err
	}
	size := len(m.form.Mask.Pixels(m.form.Height * m.form.Width))
	m.encoder = matrix.Of(pack.FromRaw[float64](blocks[0]), size, size)
	m.mean = pack.FromRaw[float64](blocks[1])
	return m, nil
}

// Export returns one matrix: the rows of M, and then the mean that is first taken from a patch.
func (m *Model) Export() []stages.Part {
	size := m.encoder.Rows
	mean := make([]float64, size)
	copy(mean, m.mean)
	return (&stages.Array{Rows: size + 1, Columns: size, Doubles: slices.Concat(m.encoder.Data, mean)}).Export()
}

// Apply returns the code and the log-likelihood of each image.
func (m *Model) Apply(ctx context.Context, w *stages.Work, images *stages.Images) (*stages.Array, []float64, error) {
	if err := m.form.accept("images", images); err != nil {
		return nil, nil, err
	}
	size := m.encoder.Rows
	codes, err := stages.Make[float64](ctx, w, "the codes", images.Count, size)
	if err != nil {
		return nil, nil, err
	}
	likelihoods, err := stages.Make[float64](ctx, w, "the log-likelihoods", images.Count)
	if err != nil {
		return nil, nil, err
	}
	p := patches{images, m.mean}
	logVolume := logDeterminant(m.encoder)
	batches := make([]batch, w.Threads())
	err = w.Each(ctx, images.Count, batchRows, func(worker, from, to int) error {
		b := &batches[worker]
		if b.Multiplier == nil {
			b.Multiplier = matrix.NewMultiplier[float64](nil)
		}
		z := matrix.Of(codes[from*size:to*size], to-from, size)
		x := p.read(&b.buffer, from, to, false)
		if err := b.Multiply(ctx, matrix.Set, z, x, m.encoder.T()); err != nil {
			return err
		}
		for i := range z.Rows {
			likelihoods[from+i] = logVolume + m.form.Prior.logDensity(z.Row(i))
		}
		return nil
	})
	features := &stages.Array{
		Rows:    images.Count,
		Columns: size,
		Doubles: codes,
		Labels:  images.Labels(),
		Tile:    m.form.tile(),
	}
	return features, likelihoods, err
}

func formOf(p prior, images *stages.Images) form {
	return form{p, images.Height, images.Width, images.Mask()}
}

func (f form) tile() stages.Tile { return stages.Tile{Height: f.Height, Width: f.Width, Mask: f.Mask} }

// accept refuses patches, given as the input of that name, that are not cut like those of the fit.
func (f form) accept(input string, images *stages.Images) error {
	if images.Height != f.Height || images.Width != f.Width {
		return stages.BadSetting(input,
			"%s has patches of %d×%d, and the model is for %d×%d; take both in the same way", input, images.Height,
			images.Width, f.Height, f.Width)
	}
	if !slices.Equal(images.Mask(), f.Mask) {
		return stages.BadSetting(input,
			"%s has patches of another shape than the model is for; take both in the same way", input)
	}
	return nil
}
