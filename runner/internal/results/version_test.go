package results

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/stages"
)

func must(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func textPart(text string) stages.Part {
	return stages.Part{Write: func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}}
}

// awkwardManifest holds what JSON loses easily, and the markers by which readers stop early.
func awkwardManifest() *Manifest {
	marks := filesStart + pointsStart + checksumStart
	params := Pairs[any]{{Label: "z", Value: math.MaxInt64}, {Label: "a", Value: []any{1, 0.1, "<&>", nil}}, {Label: marks, Value: map[string]any{"files": true}}}
	key := digest.Sum(nil)
	return &Manifest{
		Header: Header{Format: Format, Name: "spec", Description: strings.Repeat(marks, 1000), Status: OK, Swept: []string{"z"}, PointCount: 1},
		Points: []*Point{{Label: "z=1", Status: OK, Params: params, Metrics: Pairs[any]{{Label: "empty"}}, Steps: []Step{{Stage: "s", Key: key}}}},
		Runs:   []*Run{{Key: key, Identity: Pairs[string]{{Label: "xp", Value: "1"}}, Outputs: []Output{{Name: "n", Value: Cell{0}}, {Name: "t", Value: Cell{"1"}}}}},
	}
}

func commit(t testing.TB, series Series, m *Manifest) Version {
	draft, err := series.Begin(context.Background())
	must(t, err)
	defer draft.Close()
	must(t, draft.Add("s/out.txt", textPart("content")))
	version, err := draft.Finish(m, false)
	must(t, err)
	return version
}

func TestAManifestReadsBack(t *testing.T) {
	want := awkwardManifest()
	version := commit(t, Series(t.TempDir()), want)
	got, err := version.Manifest()
	if must(t, err); !reflect.DeepEqual(got, want) {
		t.Errorf("its points are %+v and its runs %+v", *got.Points[0], *got.Runs[0])
	}
	header, err := version.Header()
	if must(t, err); !reflect.DeepEqual(*header, want.Header) {
		t.Errorf("its header is %.200v", header)
	}
}

func TestAnyFlippedByteIsNoticed(t *testing.T) {
	m := awkwardManifest()
	m.Description = ""
	version, files := commit(t, Series(t.TempDir()), m), &cache.Cache{Dir: t.TempDir()}
	if _, intact := version.Intact(files); !intact || version.Damage(m) != nil {
		t.Fatal("a new version is not intact")
	}
	for _, name := range []string{ManifestFile, "s/out.txt"} {
		text, err := os.ReadFile(version.Path(name))
		must(t, err)
		for at := range text {
			text[at] ^= 1
			must(t, os.WriteFile(version.Path(name), text, 0o666))
			if _, intact := version.Intact(files); intact || !slices.Equal(version.Damage(m), []string{name + " was changed"}) {
				t.Fatalf("with byte %d of %s flipped, intact is %v and the damage is %q", at, name, intact, version.Damage(m))
			}
			text[at] ^= 1
		}
		must(t, os.WriteFile(version.Path(name), text, 0o666))
	}
}

func TestADraftThatIsNotFinishedLeavesNothing(t *testing.T) {
	series := Series(t.TempDir())
	draft, err := series.Begin(t.Context())
	must(t, err)
	for _, name := range []string{"../out", "/out", "a/../../out", ""} {
		if draft.Add(name, textPart("")) == nil {
			t.Errorf("%q names a file", name)
		}
	}
	if err := draft.Add("a", stages.Part{Write: func(io.Writer) error { panic("broken") }}); err == nil || errors.Is(err, ErrUnwritable) {
		t.Errorf("a part that panics gives %v", err)
	}
	draft.Close()
	if left, _ := filepath.Glob(filepath.Join(string(series), draftPrefix+"*")); left != nil || series.Latest() != "" {
		t.Errorf("it left %v and %q", left, series.Latest())
	}
}

func TestNumbersFollowTheHighest(t *testing.T) {
	series := Series(t.TempDir())
	must(t, os.Rename(string(commit(t, series, awkwardManifest())), string(series.Version(9999))))
	if version := commit(t, series, awkwardManifest()); filepath.Base(string(version)) != "v10000" || series.Latest() != version {
		t.Errorf("after v9999 comes %s, and the latest is %s", version, series.Latest())
	}
}

func TestLinkFinishesWhatAKilledProcessBegan(t *testing.T) {
	series := Series(t.TempDir())
	commit(t, series, awkwardManifest())
	link := filepath.Join(string(series), "latest")
	if os.Rename(link, filepath.Join(string(series), draftPrefix+"latest")) != nil {
		t.Skip("this system allows no links")
	}
	series.Link()
	left, _ := filepath.Glob(filepath.Join(string(series), draftPrefix+"*"))
	if target, _ := os.Readlink(link); target != "v0001" || left != nil {
		t.Errorf("latest is %q, beside %v", target, left)
	}
}

func TestALaterFormatAsksForAnUpgrade(t *testing.T) {
	if _, err := parse([]byte(`{"format": 2, "points": "another shape"}`), ""); err == nil || !strings.Contains(err.Error(), "upgrade xp") {
		t.Errorf("the error is %v", err)
	}
}

// Whatever is taken for a manifest can be shown.
func FuzzManifest(f *testing.F) {
	m := awkwardManifest()
	m.Description, m.Summary = "", &Point{Status: Failed}
	var text strings.Builder
	must(f, m.write(&text))
	f.Add(text.String())
	f.Add(`{"format":1,"swept":["a"],"points":[{"params":{"a":1},"metrics":{"a":[],"point":2,"status":3},"steps":[{}]},{"params":{"b":"x"}}],"runs":[{"notes":["n"]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := parse([]byte(text), "")
		if err != nil {
			return
		}
		m.Notes()
		m.SharedParams()
		must(t, errors.Join(m.Table().WriteSpreadsheet(io.Discard), m.write(io.Discard)))
	})
}
