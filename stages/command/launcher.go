package command

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
	"github.com/xp/xp/stages/internal/process"
)

var _ driver.Launcher = commandIn{}

func (in commandIn) SecretNames() []string  { return in.Secrets }
func (in commandIn) IgnoredPaths() []string { return in.Ignore }
func (in commandIn) CanObserve() bool       { return process.CanObserve() }

// CheckSecrets refuses what would put a secret into the key, or into the results folder's copy of files.
func (in commandIn) CheckSecrets(names []string, searched map[string]bool) error {
	for _, v := range in.declaredVariables() {
		if (v.setting == "inherit" || v.setting == "env") && slices.Contains(names, v.name) {
			const message = "%s is a secret of another stage, and %s would record its value; " +
				"list it under secrets here too"
			return stages.BadSetting(v.setting, message, v.name, v.setting)
		}
	}
	secrets := secretsOf(nil, names)
	if len(secrets) == 0 {
		return nil
	}
	for name, source := range placed(in.Files) {
		if searched[source] {
			continue
		}
		searched[source] = true
		// A file that cannot be read is reported when it is hashed.
		if secret, _ := secrets.inContent(opener(source)); secret != "" {
			const message = "%s holds the value of the secret %s, and results folders keep a copy of files; " +
				"take the value out and have the program read $%[2]s, or list the file under reads"
			return stages.BadSetting("files", message, name, secret)
		}
	}
	return nil
}

// Mentions reports whether the command names something in a folder by its absolute path.
func (in commandIn) Mentions(folder string) bool {
	folder = filepath.ToSlash(folder)
	mentions := func(text string) bool {
		for _, rest := range strings.Split(text, folder)[1:] {
			if rest == "" || strings.ContainsAny(rest[:1], "/\"'`:;,) \t\r\n") { // and not a longer name
				return true
			}
		}
		return false
	}
	texts := slices.Collect(maps.Values(in.Env))
	texts = slices.AppendSeq(texts, maps.Values(in.Run.Params))
	if mentions(in.Run.Text) || slices.ContainsFunc(texts, mentions) {
		return true
	}
	for _, source := range placed(in.Files) {
		if mentions(scriptText(source)) {
			return true
		}
	}
	return false
}

// Code returns the programs that run starts. The texts are run itself, and the files that may be scripts.
func (in commandIn) Code() (programs, texts []string) {
	texts = []string{in.Run.Text}
	for name, source := range placed(in.Files) {
		if extension := filepath.Ext(name); extension == "" || slices.Contains(driver.ScriptExtensions, extension) {
			texts = append(texts, scriptText(source))
		}
	}
	return in.outline().programs, texts
}

// scriptText returns as much of a file as a script or its settings would fill, or "" if it cannot be read.
func scriptText(location string) string {
	const longest = 1 << 20
	return driver.HeadOf(location, longest)
}
