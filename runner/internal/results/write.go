package results

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/xp/xp/runner/internal/digest"
)

// A manifest's file has the header, indented; then the files, links, points and computations, one to a line; and last
// the checksum of all that comes before. So a reader can stop early.
const (
	checksumStart = ",\n  \"checksum\": \""
	checksumEnd   = "\"\n}\n"
)

// pointJSON is a point as the file has it.
type pointJSON struct {
	*Point
	// Errors has each failure on a line. The first manifests had nothing else.
	Errors []string `json:"errors,omitempty"`
}

func asJSON(point *Point) pointJSON {
	written := pointJSON{Point: point}
	for _, failure := range point.Failures {
		written.Errors = append(written.Errors, failure.String())
	}
	return written
}

// listedName returns a file's name in the manifest's list of hashes. One that is not UTF-8 is spelt in hexadecimal,
// after a slash, with which no real name begins.
func listedName(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	return "/" + hex.EncodeToString([]byte(path))
}

// pathOfListed reverses listedName.
func pathOfListed(name string) string {
	if digits, spelt := strings.CutPrefix(name, "/"); spelt {
		path, _ := hex.DecodeString(digits) // a name that is cut short is found missing
		return string(path)
	}
	return name
}

// hashOfTarget stands for where a link leads, which need not be text that JSON can hold.
func hashOfTarget(target string) digest.Hash { return digest.Sum([]byte(filepath.ToSlash(target))) }

// PointJSON returns what encodes as a point of the manifest's file.
func PointJSON(point *Point) any { return asJSON(point) }

// manifestWriter writes a manifest's file.
type manifestWriter struct {
	out     *bufio.Writer
	item    bytes.Buffer
	encoder *json.Encoder // into item
	first   bool          // the list in hand has no line yet
	err     error
}

// write writes the manifest's file. ownFiles has the hashes of the version's files that belong to no step.
func (m *Manifest) write(to io.Writer, ownFiles Pairs[digest.Hash]) error {
	var hash digest.Hasher
	w := &manifestWriter{out: bufio.NewWriterSize(io.MultiWriter(to, &hash), 64<<10)}
	w.encoder = newEncoder(&w.item)

	w.header(&m.Header)
	w.files(m, ownFiles)
	w.begin(`"points": [`)
	for point := range m.Points() {
		w.line(asJSON(point))
	}
	w.end("]")
	if m.Summary != nil {
		w.begin(`"summary": `)
		w.value(asJSON(m.Summary))
	}
	w.begin(`"runs": [`)
	for computation := range m.Computations() {
		w.line(computation)
	}
	w.end("]")

	if err := w.out.Flush(); err != nil {
		return err
	}
	if w.err != nil {
		return w.err
	}
	_, err := io.WriteString(to, checksumStart+hash.Sum().String()+checksumEnd)
	return err
}

// header leaves the object open.
func (w *manifestWriter) header(header *Header) {
	var text bytes.Buffer
	encoder := newEncoder(&text)
	encoder.SetIndent("", "  ")
	w.err = encoder.Encode(header)
	w.out.Write(bytes.TrimSuffix(text.Bytes(), []byte("\n}\n")))
}

func (w *manifestWriter) files(m *Manifest, ownFiles Pairs[digest.Hash]) {
	add := func(path string, hash digest.Hash) {
		w.line(listedName(path))
		w.out.WriteString(`: "` + hash.String() + `"`)
	}
	var links []File
	w.begin(`"files": {`)
	for _, file := range ownFiles {
		add(file.Label, file.Value)
	}
	for point := range m.AllPoints() {
		for _, step := range point.Steps {
			for _, file := range step.Files {
				if file.Regular() {
					add(file.Path, file.Hash)
				} else if file.Link != "" {
					links = append(links, file)
				}
			}
		}
	}
	w.end("}")
	if len(links) == 0 {
		return
	}
	w.begin(`"links": {`)
	for _, link := range links {
		w.line(listedName(link.Path))
		w.out.WriteString(`: "` + hashOfTarget(link.Link).String() + `"`)
	}
	w.end("}")
}

func (w *manifestWriter) begin(field string) {
	w.out.WriteString(",\n  " + field)
	w.first = true
}

func (w *manifestWriter) end(bracket string) { w.out.WriteString("\n  " + bracket) }

func (w *manifestWriter) line(value any) {
	if !w.first {
		w.out.WriteByte(',')
	}
	w.first = false
	w.out.WriteString("\n    ")
	w.value(value)
}

func (w *manifestWriter) value(value any) {
	w.item.Reset()
	if err := w.encoder.Encode(value); err != nil {
		w.err = err
	}
	w.out.Write(bytes.TrimSuffix(w.item.Bytes(), []byte("\n")))
}
