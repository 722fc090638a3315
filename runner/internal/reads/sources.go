package reads

import (
	"path/filepath"
	"strings"

	"github.com/xp/xp/stages/driver"
)

const (
	pathFileSuffix = ".pth"
	longestSource  = 1 << 20 // no more of a file is looked at
	longestImport  = 1 << 12 // no more continued lines are joined
)

// nameCharacters are those of a name in Python, for use between a pattern's brackets. Any alphabet is allowed.
const nameCharacters = `\w\x{80}-\x{10ffff}`

var importStatement = driver.LazyRegexp(`(?m)(?:^|[;:"'])[ \t]*` +
	`(?:from\b([` + nameCharacters + `. \t]+?))?\bimport\b[ \t]*` +
	`(\([` + nameCharacters + `\s,]+|[` + nameCharacters + `. \t,*]+)`)

// spacedDot finds a dot of a name with the spaces that Python allows around it.
var spacedDot = driver.LazyRegexp(`[ \t]*\.[ \t]*`)

// importCall finds the functions that import a module, or look for one, by a name in quotes.
var importCall = driver.LazyRegexp(
	`(?:import_module|find_spec|__import__)\(\s*(?:name\s*=\s*)?["']([` + nameCharacters + `.]+)["']`)

// scanSource notes the imports of the user's own code. One that failed leaves no other trace.
// Those of installed libraries do not count: they try many modules that are nothing to the result, such as tqdm.
func (p *python) scanSource(path string) {
	if strings.HasSuffix(path, ".py") {
		p.scanScript(path)
	}
}

// scanScript is scanSource for a file of any name.
func (p *python) scanScript(path string) {
	if !p.sources[path] && !isInstalled(path) {
		setIn(&p.sources, path, true)
		p.noteImports(driver.HeadOf(path, longestSource), filepath.Base(filepath.Dir(path)))
	}
}

// mayBeSource reports whether a file is Python's by its name, or is text without an extension, as a script may be.
func mayBeSource(path string) bool {
	const enough = 512 // compiled programs have a zero byte at once
	if extension := filepath.Ext(path); extension != "" {
		return extension == ".py"
	}
	return !isInstalled(path) && !strings.Contains(driver.HeadOf(path, enough), "\x00")
}

// noteImports reads the import statements of code, which is in the package of that name if it has one.
func (p *python) noteImports(code, inPackage string) {
	for _, imported := range importsIn(code) {
		for _, name := range imported.keys(inPackage) {
			setIn(&p.imports, name, true)
		}
	}
}

// importedName is what a source imports, such as numpy.linalg or ..core. Its last part need not be a module.
type importedName struct {
	name   string
	always bool // the statement begins its line, so it is in no function, `if` or `try`
}

func (n importedName) parts() []string {
	return strings.FieldsFunc(n.name, func(r rune) bool { return r == '.' || r == '*' })
}

// keys returns the name as [imports] has it: a, a.b and b.c for a.b.c, and p.x for .x in package p.
func (n importedName) keys(inPackage string) (names []string) {
	parent := ""
	if strings.HasPrefix(n.name, ".") {
		parent = inPackage + "."
	}
	for _, name := range n.parts() {
		names = append(names, parent+name)
		parent = name + "."
	}
	return names
}

func importsIn(code string) (found []importedName) {
	const byteOrderMark = "\ufeff"
	code = strings.TrimPrefix(code, byteOrderMark)
	code = strings.ReplaceAll(code, "\r\n", "\n")
	code = strings.ReplaceAll(code, "\r", "\n")
	code = linesWithImports(code)
	for _, call := range importCall().FindAllStringSubmatch(code, -1) {
		found = append(found, importedName{name: call[1]})
	}
	for _, statement := range importStatement().FindAllStringSubmatch(code, -1) {
		always := strings.HasPrefix(statement[0], "from") || strings.HasPrefix(statement[0], "import")
		from := strings.Join(strings.Fields(statement[1]), "")
		if from != "" && !strings.HasSuffix(from, ".") {
			from += "."
		}
		for item := range strings.SplitSeq(strings.TrimPrefix(statement[2], "("), ",") {
			if words := strings.Fields(spacedDot().ReplaceAllString(item, ".")); len(words) > 0 {
				found = append(found, importedName{from + words[0], always})
			}
		}
	}
	return found
}

// linesWithImports leaves out the lines that can be no part of an import, since patterns are slow on a whole library.
// It joins continued lines, and leaves out the comments in a list of names.
func linesWithImports(code string) string {
	var kept strings.Builder
	inBrackets := false
	begun := "" // the lines before this one that ended in a backslash
	for line := range strings.Lines(code) {
		start, goesOn := strings.CutSuffix(strings.TrimSuffix(line, "\n"), `\`)
		if goesOn && !strings.Contains(start, "#") && len(begun) < longestImport {
			begun += start + " "
			continue
		}
		line = begun + line
		begun = ""
		if !inBrackets && !strings.Contains(line, "import") && !strings.Contains(line, "find_spec") {
			continue
		}
		statement, _, _ := strings.Cut(line, "#")
		inBrackets = (inBrackets || strings.Contains(statement, "(")) && !strings.Contains(statement, ")")
		if inBrackets {
			line = statement + "\n"
		}
		kept.WriteString(line)
	}
	return kept.String()
}

var (
	finderMapping = driver.LazyRegexp(`(?m)^MAPPING\b.*`)
	finderEntry   = driver.LazyRegexp(`'([\w.]+)': '([^']+)'`)
)

// modulesInFinder returns where each package or module lies, without an extension, if path is the finder that
// setuptools writes for an editable install.
func modulesInFinder(path string) map[string]string {
	if !strings.HasPrefix(filepath.Base(path), "__editable__") || !strings.HasSuffix(path, "_finder.py") {
		return nil
	}
	places := map[string]string{}
	mapping := finderMapping().FindString(driver.HeadOf(path, longestSource))
	for _, entry := range finderEntry().FindAllStringSubmatch(mapping, -1) {
		places[entry[1]] = realPath(entry[2])
	}
	return places
}

// foldersInPathFile returns the folders that a path adds to sys.path, if it is a .pth file.
func foldersInPathFile(path string) (folders []string) {
	if !strings.HasSuffix(path, pathFileSuffix) || !isSiteFolder(filepath.Dir(path)) {
		return nil
	}
	for line := range strings.Lines(driver.HeadOf(path, longestSource)) {
		folder := strings.TrimSpace(line)
		if folder == "" || strings.HasPrefix(folder, "#") || strings.HasPrefix(folder, "import ") {
			continue
		}
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(filepath.Dir(path), folder)
		}
		folders = append(folders, realPath(folder))
	}
	return folders
}
