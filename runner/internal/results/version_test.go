package results

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
)

func must(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func text(content string) Content {
	return Written(func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
}

// awkwardPoint holds what JSON loses easily.
func awkwardPoint() *Point {
	var ordered eval.Map
	ordered.Set("z", true)
	ordered.Set("a", 1.0)
	key := digest.Sum(nil)
	computation := &Computation{
		Key:      key,
		Identity: Pairs[string]{{Label: "xp", Value: "1"}},
		Outputs:  []Output{{Name: "n", Value: Cell{0}}, {Name: "t", Value: Cell{"1"}}},
	}
	return &Point{
		Label:  "z=1",
		Status: Failed,
		Params: Pairs[any]{
			{Label: "z", Value: math.MaxInt64},
			{Label: "a", Value: []any{1, 0.1, "<&>", nil}},
			{Label: checksumStart, Value: ordered},
		},
		Metrics:  Pairs[any]{{Label: "empty"}, {Label: "whole", Value: 2.0}},
		Failures: []Failure{{What: "s", Message: "it: broke", LogEnd: "two\nlines"}},
		Steps:    []Step{{Stage: "s", Key: key, Computation: computation}},
	}
}

// commit writes a version of one point, with a file whose name is not UTF-8 where the system allows that.
func commit(t testing.TB, series Series, content Content) (Version, *Manifest) {
	draft, err := series.Begin(context.Background())
	must(t, err)
	defer draft.Close()
	file := File{Output: "out", Path: "s/out.txt"}
	if runtime.GOOS == "linux" {
		file.Path = "s/caf\xe9.txt"
	}
	must(t, draft.Add(&file, content))
	point := awkwardPoint()
	point.Steps[0].Files = []File{file}
	m := NewManifest(Header{
		Format: Format,
		Name:   "spec",
		Status: Failed,
		Swept:  []string{"z"},
		Stages: []Stage{{Name: "s"}},
	})
	m.Put(point)
	version, err := draft.Finish(m, false)
	must(t, err)
	return version, m
}

func TestAManifestReadsBack(t *testing.T) {
	version, want := commit(t, Series(t.TempDir()), text("content"))
	got, err := version.Manifest()
	must(t, err)
	point := got.Point(0)
	if !reflect.DeepEqual(point, want.Point(0)) {
		t.Errorf("got  %+v\nwant %+v", point, want.Point(0))
	}
	header, err := version.Header()
	must(t, err)
	if !reflect.DeepEqual(*header, want.Header) || !reflect.DeepEqual(got.Header, want.Header) {
		t.Errorf("its header is %+v", header)
	}
}

// fill gives every field below v a value that is not zero.
func fill(v reflect.Value, depth int) {
	if depth > 8 { // points hold inner points
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, depth+1)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), depth)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), depth)
	case reflect.Array:
		fill(v.Index(0), depth)
	case reflect.Interface:
		v.Set(reflect.ValueOf([]any{math.Inf(1), "a", nil, true, 3, []any{}}))
	case reflect.String:
		v.SetString("text")
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

func TestARecordKeepsEveryField(t *testing.T) {
	want := new(Point)
	fill(reflect.ValueOf(want).Elem(), 0)
	m := NewManifest(Header{})
	m.records.large = true
	// A run is encoded in its first point, and shared by the later ones.
	for range 3 {
		m.Put(want)
		if got := m.Point(want.Index); got == want || !reflect.DeepEqual(got, want) {
			t.Errorf("codec.go loses a field:\ngot  %+v %+v\nwant %+v %+v",
				got, got.Steps[0].Computation, want, want.Steps[0].Computation)
		}
	}
}

func TestManyRecordsMoveToDisk(t *testing.T) {
	const count = 10_000
	m := NewManifest(Header{})
	label := func(i int) string { return strings.Repeat(strconv.Itoa(i), 200) }
	var computation *Computation
	for i := count - 1; i >= 0; i-- {
		// Pairs of points share a run, and there are more such runs than are kept.
		if i%2 == 1 {
			computation = &Computation{Use: strconv.Itoa(i / 2)}
		}
		m.Put(&Point{Index: i, Label: label(i), Steps: []Step{{Computation: computation}}})
	}
	next := 0
	for point := range m.Points() {
		if point.Index != next || point.Label != label(next) || point.Steps[0].Computation.Use != strconv.Itoa(next/2) {
			t.Fatalf("point %d came back as %d", next, point.Index)
		}
		next++
	}
	if held := len(m.records.spool.tail); next != count || held > 2*spoolMemory || m.records.points != nil {
		t.Errorf("%d points came back, and %d bytes are in memory", next, held)
	}
}

func readAndHash(paths []string) (hashes []digest.Hash, err error) {
	for _, path := range paths {
		hash, err := digest.SumFile(path)
		if err != nil {
			return nil, err
		}
		hashes = append(hashes, hash)
	}
	return hashes, nil
}

