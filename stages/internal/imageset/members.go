package imageset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/xp/xp/stages"
)

// splitWords holds the words by which files, arrays and folders name a part of a dataset.
var splitWords = map[string]string{
	"train": "train", "training": "train",
	"val": "val", "valid": "val", "validation": "val",
	"test": "test", "testing": "test", "t10k": "test",
}

var (
	imageWords = []string{"x", "image", "images", "img", "imgs", "data", "pixels"}
	labelWords = []string{"y", "label", "labels", "target", "targets", "class", "digit", "category"}
)

func wordsOf(name string) []string {
	partsWords := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToLower(name), partsWords)
}

func mentions(name string, words []string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return slices.Contains(words, word) })
}

// splitOf returns the part of a dataset that a name such as x_train belongs to, or "".
func splitOf(name string) string {
	for _, word := range wordsOf(name) {
		if split := splitWords[word]; split != "" {
			return split
		}
	}
	return ""
}

func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// positions returns 0, 1, …, count - 1.
func positions(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}

// inSplit returns the names that belong to the chosen split, or all where none belongs to any.
func (l *loader) inSplit(names []string, splitOf func(string) string) ([]string, error) {
	var splits []string
	for _, name := range names {
		if split := splitOf(name); split != "" && !slices.Contains(splits, split) {
			splits = append(splits, split)
		}
	}
	wanted := cmp.Or(l.Split, "train")
	switch {
	case len(splits) == 0 && wanted == "train", len(splits) == 1 && l.Split == "":
		return names, nil
	case len(splits) == 0:
		return nil, stages.BadSetting("split", "it has no part called %s; remove `split`", wanted)
	case !slices.Contains(splits, wanted):
		others := strings.Join(splits, " or ")
		return nil, stages.BadSetting("split", "it has no part called %s; set `split` to %s", wanted, others)
	case l.Split == "":
		l.work.Note("the data has the parts %s, and this is train; `split` chooses", strings.Join(splits, ", "))
	}
	return only(names, func(name string) bool { return splitOf(name) == wanted }), nil
}

// sortOut says, by their names, which arrays or files may hold the images and which their labels.
func sortOut(names []string) (images, labels []string) {
	if slices.Equal(names, []string{"arr_0", "arr_1"}) { // numpy.savez(file, images, labels)
		return names[:1], names[1:]
	}
	isLabels := func(name string) bool { return mentions(name, labelWords) && !mentions(name, []string{"names"}) }
	labels, images = only(names, isLabels), only(names, func(name string) bool { return !isLabels(name) })
	if likely := only(images, func(name string) bool { return mentions(name, imageWords) }); len(likely) > 0 {
		images = likely
	}
	return images, labels
}

// list writes a few names for a message.
func list(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
