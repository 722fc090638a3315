package command

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestThreadsFollowTheStageThenItsCPUsThenTheUser(t *testing.T) {
	needsUnix(t)
	t.Setenv("OMP_NUM_THREADS", "7")
	t.Setenv("MKL_NUM_THREADS", "6")
	for _, c := range []struct {
		cpus int
		env  map[string]string
		want string
	}{
		{0, nil, "7,6"},
		{2, nil, "2,2"},
		{2, map[string]string{"OMP_NUM_THREADS": "1"}, "1,"},
	} {
		in := writing(`echo "$OMP_NUM_THREADS,$MKL_NUM_THREADS" > out.txt`)
		in.Env = c.env
		w := newWork(t)
		w.Provisions().CPUs = c.cpus
		out, err := run(t.Context(), w, in)
		if err != nil {
			t.Fatal(err)
		}
		if got := viewOf(t, out.Outputs["out"]); got != c.want {
			t.Errorf("with %d CPUs and %v: got %v, want %s", c.cpus, c.env, got, c.want)
		}
	}
}

func TestTheTemporaryFolderHasAShortNameWhileTheCommandRuns(t *testing.T) {
	long := filepath.Join(t.TempDir(), strings.Repeat("x", 100))
	if err := os.Mkdir(long, 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", long)
	in := writing(`mkdir "$TMPDIR/a"; : > "$TMPDIR/a/b"; chmod 500 "$TMPDIR/a"; echo "$TMPDIR" > out.txt`)
	name := viewOf(t, outputOf(t, in)).(string)
	if _, err := os.Lstat(name); err == nil || len(name) > maxTempPath {
		t.Errorf("it was %s, which is long or is still there", name)
	}
}

func TestLibraryPathsArrive(t *testing.T) {
	t.Setenv("DYLD_LIBRARY_PATH", "/my libs")
	wantText(t, writing(`echo "$DYLD_LIBRARY_PATH" > out.txt`), "/my libs")
}
