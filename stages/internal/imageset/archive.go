package imageset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/ndarray"
	"github.com/xp/xp/stages/internal/npy"
)

// readArchive reads an NPZ file. It unpacks only the arrays that it needs.
func (l *loader) readArchive(s *stream) (*stages.Images, error) {
	if err := l.Allow("an NPZ file", "split", "range", "array", "label_array", "background", "channel"); err != nil {
		return nil, err
	}
	members, err := l.membersOf(s)
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(members))
	imagesName, err := l.arrayOfImages(names)
	if err != nil {
		return nil, err
	}
	labelsName, err := l.arrayOfLabels(names, imagesName)
	if err != nil {
		return nil, err
	}
	array, err := l.readMember(members[imagesName])
	if err != nil {
		return nil, within(imagesName, err)
	}
	images, err := l.fromArray(array)
	if err != nil {
		return nil, within(imagesName, err)
	}
	if labelsName == "" {
		return images, l.refuseUnnamedLabels(members, imagesName, images.Count)
	}
	var labels stages.Labels
	array, err = l.readMember(members[labelsName])
	if err == nil {
		labels, err = l.labelsOfArray(array, images.Count)
	}
	if err != nil {
		err = within(labelsName, err)
		return nil, stages.BadSetting("label_array", "%v; `label_array` names another array, or none", err)
	}
	return images.WithLabels(labels, nil), nil
}

// refuseUnnamedLabels asks about any other array that has an entry for each image, so that labels are not lost unseen.
func (l *loader) refuseUnnamedLabels(members map[string]*zip.File, images string, count int) error {
	if l.LabelArray != "" || l.Labels.Given() {
		return nil
	}
	candidates := only(slices.Sorted(maps.Keys(members)), func(name string) bool {
		if name == images || splitOf(name) != splitOf(images) {
			return false
		}
		shape := shapeOfMember(members[name])
		return len(shape) > 0 && shape[0] == count && (len(shape) == 1 || len(shape) == 2 && shape[1] == 1)
	})
	if len(candidates) == 0 {
		return nil
	}
	const fix = "set `label_array` to that name, or to none"
	return stages.BadSetting("label_array", "%s may hold labels; %s", list(candidates), fix)
}

// shapeOfMember returns nil for an array that cannot be read.
func shapeOfMember(member *zip.File) []int {
	content, err := member.Open()
	if err != nil {
		return nil
	}
	defer content.Close()
	shape, _ := npy.ReadShape(content)
	return shape
}

func (l *loader) membersOf(s *stream) (map[string]*zip.File, error) {
	var content io.ReaderAt = s.file
	size := s.size
	if s.packed != nil {
		data, err := l.readAll(s)
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(data)
		size = int64(len(data))
	}
	archive, err := zip.NewReader(content, size)
	if err != nil {
		return nil, errors.New("it is a zip archive that is cut short or damaged; copy or download it again")
	}
	members := map[string]*zip.File{}
	for _, member := range archive.File {
		if name, ok := strings.CutSuffix(member.Name, ".npy"); ok && !isClutter(name) {
			members[name] = member
		}
	}
	if len(members) == 0 {
		return nil, errors.New("it is a zip archive without NumPy arrays; unpack it, or save a workbook as CSV")
	}
	return members, nil
}

func (l *loader) readMember(member *zip.File) (*ndarray.Array, error) {
	content, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	l.work.Expect(int(member.UncompressedSize64))
	return npy.Read(l.watched(content, l.work.Advance), l.reserve)
}

// arrayOfImages returns the array that `array` names, or else the one whose name says that it holds the images.
func (l *loader) arrayOfImages(names []string) (string, error) {
	if l.Array != "" {
		return l.Array, checkArrayName("array", l.Array, names)
	}
	const fix = "name the images with `array`, and any labels with `label_array`"
	inSplit, err := l.inSplit(names, splitOf)
	if err != nil {
		return "", fmt.Errorf("%w, or %s: it holds %s", err, fix, list(names))
	}
	candidates, _ := sortOut(inSplit)
	if len(candidates) != 1 {
		return "", fmt.Errorf("it holds the arrays %s; %s", list(names), fix)
	}
	return candidates[0], nil
}

// arrayOfLabels is like arrayOfImages, for the labels of those images. It returns "" if there are none.
func (l *loader) arrayOfLabels(names []string, images string) (string, error) {
	if l.LabelArray == "none" || l.Labels.Given() {
		return "", nil
	}
	if l.LabelArray != "" {
		return l.LabelArray, checkArrayName("label_array", l.LabelArray, names)
	}
	_, candidates := sortOut(only(names, func(name string) bool { return splitOf(name) == splitOf(images) }))
	candidates = only(candidates, func(name string) bool { return name != images })
	switch len(candidates) {
	case 0:
		return "", nil
	case 1:
		return candidates[0], nil
	}
	return "", fmt.Errorf("the labels may be any of %s; name them with `label_array`", list(candidates))
}

func checkArrayName(setting, name string, names []string) error {
	if slices.Contains(names, name) {
		return nil
	}
	return stages.BadSetting(setting, "it has no array %q; %s", name, stages.Suggest(name, names))
}
