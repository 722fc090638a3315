//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// growing has an output of 40·size² pixels.
const growing = `
params: {size: 8}
stages:
  digits: {use: dataset, path: images.csv}
  large: {use: resize, images: digits, height: "${size}", width: "${size}", save: true}
`

// failsCleanly checks that a larger run than the first fails in those words under a fault, leaves
// the results as they were, and succeeds once the fault is over.
func (p *project) failsCleanly(fault func() (over func()), says ...string) {
	p.Helper()
	p.run()
	before := p.files("results")
	over := fault()
	p.startRun("--set", "size=100").exits(1, says...)
	p.same("the results after the fault and before", p.files("results"), before)
	if again := p.run(); again.Written || again.Ran > 0 {
		p.Errorf("the earlier run is no longer at hand: %+v", again)
	}
	over()
	p.outputs(p.run("--set", "size=100").Results)
}

var cannotWrite = map[string]string{"cache": "cannot write to the cache in", "results": "cannot write the results in"}

func TestAFullDisk(t *testing.T) {
	for folder, says := range cannotWrite {
		t.Run(folder, func(t *testing.T) {
			p := newProject(t, growing)
			p.must(os.Mkdir(p.path(folder), 0o777))
			mount := func(options string) error {
				_, err := p.output("mount", "-t", "tmpfs", "-o", options, "small", folder)
				return err
			}
			if err := mount("size=1m"); err != nil {
				t.Skipf("a small file system cannot be mounted here (%v); TestAFileSizeLimit stands in", err)
			}
			t.Cleanup(func() { p.must(exec.Command("umount", p.path(folder)).Run()) })
			p.failsCleanly(func() func() { return func() { p.must(mount("remount,size=20m")) } }, says, "no space left")
		})
	}
}

func TestAFileSizeLimit(t *testing.T) {
	for folder, says := range cannotWrite {
		t.Run(folder, func(t *testing.T) {
			p := newProject(t, growing)
			if folder == "results" {
				p.run("--set", "size=100", "--results", "elsewhere")
			}
			p.failsCleanly(func() func() {
				p.before = "ulimit -f 1000"
				return func() { p.before = "" }
			}, says, "too large")
		})
	}
}

func TestAReadOnlyFolder(t *testing.T) {
	for folder, says := range cannotWrite {
		t.Run(folder, func(t *testing.T) {
			p := newProject(t, growing)
			if os.Getuid() == 0 {
				p.becomeNobody()
			}
			chmod := func(mode string) {
				_, err := p.output("chmod", "-R", mode, folder)
				p.must(err)
			}
			t.Cleanup(func() { chmod("u+w") })
			p.failsCleanly(func() func() {
				chmod("a-w")
				return func() { chmod("u+w") }
			}, says, "permission denied")
		})
	}
}

// becomeNobody has xp run as a user whom permissions bind, from a copy that such a user can reach.
func (p *project) becomeNobody() {
	const nobody = 65534
	program, err := exec.LookPath("xp")
	p.must(err)
	_, err = p.output("cp", program, "xp")
	p.must(err)
	p.must(os.Chmod(filepath.Dir(p.dir), 0o755))
	p.must(os.Chown(p.dir, nobody, nobody))
	p.user, p.before = &syscall.Credential{Uid: nobody, Gid: nobody}, fmt.Sprintf("PATH='%s':$PATH", p.dir)
}
