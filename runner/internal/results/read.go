package results

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/xp/xp/runner/internal/digest"
)

var errNotAManifest = errors.New("it is not a manifest as xp writes them")

// visitor says what to do with the long parts of a manifest's file.
// They come in this order. Reading ends at the files or the points if there is no function for them.
type visitor struct {
	file        func(path string, hash digest.Hash)
	link        func(path string, target digest.Hash)
	point       func(*Point)
	summary     func(*Point)
	computation func(*Computation)
}

// scanner reads a manifest's file in one pass, an item at a time.
type scanner struct {
	decoder *jsontext.Decoder
	visitor visitor
	fields  map[string]json.RawMessage // of the header
}

// scan returns a manifest's header, and shows the rest to a visitor.
func scan(r io.Reader, visitor visitor) (*Header, error) {
	fields, err := scanFields(r, visitor)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	header := new(Header)
	return header, json.Unmarshal(text, header)
}

// scanFields is scan, but leaves the header's fields as they are written.
func scanFields(r io.Reader, visitor visitor) (map[string]json.RawMessage, error) {
	decoder := newDecoder(bufio.NewReaderSize(r, 32<<10))
	s := &scanner{decoder: decoder, visitor: visitor, fields: map[string]json.RawMessage{}}
	err := eachMember(decoder, s.readField)
	if errors.Is(err, errEnough) {
		err = nil
	}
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
	return s.fields, nil
}

// errEnough ends the reading of a manifest once the visitor wants no more of it.
var errEnough = errors.New("nothing more is wanted")

func (s *scanner) readField(name string) error {
	switch {
	case name == "files" && s.visitor.file != nil:
		return s.readHashes(s.visitor.file)
	case name == "links" && s.visitor.link != nil:
		return s.readHashes(s.visitor.link)
	case name == "points" && s.visitor.point != nil:
		return eachItem(s.decoder, '[', func() error { return s.readPoint(s.visitor.point) })
	case name == "summary" && s.visitor.summary != nil:
		return s.readPoint(s.visitor.summary)
	case name == "runs" && s.visitor.computation != nil: // the file's word for computations
		return eachItem(s.decoder, '[', s.readComputation)
	case (name == "files" || name == "points") && s.fields["stages"] != nil:
		return errEnough // the header is complete, as its stages have been read
	}
	value, err := s.decoder.ReadValue()
	s.fields[name] = json.RawMessage(value.Clone())
	return err
}

func (s *scanner) readHashes(visit func(path string, hash digest.Hash)) error {
	var hash digest.Hash
	return eachMember(s.decoder, func(name string) error {
		if err := jsonv2.UnmarshalDecode(s.decoder, &hash); err != nil {
			return err
		}
		visit(pathOfListed(name), hash)
		return nil
	})
}

func (s *scanner) readPoint(visit func(*Point)) error {
	written := pointJSON{Point: new(Point)}
	if err := jsonv2.UnmarshalDecode(s.decoder, &written); err != nil {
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

func (s *scanner) readComputation() error {
	computation := new(Computation)
	if err := jsonv2.UnmarshalDecode(s.decoder, computation); err != nil {
		return err
	}
	s.visitor.computation(computation)
	return nil
}

// readManifest reads all of a manifest's file. That lists computations and hashes apart from the points, so the
// points wait as records until those have been read too.
func readManifest(r io.Reader) (*Manifest, error) {
	bare := new(Manifest)
	listed := listedComputations{spans: map[digest.Short]span{}, recent: map[digest.Short]*Computation{}}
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
		computation: listed.add,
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
			step.Computation = listed.withKey(step.Key)
			for f := range step.Files {
				step.Files[f].Hash = hashes[digest.Sum([]byte(step.Files[f].Path)).Short()]
			}
		}
		m.Put(point)
	}
	return m, nil
}

// listedComputations holds a manifest's computations until its points take them.
type listedComputations struct {
	spool  spool
	spans  map[digest.Short]span
	recent map[digest.Short]*Computation // so that points which have one key share one Computation
}

func (l *listedComputations) add(computation *Computation) {
	l.spans[computation.Key.Short()] = spoolValue(&l.spool, computation, codeComputation)
}

// withKey returns nil if no computation has the key.
func (l *listedComputations) withKey(key digest.Hash) *Computation {
	short := key.Short()
	at, listed := l.spans[short]
	if !listed || key.IsZero() {
		return nil
	}
	if l.recent[short] == nil {
		if len(l.recent) == maxCommon {
			clear(l.recent)
		}
		l.recent[short] = decode(l.spool.read(at), codeComputation)
	}
	return l.recent[short]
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
