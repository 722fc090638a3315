package report

import (
	"html/template"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const (
	maxTextBytes = 2000 // of a file that is shown, and of the end of a log
	maxLogLines  = 12
)

// isText reports whether an output is one file that may be short enough to show.
func (s saved) isText() bool {
	extension := path.Ext(s.files[0].Path)
	return len(s.files) == 1 && (extension == ".json" || extension == ".txt")
}

func (e *embedder) textBody(s saved) template.HTML {
	text, whole := e.readEnd(s.files[0].Path)
	if !whole {
		return ""
	}
	return e.render("text", text)
}

// logBody embeds the end of a log, so that a report that is sent alone still has it.
func (e *embedder) logBody(s saved) template.HTML {
	failed := s.step.Computation != nil && s.step.Computation.Error != "" // then it is shown with the error
	if failed {
		return ""
	}
	key := bodyKey{value: s.files[0].Hash}
	if body, embedded := e.bodies[key]; embedded || e.logRoom.spent() {
		return body
	}
	text, whole := e.readEnd(s.files[0].Path)
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if !whole || len(lines) > maxLogLines {
		lines = lines[max(0, len(lines)-maxLogLines):]
		lines = append([]string{"…"}, lines...)
	}
	end := strings.Join(lines, "\n")
	if !e.logRoom.take(max(len(end), leastCost)) {
		return ""
	}
	e.bodies[key] = e.render("text", end)
	return e.bodies[key]
}

// readEnd returns the end of one of the version's files, and whether that is all of it. A file that cannot be read,
// such as a link to nowhere, gives nothing: the report still links to it.
func (e *embedder) readEnd(name string) (text string, whole bool) {
	location := filepath.Join(e.Folder, filepath.FromSlash(name))
	info, err := os.Lstat(location)
	if err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := os.Open(location)
	if err != nil {
		return "", false
	}
	defer file.Close()
	from := max(0, info.Size()-maxTextBytes)
	end, err := io.ReadAll(io.NewSectionReader(file, from, maxTextBytes))
	return strings.ToValidUTF8(string(end), "?"), err == nil && from == 0
}
