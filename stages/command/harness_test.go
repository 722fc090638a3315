package command

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

func script(text string, params ...string) stages.Script {
	s := stages.Script{Text: text, Params: map[string]string{}}
	for pair := range slices.Chunk(params, 2) {
		s.Params[pair[0]] = pair[1]
	}
	return s
}

// writing returns a command whose one output is out.txt.
func writing(text string, params ...string) commandIn {
	return commandIn{Run: script(text, params...), Outputs: map[string]string{"out": "out.txt"}}
}

func needsUnix(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("it needs a Unix shell and tools")
	}
}

// execute does what the runner would: check, run, and parse the outputs.
func execute(t *testing.T, ctx context.Context, in commandIn) (map[string]stages.Value, *stages.Work, error) {
	t.Helper()
	needsUnix(t)
	w := newWork(t)
	if err := in.Check(); err != nil {
		return nil, w, err
	}
	declared, err := in.Declare()
	if err != nil {
		return nil, w, err
	}
	out, err := run(ctx, w, in)
	for _, output := range declared {
		if err == nil && output.Type != stages.FileType {
			out.Outputs[output.Name], err = output.Views[0].Read(ctx, w, out.Outputs[output.Name].(*stages.File))
		}
	}
	return out.Outputs, w, err
}

func newWork(t *testing.T) *stages.Work {
	temp, err := driver.MakeTemp("")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = driver.RemoveAll(temp) })
	workspace := &driver.Workspace{
		Folder:        t.TempDir(),
		Inputs:        t.TempDir(),
		Checkpoint:    t.TempDir(),
		Temp:          temp,
		Log:           new(bytes.Buffer),
		MarkSucceeded: func() error { return nil },
	}
	return stages.WorkFor(&driver.Provisions{
		Grant:     driver.NewFixedGrant(1, 4<<30),
		TempDir:   func() (string, error) { return t.TempDir(), nil },
		Workspace: func() (*driver.Workspace, error) { return workspace, nil },
	})
}

// outputOf returns the output called out.
func outputOf(t *testing.T, in commandIn) stages.Value {
	t.Helper()
	values, _, err := execute(t, t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return values["out"]
}

func viewOf(t *testing.T, value stages.Value) any {
	t.Helper()
	view, err := value.View()
	if err != nil {
		t.Fatal(err)
	}
	return view
}

func wantText(t *testing.T, in commandIn, want string) {
	t.Helper()
	if got := viewOf(t, outputOf(t, in)); got != want {
		t.Errorf("the command wrote %q, want %q", got, want)
	}
}

func wantError(t *testing.T, in commandIn, want string) {
	t.Helper()
	if _, _, err := execute(t, t.Context(), in); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got the error %v, want %q", in.Run.Text, err, want)
	}
}

// put writes an executable file, and returns it as the runner would.
func put(t *testing.T, folder, name, content string) stages.Path {
	t.Helper()
	location := filepath.Join(folder, name)
	if err := os.MkdirAll(filepath.Dir(location), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(location, []byte(content), 0o777); err != nil {
		t.Fatal(err)
	}
	return stages.Path{Written: name, Name: name, Location: location}
}

// host is one run's stages.Host.
type host map[string]string

func (host) HashFile(path string) (string, error) {
	content, err := os.ReadFile(path)
	return fmt.Sprintf("%x", sha256.Sum256(content)), err
}

func (h host) Once(name string, find func() (string, error)) (answer string, err error) {
	if _, known := h[name]; !known {
		h[name], err = find()
	}
	return h[name], err
}

// changesKey reports whether a command's identity differs in a run after change.
func changesKey(t *testing.T, in commandIn, change func()) bool {
	t.Helper()
	needsUnix(t)
	identify := func() map[string]string {
		facts, err := in.Identity(t.Context(), host{})
		if err != nil {
			t.Fatal(err)
		}
		return facts
	}
	before := identify()
	change()
	return !maps.Equal(before, identify())
}

func (h host) Probe(name string, find func() (string, error)) (string, error) {
	return h.Once(name, find)
}

func logOf(w *stages.Work) string {
	workspace, _ := w.Provisions().Workspace()
	return workspace.Log.(*bytes.Buffer).String()
}
