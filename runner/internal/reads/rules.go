package reads

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// This file has the rules about what is a read and what is not, each with its reason. docs/reads.md has them for users.
// A pattern stands for a path and for all that is below it.

// livePaths describe the machine and the moment, and differ at every run. /dev/shm holds ordinary files, and counts.
var livePaths = []string{"/proc", "/sys", "/dev"}

// systemSettings say how this machine finds libraries, names and the time. Administrators change them without notice,
// and what they lead to is read in its own right.
var systemSettings = []string{
	"/etc/ld.so.*", "/etc/ld-musl-*",
	"/etc/{nsswitch.conf,passwd,group,shadow,hosts,host.conf,resolv.conf,gai.conf,services,protocols,networks}",
	"/etc/{hostname,machine-id,os-release,lsb-release,debian_version,mtab,selinux,slurm}", "/usr/lib/os-release",
	"/run/{nscd,systemd,udev,lock,munge,slurm,resolvconf}", "/var/lib/sss", "/var/db/nscd", "**/libnss_*",
	"/etc/{localtime,timezone}", "/usr/share/zoneinfo",
	"/etc/{ssl,pki,crypto-policies,ca-certificates}", "/usr/lib/ssl", "/usr/share/ca-certificates",
	"/usr/{lib,share}/locale", "/usr/share/locale-langpack", "/etc/locale.alias", "**/gconv",
	"/{etc,lib,usr/lib,usr/share}/terminfo",
}

// credentials let a program in, and do not shape its result. They are renewed often, and the hash of a short password
// must not reach a results folder.
var credentials = []string{
	"~/.netrc", "~/.ssh", "~/.aws", "~/.pgpass", "~/.kaggle/kaggle.json", "~/.config/gcloud", "~/.docker/config.json",
	"$CACHE/huggingface/{token,stored_tokens}", "/tmp/krb5cc_*",
}

// derivedCaches hold what a program would otherwise work out again from files that are reads, and its locks. They are
// cold in one run and warm in the next. Downloaded models and data are not among them: nothing else stands for those.
var derivedCaches = []string{
	"**/__pycache__",
	"$CACHE/{fontconfig,matplotlib}", "**/var/cache/fontconfig", "~/.fontconfig", "**/fontlist-v*.json",
	"~/.nv", "~/.triton", "~/.cupy/kernel_cache", "~/.theano", "~/.pytensor", "**/torchinductor_*",
	"$CACHE/{torch/kernels,torch_extensions,numba,pocl,mesa_shader_cache,go-build,ccache,pip}", "~/.ccache",
	"~/.config/go/telemetry",
	"**/.locks", "**/*.matplotlib-lock", "**/*.{db,sqlite,sqlite3}-shm",
}

// handOvers start work that is no descendant of the command, or that sees other files than xp does.
// What can be inferred is added to what was observed.
var handOvers = []string{
	"srun", "sbatch", "mpirun", "mpiexec", "ssh", "docker", "podman", "apptainer", "singularity",
}

// buildTools skip a file whose time is unchanged, so their stat counts as reading it.
var buildTools = []string{"make", "gmake", "ninja", "cargo", "go", "ccache"}

// goesByTime reports whether a tool that has only looked at a file has relied on its content. git does so for the
// files that it tracks, as in `git describe --dirty`.
func (r role) goesByTime(path string) bool {
	return r == roleBuilder || r == roleGit && !inGitFolder(path)
}

// Loggers call git to record the commit, so a commit would run everything again. Unless `run` names git,
// neither what it reads counts, nor what any program reads in its folder. git.go has what counts if it does.
const (
	gitProgram = "git"
	gitFolder  = ".git"
)

// countsForGit leaves out the results folder even if `run` names git. `git status` goes through it, so each run would
// cause the next.
func (r *Recorder) countsForGit(path string) bool {
	return r.excluded.countsGit && !within(path, r.checker.results)
}

func inGitFolder(path string) bool {
	return strings.Contains(path, gitFolder) && strings.Contains(filepath.ToSlash(path)+"/", "/"+gitFolder+"/")
}

func isLive(path string) bool {
	return withinAny(path, livePaths) && !within(path, "/dev/shm")
}

// holdsSecret reports whether recording the path would record a secret, such as the place of a licence.
func holdsSecret(path string, secrets []string) bool {
	return slices.ContainsFunc(secrets, func(secret string) bool {
		return len(secret) >= driver.ShortestSecret && strings.Contains(path, secret)
	})
}

// isTooWide reports whether a folder that a command names cannot be meant as a whole. A lone slash is more often a
// separator, and nobody's program reads all of a home or of /tmp.
func isTooWide(folder, home string) bool {
	return isTop(folder) || within(home, folder) || within(realPath(os.TempDir()), folder)
}

const virtualenvFile = "pyvenv.cfg"

// saysWhereMade reports whether a line of a virtualenvFile only says where the virtualenv was made. Without those
// lines, its twin in another folder is the same.
func saysWhereMade(line string) bool {
	return strings.HasPrefix(line, "command =") || strings.HasPrefix(line, "prompt =")
}

// The other rules depend on what a file is, or on what the command did:
//   - devices, sockets and pipes have no content to compare (formSpecial);
//   - the results folder is left out of listings and trees, since every run may add to it (Checker.leavesOut);
//   - a program's size does not count, since a stat only asks whether it is installed (survey.state);
//   - what the command made or changed is its output, not its input (Recorder.changedItself);
//   - a folder that it only passed through is implied by what it found there (Recorder.dropImplied);
//   - a folder that Python only searched counts by the entries that an import could have found (python.go);
//   - a Python distribution's metadata counts only if its code was loaded, since many libraries scan them all for
//     plugins (distributions.go);
//   - an installed library's failed imports do not count, since they try many optional modules (python.scanSource);
//   - hidden folders and virtualenvs are no part of a library folder, since no import reaches them (installedIn).

// userCache returns the folder that $CACHE stands for, or "".
func userCache(home string) string {
	if cache := os.Getenv("XDG_CACHE_HOME"); filepath.IsAbs(cache) {
		return cache
	}
	if home == "" {
		return ""
	}
	return filepath.Join(home, ".cache")
}

// rulesOf returns the patterns that some of the lists above stand for.
func rulesOf(here roots, lists ...[]string) patterns {
	home := here[rootHome]
	cache := here[rootCache]
	var rules patterns
	for _, text := range slices.Concat(lists...) {
		first, rest, _ := strings.Cut(text, "/")
		switch {
		case first == "~" && home != "":
			rules = append(rules, newPattern(home, rest))
		case first == rootCache && cache != "":
			rules = append(rules, newPattern(cache, rest))
		case first == "":
			rules = append(rules, newPattern("/", rest))
		case first == "**":
			rules = append(rules, newPattern("", text))
		}
	}
	return rules
}
