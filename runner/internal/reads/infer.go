package reads

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// scriptRunners start programs that `run` does not show, which may be Python and R.
var scriptRunners = []string{"sh", "bash", "dash", "zsh", "ksh", "make", "gmake", "uv", "poetry", "pixi", "conda"}

// inference collects what can be seen of a command's reads from outside.
type inference struct {
	*Recorder
	asked    map[question]string
	programs map[string]bool
}

// infer adds the reads of a try that cannot be observed, or not wholly.
func (r *Recorder) infer() {
	if r.try.inferred {
		return
	}
	r.try.inferred = true
	r.method = inferred
	in := inference{Recorder: r, asked: map[question]string{}, programs: map[string]bool{}}
	for _, program := range r.try.scope.Programs {
		in.addProgram(program)
	}
	runsWords := r.starts(scriptRunners...) || r.starts(handOvers...)
	for _, word := range r.try.scope.Words {
		for _, piece := range piecesOf(word) {
			in.addPath(piece)
			if runsWords && identifierLike().MatchString(piece) && r.before.command(piece) != "" {
				in.addProgram(piece)
			}
		}
	}
	for _, path := range r.try.scope.Declared {
		in.addDatabaseLog(path)
	}
	in.leaveOutWritten()
	for key := range in.asked {
		r.given[key] = ""
	}
	r.before.answer(readsOf(r.given), nil)
	if in.runsPython() {
		r.removeOutdatedBytecode()
	}
	if r.try.checkpoint != "" {
		r.rewriteJournal() // nothing will tell when the checkpoint is written
	}
}

func (in inference) runsPython() bool {
	for program := range in.programs {
		if languageOf(program) == pythonLanguage {
			return true
		}
	}
	return false
}

// ask adds a question about a path, and the links that lead there. It returns where they lead, or "" for no read.
func (in inference) ask(asked kind, path string) string {
	found := in.try.resolver.resolve(path, true)
	if found.stamp.form == formSpecial || in.excluded.has(found.path) || in.excluded.has(filepath.Clean(path)) {
		return ""
	}
	for _, link := range found.links {
		in.noteLink(link)
	}
	in.asked[question{asked, found.path}] = ""
	return found.path
}

