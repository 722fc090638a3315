package imageset

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
	"github.com/xp/xp/stages/internal/npy"
	"github.com/xp/xp/stages/internal/pack"
)

// files maps names to contents. The name "labels" is given as that setting. One other file is the path; more are a folder.
type files map[string]string

func (f files) load(t testing.TB, source Source) (*stages.Images, []string, error) {
	folder := t.TempDir()
	source.Path = stages.Path{Written: "data", Name: "pets", Location: folder, Folder: true}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		path := source.Path.Locate(name)
		os.MkdirAll(filepath.Dir(path), 0o777)
		if err := os.WriteFile(path, []byte(f[name]), 0o666); err != nil {
			t.Fatal(err)
		}
		if name == "labels" {
			source.Labels = stages.Path{Written: name, Location: path}
		} else {
			source.Path.Files = append(source.Path.Files, name)
		}
	}
	if names := source.Path.Files; len(names) == 1 {
		source.Path = stages.Path{Written: names[0], Name: names[0], Location: source.Path.Locate(names[0])}
	}
	if err := source.Check(); err != nil {
		return nil, nil, err
	}
	w := stages.WorkFor(&driver.Provisions{Grant: driver.NewFixedGrant(2, 64<<20)})
	images, err := source.Load(context.Background(), w)
	return images, w.Notes(), err
}

// sample is two images of 2×2, which every form must give.
var sample = []uint8{0, 51, 102, 255, 204, 0, 153, 51}

const (
	sampleRows = "7,0,51,102,255\n3,204,0,153,51\n"
	labelled   = "2×2 [0 51 102 255 204 0 153 51] [7 3]"
	unlabelled = "2×2 [0 51 102 255 204 0 153 51] [<nil> <nil>]"
	worded     = "2×2 [0 51 102 255 204 0 153 51] [cat dog]"
)

type example struct {
	files
	Source
	want string // a description of the images, or a part of an error or note
}

func check(t *testing.T, examples map[string]example) {
	for name, example := range examples {
		images, notes, err := example.load(t, example.Source)
		got := fmt.Sprint(err)
		if err == nil {
			labels := make([]any, images.Count)
			for i := range labels {
				labels[i] = images.Label(i)
			}
			kind := ""
			if images.IsFloat() {
				kind = "floats "
			}
			pixels := images.ReadFloats(nil, 0, images.Count)
			got = fmt.Sprintf("%d×%d %s%v %v %s", images.Height, images.Width, kind, pixels, labels, notes)
		}
		if !strings.Contains(got, example.want) {
			t.Errorf("%s:\n got %s\nwant %s", name, got, example.want)
		}
	}
}

func gzipped(data string) string {
	var buffer bytes.Buffer
	w := gzip.NewWriter(&buffer)
	w.Write([]byte(data))
	w.Close()
	return buffer.String()
}

func zipped(members files) string {
	var buffer bytes.Buffer
	w := zip.NewWriter(&buffer)
	for name, data := range members {
		member, _ := w.Create(name + ".npy")
		member.Write([]byte(data))
	}
	w.Close()
	return buffer.String()
}

func npyOf[T pack.Numeric](element npy.Element, values []T, shape ...int) string {
	var buffer bytes.Buffer
	npy.WriteHeader(&buffer, element, shape...)
	return buffer.String() + string(pack.Raw(values))
}

func idxOf(values []uint8, shape ...uint32) string {
	header, _ := binary.Append([]byte{0, 0, 8, byte(len(shape))}, binary.BigEndian, shape)
	return string(header) + string(values)
}

func sampleAs[T pack.Numeric](convert func(v float64) T) (values []T) {
	for _, v := range sample {
		values = append(values, convert(float64(v)))
	}
	return values
}

func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		sampleRows, "Title\n;label;a\n0;x;0,5\n", "name y a b c d\nq 1 1e0 2 3 4\n", idxOf(sample, 2, 2, 2), gzipped(sampleRows),
		npyOf(npy.Float32, make([]float32, 12), 1, 3, 2, 2), zipped(files{"x": npyOf(npy.Uint8, sample, 2, 4), "y": npyOf(npy.Uint8, sample[:2], 2)}),
	} {
		f.Add(seed, "", 0)
		f.Add(seed, "id,label\n1,a\n2,b\n", 2)
	}
	f.Fuzz(func(t *testing.T, data, labels string, side int) {
		input := files{"data": data}
		if labels != "" {
			input["labels"] = labels
		}
		images, _, err := input.load(t, Source{Height: side & 3, Width: side & 3})
		if err != nil {
			if strings.Contains(err.Error(), "panicked") {
				t.Fatal(err)
			}
			return
		}
		for _, pixel := range images.ReadFloats(nil, 0, images.Count) {
			if !(pixel >= 0 && pixel <= 255) {
				t.Fatalf("a pixel is %v", pixel)
			}
		}
	})
}