func TestAnyFlippedByteIsNoticed(t *testing.T) {
	version, m := commit(t, Series(t.TempDir()), text("content"))
	if _, intact := version.Intact(readAndHash); !intact {
		t.Fatal("a new version is not intact")
	}
	for _, name := range []string{ManifestFile, m.Point(0).Steps[0].Files[0].Path} {
		data, err := os.ReadFile(version.Path(name))
		must(t, err)
		for at := range data {
			data[at] ^= 1
			must(t, os.WriteFile(version.Path(name), data, 0o666))
			_, intact := version.Intact(readAndHash)
			if _, damage := version.Damage(); intact || !slices.Equal(damage, []string{name + " was changed"}) {
				t.Fatalf("with byte %d of %s flipped, intact is %v and the damage is %q", at, name, intact, damage)
			}
			data[at] ^= 1
		}
		must(t, os.WriteFile(version.Path(name), data, 0o666))
	}
}

func TestVersionsShareALargeFileUnlessItIsDamaged(t *testing.T) {
	large := strings.Repeat("x", largeSize)
	series := Series(filepath.Join(t.TempDir(), "spec"))
	write := func() (string, os.FileInfo) {
		content := text(large)
		content.Hash, content.Size = digest.Sum([]byte(large)), largeSize
		version, m := commit(t, series, content)
		if _, intact := version.Intact(readAndHash); !intact {
			t.Fatalf("%s is not intact", version)
		}
		path := version.Path(m.Point(0).Steps[0].Files[0].Path)
		info, err := os.Stat(path)
		must(t, err)
		return path, info
	}
	path, first := write()
	if _, second := write(); !os.SameFile(first, second) {
		t.Error("the second version has a copy of its own")
	}
	must(t, os.Chmod(path, 0o666))
	must(t, os.WriteFile(path, []byte(strings.ToUpper(large)), 0o666))
	if _, third := write(); os.SameFile(first, third) {
		t.Error("the third version shares a damaged file")
	}
}

func TestADraftThatIsNotFinishedLeavesNothing(t *testing.T) {
	series := Series(t.TempDir())
	draft, err := series.Begin(t.Context())
	must(t, err)
	for _, name := range []string{"../out", "/out", "a/../../out", ""} {
		if draft.AddOwn(name, text("")) == nil {
			t.Errorf("%q names a file", name)
		}
	}
	broken := Written(func(io.Writer) error { panic("broken") })
	if err := draft.AddOwn("a", broken); err == nil || errors.Is(err, ErrUnwritable) {
		t.Errorf("a part that panics gives %v", err)
	}
	draft.Close()
	if left, _ := filepath.Glob(filepath.Join(string(series), draftPrefix+"*")); left != nil || series.Latest() != "" {
		t.Errorf("it left %v and %q", left, series.Latest())
	}
}

func TestANumberIsNeverUsedAgain(t *testing.T) {
	series := Series(t.TempDir())
	first, _ := commit(t, series, text(""))
	must(t, os.Rename(string(first), string(series.Version(9999))))
	second, _ := commit(t, series, text(""))
	if filepath.Base(string(second)) != "v10000" || series.Latest() != second {
		t.Errorf("after v9999 comes %s, and the latest is %s", second, series.Latest())
	}
	must(t, os.RemoveAll(string(second)))
	os.Remove(series.path(latestLink))
	if third, _ := commit(t, series, text("")); filepath.Base(string(third)) != "v10001" {
		t.Errorf("after v10000 was deleted comes %s", third)
	}
}

func TestBothSidesOfAMergeKeepTheirNumbers(t *testing.T) {
	series := Series(t.TempDir())
	const conflict = "<<<<<<< HEAD\n2\n=======\n4\n>>>>>>> 1234567\n"
	must(t, os.WriteFile(series.path(numberFile), []byte(conflict), 0o666))
	if next, _ := commit(t, series, text("")); next != series.Version(5) {
		t.Errorf("after 2 and 4 comes %s", next)
	}
}

func TestLinkFinishesWhatAKilledProcessBegan(t *testing.T) {
	series := Series(t.TempDir())
	commit(t, series, text(""))
	link := filepath.Join(string(series), "latest")
	if os.Rename(link, filepath.Join(string(series), draftPrefix+"latest")) != nil {
		t.Skip("this system allows no links")
	}
	series.NoteLatest()
	left, _ := filepath.Glob(filepath.Join(string(series), draftPrefix+"*"))
	if target, _ := os.Readlink(link); target != "v0001" || left != nil {
		t.Errorf("latest is %q, beside %v", target, left)
	}
}

func TestALaterFormatAsksForAnUpgrade(t *testing.T) {
	later := strings.NewReader(`{"format": 2, "points": "another shape"}`)
	if _, err := readManifest(later); err == nil || !strings.Contains(err.Error(), "upgrade xp") {
		t.Errorf("the error is %v", err)
	}
}

// Whatever is taken for a manifest can be shown.
func FuzzManifest(f *testing.F) {
	m := NewManifest(Header{Format: Format})
	m.Put(awkwardPoint())
	m.Put(&Point{Index: InSummary, Status: Failed})
	var written strings.Builder
	must(f, m.write(&written, nil))
	f.Add(written.String())
	f.Add(`{"format":1,"swept":["a"],"points":[{"params":{"a":1},"metrics":{"a":[],"point":2,"status":3},"steps":[{}]},` +
		`{"params":{"b":"x"}}],"runs":[{"notes":["n"]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := readManifest(strings.NewReader(text))
		if err != nil {
			return
		}
		m.Notes()
		m.SharedParams()
		must(t, errors.Join(m.Table().WriteSpreadsheet(io.Discard), m.write(io.Discard, nil)))
	})
}
