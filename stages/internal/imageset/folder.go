package imageset

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/picture"
)

var litter = []string{"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r"}

// isClutter reports whether a file is hidden, or one that file managers and archivers leave behind.
func isClutter(file string) bool {
	for part := range strings.SplitSeq(strings.ToLower(file), "/") {
		if strings.HasPrefix(part, ".") || slices.Contains(litter, part) {
			return true
		}
	}
	return false
}

// otherPictures are the extensions of pictures that xp cannot read.
var otherPictures = []string{".heic", ".heif", ".avif", ".svg", ".jp2", ".jxl", ".dcm", ".psd"}

// readFolder reads a folder or glob of pictures, or else the one dataset whose files it holds.
func (l *loader) readFolder() (*stages.Images, error) {
	files := only(l.Path.Files, func(file string) bool { return !isClutter(file) })
	slices.SortFunc(files, compareNaturally)
	pictures := only(files, picture.HasExtension)
	if len(pictures) == 0 {
		return l.readFilesOfDataset(files)
	}
	unread := only(files, func(file string) bool {
		return slices.Contains(otherPictures, strings.ToLower(path.Ext(file)))
	})
	if len(unread) > 0 {
		l.work.Note("left out, as xp does not read their format: %s", list(unread))
	}

	depth := wrappingFolders(pictures)
	topSplit := func(file string) string { return splitWords[strings.ToLower(folderAt(file, depth))] }
	allSplit := !slices.ContainsFunc(pictures, func(file string) bool { return topSplit(file) == "" })
	if l.Split == "" && (!allSplit || l.LabelLevel == depth+1) {
		topSplit = func(string) string { return "" } // a class may well be called train
	}
	inSplit, err := l.inSplit(pictures, topSplit)
	if err != nil {
		return nil, err
	}
	l.Split = "" // it has been applied
	if topSplit(inSplit[0]) != "" {
		pictures = inSplit
		depth = max(depth+1, wrappingFolders(inSplit))
	}
	var labels stages.Labels
	if !l.Labels.Given() {
		if labels, err = l.labelsOfFolders(pictures, depth); err != nil {
			return nil, err
		}
	}
	return l.readPictures(pictures, l.Path.Locate, labels)
}

// folderAt returns the name of the folder that a file lies in at that depth, or "".
func folderAt(file string, depth int) string {
	if parts := strings.SplitN(file, "/", depth+2); len(parts) == depth+2 {
		return parts[depth]
	}
	return ""
}

// wrappingFolders counts the folders that only hold one another, as an unpacked archive's do,
// above those that may be classes.
func wrappingFolders(files []string) (depth int) {
	for !slices.ContainsFunc(files, func(file string) bool {
		return folderAt(file, depth) != folderAt(files[0], depth) || folderAt(file, depth+1) == ""
	}) {
		depth++
	}
	return depth
}

// labelsOfFolders takes each picture's folder at a depth for its label. Where there are folders below that one,
// it may as well be a part of the set, so only `label_level` can tell.
func (l *loader) labelsOfFolders(files []string, depth int) (stages.Labels, error) {
	if l.LabelLevel > 0 {
		depth = l.LabelLevel - 1
	}
	folders := make([]string, len(files))
	for i, file := range files {
		folders[i] = folderAt(file, depth)
		if inner := folderAt(file, depth+1); inner != "" && l.LabelLevel == 0 {
			return stages.Labels{}, stages.BadSetting("label_level", "the label of %s may be %s or %s; "+
				"set `label_level` to %d or %d, or give one part of the set as `path`",
				file, folders[i], inner, depth+1, depth+2)
		}
	}
	switch loose := slices.Index(folders, ""); {
	case loose < 0:
		return labelsOf(folders), nil
	case l.LabelLevel > 0:
		return stages.Labels{}, stages.BadSetting("label_level",
			"%s has no folder at level %d", files[loose], l.LabelLevel)
	case slices.Max(folders) == "":
		return stages.Labels{}, nil
	default:
		return stages.Labels{}, fmt.Errorf("%s has no label, as it lies beside the subfolders that label the other "+
			"pictures; move it, or choose with a glob such as */*.png", files[loose])
	}
}

// readFilesOfDataset reads a folder such as MNIST's, in which the files' names say what they hold.
func (l *loader) readFilesOfDataset(files []string) (*stages.Images, error) {
	data := only(files, func(file string) bool {
		unpacked, packed := strings.CutSuffix(file, ".gz")
		isData := mentions(unpacked, []string{"ubyte"}) ||
			slices.Contains([]string{".idx", ".csv", ".tsv", ".npy", ".npz"}, strings.ToLower(path.Ext(unpacked)))
		return isData && !(packed && slices.Contains(files, unpacked))
	})
	if len(data) == 0 {
		return nil, errors.New("it holds no " + picture.Formats + " pictures")
	}
	images, labels := data, []string(nil)
	if len(data) > 1 {
		inSplit, err := l.inSplit(data, splitOf)
		if err != nil {
			return nil, err
		}
		images, labels = sortOut(inSplit)
		l.Split = ""
	}
	if len(images) != 1 || len(labels) > 1 {
		const fix = "give one of them as `path`"
		return nil, fmt.Errorf("it holds no pictures, and several files of data (%s); %s", list(data), fix)
	}
	loaded, err := l.readFile(l.Path.Locate(images[0]))
	if err != nil || len(labels) == 0 || l.Labels.Given() {
		return loaded, within(images[0], err)
	}
	loaded, err = l.withLabelsFrom(l.Path.Locate(labels[0]), loaded)
	return loaded, within(labels[0], err)
}
