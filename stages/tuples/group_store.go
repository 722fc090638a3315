package tuples

import "github.com/xp/xp/stages/internal/slice"

// generations is how many beams have their groups at once: a tuple's are made from its parent's.
const generations = 2

// groupStore has room for the groups of the first tuples of a beam, and for those of their parents.
type groupStore struct {
	rooms [][sides]groups
	most  int // tuples of one beam
}

// newGroupStore puts all orders in one allocation, since a large one takes far fewer page faults.
func newGroupStore(tuples, images int) groupStore {
	store := groupStore{rooms: make([][sides]groups, generations*tuples), most: tuples}
	memory := slice.MakeLarge[uint32](len(store.rooms) * sides * images)
	for i := range store.rooms {
		for side := range sides {
			store.rooms[i][side].order = memory[:images:images]
			memory = memory[images:]
		}
	}
	return store
}

// lend gives rooms to the first tuples of a beam. It takes the first rooms that hold no parent's groups. Few tuples of
// the last beam are parents, so the last rooms are seldom touched.
func (s *groupStore) lend(tuples []*tuple, beam []candidate) {
	ofParent := map[*[sides]groups]bool{}
	for _, c := range beam {
		ofParent[c.parent.groups] = true
	}
	next := 0
	for _, t := range tuples[:min(len(tuples), s.most)] {
		for ofParent[&s.rooms[next]] {
			next++
		}
		t.groups = &s.rooms[next]
		next++
	}
}
