package results

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/xp/xp/runner/internal/digest"
)

var errNotAManifest = errors.New("it is not a manifest as xp writes them")

// visitor says what to do with the long parts of a manifest's file.
// Reading ends at the first part that it has no function for.
type visitor struct {
	file    func(path string, hash digest.Hash)
	point   func(*Point)
	summary func(*Point)
	run     func(*Run)
}

// scanner reads a manifest's file in one pass, an item at a time.
type scanner struct {
	decoder *json.Decoder
	visitor visitor
	fields  map[string]json.RawMessage // of the header
}

// scan returns a manifest's header, and shows the rest to a visitor.
func scan(r io.Reader, visitor visitor) (*Header, error) {
	decoder := newDecoder(bufio.NewReaderSize(r, 32<<10))
	s := &scanner{decoder: decoder, visitor: visitor, fields: map[string]json.RawMessage{}}
	err := s.readFields()
	var format int
	_ = json.Unmarshal(s.fields["format"], &format) // without one it is 0
	if format > Format {
		return nil, fmt.Errorf("it has results format %d, and this xp reads up to %d; upgrade xp", format, Format)
	}
	if err != nil {
		return nil, err
	}
	if format < 1 {
		return nil, errNotAManifest
	}
	text, err := json.Marshal(s.fields)
	if err != nil {
		return nil, err
	}
	header := new(Header)
	return header, json.Unmarshal(text, header)
}

func (s *scanner) readFields() error {
	if err := s.expect('{'); err != nil {
		return err
	}
	for s.decoder.More() {
		name, err := s.decoder.Token()
		if err != nil {
			return err
		}
		switch {
		case name == "files" && s.visitor.file != nil:
			err = s.each('{', s.readFile)
		case name == "points" && s.visitor.point != nil:
			err = s.each('[', func() error { return s.readPoint(s.visitor.point) })
		case name == "summary" && s.visitor.summary != nil:
			err = s.readPoint(s.visitor.summary)
		case name == "runs" && s.visitor.run != nil:
			err = s.each('[', s.readRun)
		case (name == "files" || name == "points") && s.fields["stages"] != nil:
			return nil // the header is complete, and nothing more is wanted
		default:
			var value json.RawMessage
			err = s.decoder.Decode(&value)
			s.fields[name.(string)] = value
		}
		if err != nil {
			return err
		}
	}
	_, err := s.decoder.Token()
	return err
}

func (s *scanner) expect(open json.Delim) error {
	token, err := s.decoder.Token()
	if err == nil && token != open {
		return errNotAManifest
	}
	return err
}

// each calls read for each item of a list or object.
func (s *scanner) each(open json.Delim, read func() error) error {
	if err := s.expect(open); err != nil {
		return err
	}
	for s.decoder.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := s.decoder.Token()
	return err
}

func (s *scanner) readFile() error {
	name, err := s.decoder.Token()
	if err != nil {
		return err
	}
	var hash digest.Hash
	if err := s.decoder.Decode(&hash); err != nil {
		return err
	}
	s.visitor.file(pathOfListed(name.(string)), hash)
	return nil
}

func (s *scanner) readPoint(visit func(*Point)) error {
	written := pointJSON{Point: new(Point)}
	if err := s.decoder.Decode(&written); err != nil {
		return err
	}
	point := written.Point
	if point.Failures == nil {
		for _, text := range written.Errors {
			point.Failures = append(point.Failures, failureOf(text))
		}
	}
	for _, step := range point.Steps {
		for i, file := range step.Files {
			if file.RawPath != nil {
				step.Files[i].Path = string(file.RawPath)
			}
		}
	}
	visit(point)
	return nil
}

func (s *scanner) readRun() error {
	run := new(Run)
	if err := s.decoder.Decode(run); err != nil {
		return err
	}
	s.visitor.run(run)
	return nil
}

// readManifest reads all of a manifest's file. That lists runs and hashes apart from the points, so the points wait
// as records until those have been read too.
func readManifest(r io.Reader) (*Manifest, error) {
	bare := new(Manifest)
	var runs spool
	runPlaces := map[digest.Short]span{}
	hashes := map[digest.Short]digest.Hash{} // by the hash of the file's path
	header, err := scan(r, visitor{
		file: func(path string, hash digest.Hash) { hashes[digest.Sum([]byte(path)).Short()] = hash },
		point: func(point *Point) {
			point.Index = bare.PointCount
			bare.Put(point)
		},
		summary: func(point *Point) {
			point.Index = InSummary
			bare.Put(point)
		},
		run: func(run *Run) { runPlaces[run.Key.Short()] = spoolValue(&runs, run, codeRun) },
	})
	if err != nil {
		return nil, err
	}
	if bare.PointCount == 0 {
		return nil, errNotAManifest
	}
	m := NewManifest(*header)
	for point := range bare.AllPoints() {
		if point.Index != InSummary && len(point.Params) < len(m.Swept) {
			return nil, errNotAManifest
		}
		for i := range point.Steps {
			step := &point.Steps[i]
			if place, listed := runPlaces[step.Key.Short()]; listed && !step.Key.IsZero() {
				step.Run = unspoolValue(&runs, place, codeRun)
			}
			for f := range step.Files {
				step.Files[f].Hash = hashes[digest.Sum([]byte(step.Files[f].Path)).Short()]
			}
		}
		m.Put(point)
	}
	return m, nil
}

// matchesChecksum reports whether a manifest's file of that size is as it was written.
func matchesChecksum(file io.ReaderAt, size int64) bool {
	ending := make([]byte, len(checksumStart)+2*len(digest.Hash{})+len(checksumEnd))
	covered := size - int64(len(ending))
	if _, err := file.ReadAt(ending, covered); err != nil {
		return false
	}
	hash, err := digest.SumReader(io.NewSectionReader(file, 0, covered), covered)
	return err == nil && slices.Equal(ending, []byte(checksumStart+hash.String()+checksumEnd))
}
