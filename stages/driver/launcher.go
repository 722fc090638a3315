package driver

import (
	"os"
	"path/filepath"
)

// Launcher is the settings of a stage that runs a user's program. They tell the runner what the key does not.
type Launcher interface {
	SecretKeeper
	// CheckSecrets refuses settings that would have one of the spec's secrets recorded, whichever stage declares it.
	// searched holds the files that earlier calls have looked through, and gains the stage's own.
	CheckSecrets(names []string, searched map[string]bool) error

	// IgnoredPaths returns what is to be its Scope.Ignore.
	IgnoredPaths() []string
	// Mentions reports whether its script, its variables or its files spell out an absolute folder.
	Mentions(folder string) bool
	// Code returns the programs that its script visibly starts, and the texts in which to look for imports and
	// other scripts: the script itself, and those of its files that may be scripts.
	Code() (programs, texts []string)
	// CanObserve reports whether this system would report the program's accesses.
	CanObserve() bool
}

// ScriptExtensions are those of the files in which xp looks for the paths of other scripts.
var ScriptExtensions = []string{".py", ".sh", ".R", ".r"}

// SecretKeeper knows which environment variables hold secrets. The runner's stages.Host is one, for the whole spec.
type SecretKeeper interface {
	SecretNames() []string
}

// ShortestSecret is the length below which a secret, such as "1", turns up everywhere by chance.
const ShortestSecret = 6

// IsPlace reports whether a secret's value is the path of something, such as a licence or a folder of data.
// It is a secret of its own stage alone, since what other commands read there must count.
func IsPlace(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Lstat(value)
	return err == nil
}
