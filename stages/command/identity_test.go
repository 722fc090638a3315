package command

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
)

func TestVariablesThatCanChangeAResultAreInTheKey(t *testing.T) {
	in := commandIn{Run: script(`cat "$TOKEN"`), Inherit: []string{"SITE"}, Secrets: []string{"TOKEN"}}
	for name, want := range map[string]bool{"LD_LIBRARY_PATH": true, "VIRTUAL_ENV": false, "SITE": true, "TOKEN": false, "HOME": false, "CUDA_VISIBLE_DEVICES": false, "OTHER": false} {
		if got := changesKey(t, in, func() { t.Setenv(name, "/some/"+name) }); got != want {
			t.Errorf("%s changes the key: %v, want %v", name, got, want)
		}
	}
}

func TestVersionsAreInTheKeyAndRunOnceARun(t *testing.T) {
	folder := t.TempDir()
	in := commandIn{
		Run:      script("true"),
		Reads:    map[string]stages.Path{"library": put(t, folder, "library", "1.0")},
		Versions: []stages.Script{script(`echo >> ` + folder + `/runs; cat "$library" >&2`)},
	}
	if !changesKey(t, in, func() { put(t, folder, "library", "1.1") }) {
		t.Error("a new version leaves the key as it was")
	}
	put(t, folder, "runs", "")
	sweep := host{}
	for seed := range 3 {
		in.Env = map[string]string{"seed": strconv.Itoa(seed)}
		if _, err := in.Identity(t.Context(), sweep); err != nil {
			t.Fatal(err)
		}
	}
	if runs, _ := os.ReadFile(filepath.Join(folder, "runs")); len(runs) != 1 {
		t.Errorf("it ran %d times", len(runs))
	}
	in.Versions = []stages.Script{script("echo broken; exit 2")}
	if _, err := in.Identity(t.Context(), sweep); err == nil || !strings.Contains(err.Error(), "exit status 2\nits log ends:\n  broken") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkIdentity(b *testing.B) {
	in, sweep := writing(`echo "$i" > out.txt`, "i", "1"), host{}
	for b.Loop() {
		if _, err := in.Identity(b.Context(), sweep); err != nil {
			b.Fatal(err)
		}
	}
}
