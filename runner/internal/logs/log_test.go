package logs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestALogKeepsTheLastStateOfALine(t *testing.T) {
	cases := []struct{ name, printed, want string }{
		{"plain", "a\n\n  b", "a\n\n  b"},
		{"Windows", "a\r\nb\r\n", "a\nb\n"},
		{"tqdm", "go\n\r 10%|█   | slow\r100%|████|\nend\n", "go\n100%|████|\nend\n"},
		{"nested tqdm", "\rout 0\n\rin 0\x1b[A\n\rin 1\x1b[A\rout 1\n\rin 2\x1b[A", "out 1\nin 2"},
		{"Keras", "Epoch 1\n\x1b[1m1/2\x1b[0m ━\b\b\b\b\b\b\b\b\r\x1b[1m2/2\x1b[0m ━━\n", "Epoch 1\n2/2 ━━\n"},
		{"R", "\r  |    \r  |=  | 33%\r  |    \r  |===|100%\n", "  |===|100%\n"},
		{"rich", "\x1b[?25la 1\nb 1\r\x1b[2K\x1b[1A\x1b[2Knote\na 2\nb 2\n", "note\na 2\nb 2\n"},
		{"spinner", "wait é\b/\b-", "wait -"},
		{"link", "\x1b]8;;file:///x\x1b\\x\x1b]8;;\a\x1b(B\n", "x\n"},
		{"stray escape", "\x1b]never ended\nnext\n", "\nnext\n"},
		{"cleared screen", "kept\n\x1b[2J\x1b[Hnext", "kept\nnext"},
	}
	for _, c := range cases {
		for _, size := range []int{1, 3, 1000} {
			path := filepath.Join(t.TempDir(), "log")
			log := New(path, nil)
			for piece := range slices.Chunk([]byte(c.printed), size) {
				log.Write(piece)
			}
			if got := content(t, path); got != c.want {
				t.Errorf("%s in pieces of %d: got %q, want %q", c.name, size, got, c.want)
			}
			log.Close()
		}
	}
}

func TestASilentCommandHasNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	log := New(path, nil)
	err := log.Close()
	if _, statErr := os.Stat(path); err != nil || statErr == nil || log.Written() {
		t.Errorf("closing gave %v, and looking for the file %v", err, statErr)
	}
}

func TestCloseReportsWhatWriteDoesNot(t *testing.T) {
	log := New(filepath.Join(t.TempDir(), "missing", "log"), nil)
	if _, err := io.WriteString(log, "loss 1\x00\n  \n"); err != nil {
		t.Fatal(err)
	}
	if err := log.Close(); !errors.Is(err, fs.ErrNotExist) || log.LastLine() != "loss 1" {
		t.Errorf("got %v, and the last line %q", err, log.LastLine())
	}
}

func TestALongLogIsWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	var heard, want strings.Builder
	log := New(path, func(line string) { fmt.Fprintln(&heard, line) })
	for i := range 40_000 {
		fmt.Fprintf(log, "working\rline number %d of a log that is long\n", i)
		fmt.Fprintf(&want, "line number %d of a log that is long\n", i)
	}
	log.Close()
	var followed strings.Builder
	if err := Follow(t.Context(), path, &followed, func() bool { return true }); err != nil {
		t.Fatal(err)
	}
	copies := map[string]string{"file": content(t, path), "lines": heard.String(), "copy": followed.String()}
	for name, got := range copies {
		if got != want.String() {
			t.Errorf("the %s differs, with %d bytes for %d", name, len(got), want.Len())
		}
	}
	if ending := strings.Split(log.Ending(), "\n"); len(ending) != 20 || !strings.Contains(ending[0], " 39980 ") {
		t.Errorf("the ending is %q", ending)
	}
}

func TestARedrawnLineIsReportedEveryFewSeconds(t *testing.T) {
	cases := []struct {
		name, format string
		want         []string
	}{
		{"one line", "\rstep %d", []string{"start", "step 4", "step 9", "done"}},
		{"two lines", "\x1b[A\rstep %d\n", []string{"start", "step 4", "step 8", "done"}},
	}
	for _, c := range cases {
		synctest.Test(t, func(t *testing.T) {
			var lines []string
			log := New(filepath.Join(t.TempDir(), "log"), func(line string) { lines = append(lines, line) })
			io.WriteString(log, "start\nwait")
			if c.name == "two lines" {
				io.WriteString(log, "\n\x1b[A\n")
			}
			for step := range 10 {
				fmt.Fprintf(log, c.format, step)
				time.Sleep(700 * time.Millisecond)
			}
			fmt.Fprintf(log, strings.Replace(c.format, "step %d", "%s", 1), "done")
			time.Sleep(time.Minute)
			log.Close()
			if got := slices.Compact(lines); !slices.Equal(got, c.want) {
				t.Errorf("%s: got %q, want %q", c.name, got, c.want)
			}
		})
	}
}

func TestFollowDrawsRewrittenLinesAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "log")
		log := New(path, nil)
		defer log.Close()
		steps := []string{"", "start\n1", "0% long", "\r20%", "\ninner", "\x1b[A\r30%\n\rend\n"}
		ended := func() bool {
			io.WriteString(log, steps[0])
			steps = steps[1:]
			return len(steps) == 0
		}
		var got strings.Builder
		if err := Follow(t.Context(), path, &got, ended); err != nil {
			t.Fatal(err)
		}
		if want := "start\n10% long\r\x1b[K20%\ninner\r\x1b[1A\x1b[J30%\nend\n"; got.String() != want {
			t.Errorf("got %q, want %q", got.String(), want)
		}

		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if err := Follow(ctx, path+"-missing", &got, func() bool { return false }); !errors.Is(err, ctx.Err()) {
			t.Errorf("following a log that never ends gave %v", err)
		}
	})
}
