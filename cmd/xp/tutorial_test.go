package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var updateTutorial = flag.Bool("update-tutorial", false, "write what the tutorial's commands print into it")

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)(?: (file|append)=(\\S+))?\n(.*?)^```$")
	seconds     = regexp.MustCompile(`in \d+\.\d+ s`)
	progress    = regexp.MustCompile(`(?m)^\[\w+\] .*\n`)
)

func TestTutorial(t *testing.T) { followTutorial(t, "../../docs/tutorial.md") }

func TestTutorialOfScripts(t *testing.T) {
	if exec.Command("python3", "-c", "import sklearn").Run() != nil {
		t.Skip("this tutorial needs python3 with scikit-learn")
	}
	followTutorial(t, "../../docs/tutorial-scripts.md")
}

// followTutorial does what a page says. A block marked file=NAME or append=NAME goes into that file, and each command
// of a console block must print what stands below it.
func followTutorial(t *testing.T, path string) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the tutorial's commands need a shell")
	}
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	files := map[string]string{}
	t.Setenv("XP_CACHE", t.TempDir())
	updated := fencedBlock.ReplaceAllStringFunc(string(page), func(block string) string {
		parts := fencedBlock.FindStringSubmatch(block)
		language, name, text := parts[1], parts[3], parts[4]
		if language != "console" {
			files[name] += text
			if name == "" || os.WriteFile(filepath.Join(folder, name), []byte(files[name]), 0o666) != nil {
				t.Fatalf("this block goes into no file:\n%s", block)
			}
			return block
		}
		got := transcript(t, folder, text)
		if seconds.ReplaceAllString(got, "") == seconds.ReplaceAllString(text, "") {
			return block
		}
		if !*updateTutorial {
			t.Errorf("the tutorial shows\n%s\nbut the terminal\n%s\n"+
				"If that is right, run this test with -update-tutorial.", text, got)
		}
		return "```console\n" + got + "```"
	})
	if len(files) == 0 {
		t.Error("the tutorial has no files")
	}
	if *updateTutorial {
		if err := os.WriteFile(path, []byte(updated), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// transcript runs the commands of a console block, and returns what a terminal would show afterwards.
func transcript(t *testing.T, folder, block string) (shown string) {
	for line := range strings.Lines(block) {
		text, isCommand := strings.CutPrefix(line, "$ ")
		if !isCommand {
			continue
		}
		shown += line
		program := strings.Fields(text)[0]
		if _, err := exec.LookPath(program); err != nil && program != "xp" {
			t.Logf("%s is not installed, so its command is left out", program)
			continue
		}
		command := exec.Command("sh", "-c", text)
		command.Dir = folder
		output, err := command.CombinedOutput()
		if err != nil && program != "xp" { // xp's failures show in what it prints
			t.Errorf("%s: %v", text, err)
		}
		shown += progress.ReplaceAllString(string(output), "")
	}
	return shown
}
