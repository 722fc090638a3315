package reads

import (
	"maps"
	"slices"
)

// searchOrder is what a thread's calls have shown of its sys.path. A folder may be in it twice, as a project is that
// holds the script and is installed as editable too.
type searchOrder struct {
	folders []string
	certain map[string]bool // those that are known to be where they are
	leading map[string]int  // how many imports in a row have begun with a folder that seemed to come later
}

func newSearchOrder() searchOrder {
	return searchOrder{certain: map[string]bool{}, leading: map[string]int{}}
}

func (o *searchOrder) clone() searchOrder {
	return searchOrder{slices.Clone(o.folders), maps.Clone(o.certain), maps.Clone(o.leading)}
}

func (o *searchOrder) has(folder string) bool { return slices.Contains(o.folders, folder) }

// find returns a folder's first place that is not before from, or -1.
func (o *searchOrder) find(folder string, from int) int {
	if offset := slices.Index(o.folders[from:], folder); offset >= 0 {
		return from + offset
	}
	return -1
}

func (o *searchOrder) insert(place int, folder string) {
	o.folders = slices.Insert(o.folders, place, folder)
	// A scan comes to the standard library's extension modules even if no import has.
	if isStandardLibrary(folder) && !isStandardArchive(folder) {
		o.folders = slices.Insert(o.folders, place+1, child(folder, "lib-dynload"))
	}
}

// extend adds a folder at the end, as Python does with each site folder and each line of a .pth file.
func (o *searchOrder) extend(folder string) {
	if !o.has(folder) {
		o.folders = append(o.folders, folder)
	}
	o.certain[folder] = true
}

// learn corrects the order by an import that went through the standard library. front is the folders that it came to
// before that library, and strays those that were looked at just before it seemed to begin.
//
// Strays may be the import's true beginning: a folder that is put in front just after an import has failed looks like
// that import's last step, and one that is put there a second time is known only by its later place.
// learn moves those that it takes to be so to start, the place of the import's first step, and returns them.
func (o *searchOrder) learn(strays, front []string, start int) (moved []string) {
	maps.DeleteFunc(o.leading, func(folder string, _ int) bool { return !slices.Contains(strays, folder) })
	for _, folder := range strays {
		place := o.find(folder, 0)
		if place <= start {
			continue
		}
		o.leading[folder]++
		// The program itself may have looked at it once.
		if o.certain[folder] && o.leading[folder] < 2 {
			continue
		}
		if !o.certain[folder] {
			o.folders = slices.Delete(o.folders, place, place+1)
		}
		o.insert(start, folder)
		start++
		moved = append(moved, folder)
	}
	o.dropRepeats(slices.Concat(strays, front))
	return moved
}

// dropRepeats takes back the first place of each folder that has two, unless an import has just been there.
func (o *searchOrder) dropRepeats(visited []string) {
	for place := len(o.folders) - 1; place >= 0; place-- {
		folder := o.folders[place]
		if o.find(folder, place+1) >= 0 && !slices.Contains(visited, folder) {
			o.folders = slices.Delete(o.folders, place, place+1)
		}
	}
}
