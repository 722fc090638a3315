package stages

import (
	"path/filepath"
	"reflect"
)

// Labelled is a map that keeps the order in which it was written.
type Labelled[T any] []Entry[T]

// Entry is one item of a [Labelled] map.
type Entry[T any] struct {
	Label string
	Value T
}

// Get returns the value with that label.
func (l Labelled[T]) Get(label string) (value T, found bool) {
	for _, entry := range l {
		if entry.Label == label {
			return entry.Value, true
		}
	}
	return value, false
}

// Labels returns the labels in order.
func (l Labelled[T]) Labels() []string {
	labels := make([]string, len(l))
	for i, entry := range l {
		labels[i] = entry.Label
	}
	return labels
}

type labelled interface{ Labels() []string }

func (l *Labelled[T]) assign(argument any) error {
	entries := argument.(Labelled[any])
	*l = make(Labelled[T], len(entries))
	for i, entry := range entries {
		(*l)[i].Label = entry.Label
		if err := assign(reflect.ValueOf(&(*l)[i].Value).Elem(), entry.Value); err != nil {
			return err
		}
	}
	return nil
}

// Path is a file, folder or glob that the runner has found and hashed. Name, Files and Folders are in the key,
// with the files' content. Written and Location are not, so they must not reach an output.
// The zero Path is one that was not given.
type Path struct {
	Written  string   // as the spec has it, for messages
	Name     string   // Written, up to any glob, if that stays below the spec's folder; otherwise its last element
	Location string   // absolute: the file, the folder, or the folder where a glob begins
	Folder   bool     // a folder or a glob
	Files    []string // of a folder or glob: every file, sorted, relative to Location, with forward slashes
	Folders  []string // of a folder: the empty folders in it, likewise
}

// Given reports whether the spec gave the path.
func (p Path) Given() bool { return p.Location != "" }

// Locate returns the absolute path of one of Files.
func (p Path) Locate(file string) string { return filepath.Join(p.Location, filepath.FromSlash(file)) }

// Script is text for another program, into which xp pastes nothing.
type Script struct {
	Text string
	// Params holds the parameters that Text names as $name or ${name}, as text; lists and maps are JSON.
	Params map[string]string
}
