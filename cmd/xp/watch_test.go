package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xp/xp/runner/cli"
	"github.com/xp/xp/stages/builtin"
)

func TestWatch(t *testing.T) {
	t.Chdir(t.TempDir())
	// Editors save by renaming a new file over the old.
	save := func(name, text string) {
		t.Helper()
		if err := os.WriteFile(".new", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := os.Rename(".new", name); err != nil {
			t.Fatal(err)
		}
	}
	const base = "stages: {data: {use: dataset, path: data.csv, height: 1, width: 2}}\n"
	save("data.csv", "1,2\n")
	save("_base.yaml", base)
	save("spec.yaml", "extends: _base.yaml\nmetrics: {n: data.count}")

	ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
	defer interrupt()
	reader, output := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer output.Close()
		arguments := []string{"run", "spec.yaml", "--watch", "--cache", t.TempDir()}
		status <- cli.Run(ctx, arguments, output, output, builtin.Stages())
	}()
	lines := bufio.NewScanner(reader)
	await := func(want string) {
		t.Helper()
		var round strings.Builder
		for lines.Scan() && !strings.HasPrefix(lines.Text(), "watching") {
			round.WriteString(lines.Text() + "\n")
		}
		if !strings.Contains(round.String(), want) {
			t.Fatalf("want %q in\n%s", want, &round)
		}
	}

	await("n  1\n")
	save("spec.yaml", "extends: _base.yaml\nmetrics: {n: 10 * data.count}")
	await("n  10\n")
	save("data.csv", "1,2\n3,4\n")
	await("n  20\n")
	save("_base.yaml", strings.Replace(base, "data.csv", "more.csv", 1))
	await("more.csv does not exist")
	save("more.csv", "1,2\n3,4\n5,6\n")
	await("n  30\n")

	// A file that only a command knows of, and that makes it fail at first.
	if runtime.GOOS == "linux" {
		here, _ := os.Getwd()
		save("library.sh", "exit 3")
		save("call.sh", ". '"+here+"/library.sh'")
		const stage = "{use: command, run: sh call.sh > n.json, files: [call.sh], outputs: {n: n.json}}"
		save("spec.yaml", "stages: {a: "+stage+"}\nmetrics: {n: a.n}")
		await("exit status 3")
		save("library.sh", "echo 40")
		await("n  40\n")
	}

	interrupt()
	if _, _ = io.Copy(io.Discard, reader); <-status != 130 {
		t.Error("Ctrl-C did not end the watch with status 130")
	}
	versions, _ := filepath.Glob("results/spec/*/manifest.json")
	if !slices.Equal(versions, []string{filepath.FromSlash("results/spec/scratch/manifest.json")}) {
		t.Errorf("the watch left %v, not one scratch version", versions)
	}
}
