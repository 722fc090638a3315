package driver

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
	// CanObserve reports whether this system would report the program's accesses.
	CanObserve() bool
}

// SecretKeeper knows which environment variables hold secrets. The runner's stages.Host is one, for the whole spec.
type SecretKeeper interface {
	SecretNames() []string
}

// ShortestSecret is the length from which a secret is looked for beyond the stage that declares it.
// A value such as "1" would be found everywhere.
const ShortestSecret = 6
