package publish

import (
	"path/filepath"
	"strings"
)

// form is how a request is written: a file's extension in lower case, or markerForm.
type form string

const (
	pngForm      form = ".png"
	svgForm      form = ".svg"
	pdfForm      form = ".pdf"
	csvForm      form = ".csv"
	jsonForm     form = ".json"
	markdownForm form = ".md"
	texForm      form = ".tex"
	markerForm   form = "a marker"
)

func formOf(path string) form { return form(strings.ToLower(filepath.Ext(path))) }

// types returns the names of the types that xp can write in a form. A command's file can be copied in any.
func (f form) types() []string {
	switch f {
	case pngForm, svgForm, pdfForm:
		return []string{"figure"}
	case csvForm, markdownForm, texForm, jsonForm:
		return []string{"table", "number", "text", "boolean"}
	case markerForm:
		return []string{"figure", "table", "number", "text", "boolean"}
	}
	return nil
}

// forPrograms reports whether programs read the form, so that floats keep all their digits.
func (f form) forPrograms() bool { return f == csvForm || f == jsonForm }