// addProgram adds a program, what its #! line names, and the libraries of Python and R if it may use them.
func (in inference) addProgram(program string) {
	if in.programs[program] || holdsSecret(program, in.try.scope.Secrets) {
		return
	}
	in.programs[program] = true
	path := program
	if !filepath.IsAbs(program) {
		if strings.ContainsAny(program, `/\`) { // it is in the command's own folder
			return
		}
		in.asked[question{kindCommand, program}] = ""
		path = in.before.command(program)
		if path == "" {
			return
		}
	}
	in.ask(kindProgram, path)
	if language := languageOf(path); language != nil {
		in.addLibraries(language, path)
		return
	}
	if slices.Contains(scriptRunners, programName(path)) {
		for _, name := range []string{"python", "python3", "Rscript"} {
			in.addProgram(name)
		}
	}
	ofSystem := withinAny(path, []string{"/usr/bin", "/bin"})
	for _, word := range readShebang(path) {
		switch {
		case strings.HasPrefix(word, "-") || strings.Contains(word, "="): // an option, or a variable for env
		case ofSystem && filepath.IsAbs(word) && slices.Contains(scriptRunners, programName(word)):
			in.ask(kindProgram, word) // the system's own shell scripts, such as zcat, start no Python
		default:
			in.addProgram(word)
		}
	}
}

func (in inference) addLibraries(language *language, interpreter string) {
	for _, path := range in.checker.librariesOf(language, interpreter, in.try.scope.Env) {
		in.addLibrary(path)
	}
}

func (in inference) addLibrary(path string) {
	if stampOf(path, true).form == formFile || isPythonPackage(path) {
		in.ask(kindLibrary, path)
		return
	}
	if folder := in.ask(kindInstall, path); folder != "" {
		for _, installed := range in.checker.installedIn(folder, in.excluded.ignore, namespaceDepth) {
			in.asked[question{kindLibrary, installed}] = ""
		}
	}
}

// expandHome spells out the home folder, where a script has written it as a shell would.
func (c *Checker) expandHome(path string) string {
	for _, home := range []string{"~/", "$HOME/", "${HOME}/"} {
		if rest, found := strings.CutPrefix(path, home); found && c.roots[rootHome] != "" {
			return filepath.Join(c.roots[rootHome], rest)
		}
	}
	return path
}

// addPath adds what a piece of a word names, whether or not it exists, if it is an absolute path or a glob.
func (in inference) addPath(piece string) {
	piece = in.checker.expandHome(piece)
	if !filepath.IsAbs(piece) || strings.ContainsAny(piece, "\x00\n") {
		return
	}
	if stampOf(piece, true).form == formMissing && strings.ContainsAny(piece, "*?[") {
		in.addGlob(piece)
		return
	}
	if languageOf(piece) != nil {
		in.addProgram(piece)
	}
	// A virtualenv is put on PATH by its folder of programs, or by the script `activate` in that.
	if python := filepath.Join(strings.TrimSuffix(piece, "activate"), "python"); isFile(python) {
		in.addProgram(python)
	}
	path := realPath(piece)
	if isTooWide(path, in.checker.roots[rootHome]) {
		return
	}
	if in.ask(kindTree, piece) != "" && strings.HasSuffix(path, ".py") && isFile(path) {
		in.addLibrary(filepath.Dir(path)) // which Python puts first on its path
	}
	in.addDatabaseLog(path)
	if in.excluded.countsGit {
		in.addRepository(path)
	}
}

func (in inference) addGlob(glob string) {
	matches, _ := filepath.Glob(glob) // what is no valid pattern matches nothing
	for _, match := range matches {
		in.ask(kindTree, match)
	}
	for strings.ContainsAny(glob, "*?[") {
		glob = filepath.Dir(glob)
		folders, _ := filepath.Glob(glob)
		for _, folder := range folders {
			if !isTop(folder) {
				in.ask(kindFolder, folder)
			}
		}
	}
}

// leaveOutWritten drops the paths that `run` visibly writes, also from the folders that hold them.
func (in inference) leaveOutWritten() {
	written := slices.Clone(in.try.scope.Written)
	for _, word := range in.try.scope.Words {
		for _, redirection := range redirections().FindAllStringSubmatch(word, -1) {
			written = append(written, redirection[1])
		}
	}
	for _, path := range written {
		path = realPath(path)
		for key := range in.asked {
			switch {
			case !key.kind.hasPath():
			case key.subject == path:
				delete(in.asked, key)
			case within(path, key.subject) && key.kind != kindInstall:
				in.leaveOut(kindOutput, path)
			}
		}
	}
}

var (
	redirections   = driver.LazyRegexp(`> *(/[^\s"';|&)]+)`)
	fileURI        = driver.LazyRegexp(`(^|[\s"'=(])file:(?://)?(/[^?\s"']*)(?:\?[\w=&%]*)?`)
	identifierLike = driver.LazyRegexp(`^\w[\w.+-]*$`)
	quotedText     = driver.LazyRegexp(`"[^"]*"|'[^']*'`)
	bareText       = driver.LazyRegexp(`[^\s"'=,;|&<>()` + "`" + string(filepath.ListSeparator) + `]+`)
)

// piecesOf returns all in a word that could be a path: itself, the strings in it if it is JSON or code,
// what follows its =, and its parts between spaces and punctuation.
func piecesOf(word string) []string {
	word = fileURI().ReplaceAllString(word, "$1$2") // its query would pass for a glob
	pieces := []string{word}
	if _, value, found := strings.Cut(word, "="); found {
		pieces = append(pieces, value)
	}
	for _, quoted := range quotedText().FindAllString(word, -1) {
		text := quoted[1 : len(quoted)-1]
		_ = json.Unmarshal([]byte(quoted), &text) // if it is no JSON, it stands as it is
		pieces = append(pieces, text)
		pieces = append(pieces, quotedText().FindAllString(text, -1)...)
	}
	for i, piece := range pieces {
		pieces[i] = strings.Trim(piece, `"'`)
	}
	pieces = append(pieces, bareText().FindAllString(word, -1)...)
	slices.Sort(pieces)
	return slices.Compact(pieces)
}
