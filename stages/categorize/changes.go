package categorize

// changes holds copies of the categories that a [lookahead] has lately changed or begun, so that other threads can go
// on reading the settled ones.
//
// Batch n was looked up while batch n−1 was being taken, so its early shortlists lack the changes of both. Those copies
// must stay. An older one is still right, and stays until its slot is needed.
type changes struct {
	settled *categories
	copies  *categories // one in each slot
	slots   []slot
	slotOf  []int // for each category, settled or not: its slot, or noSlot

	// These are about the batch that is being taken.
	batchNumber    int
	changed        []int // slots, in the order of their first change
	skipped        int   // blank patches
	firstMaybeFree int   // the slots below it are needed
}

// slot says what a copy is of.
type slot struct {
	category  int
	changedIn int // the number of the last batch that changed it
}

const noSlot = -1

func newChanges(settled *categories) *changes {
	return &changes{settled: settled, copies: newCategories(settled.index.pooling, settled.threshold, 0)}
}

// hasCopy reports whether there is a copy of category k, which then stands for it.
func (ch *changes) hasCopy(k int) bool { return k < len(ch.slotOf) && ch.slotOf[k] != noSlot }

// shortlist looks one patch up in the copies.
func (ch *changes) shortlist(one []query, want wanted) []match {
	ch.copies.index.bound(one)
	found := ch.copies.search.shortlist(&one[0], want)
	for i, bySlot := range found {
		found[i].k = ch.slots[bySlot.k].category
	}
	return found
}

// place is [categories.place], but leaves the settled categories as they are.
func (ch *changes) place(patch *query, shortlist []match) {
	if patch.blank() {
		ch.skipped++
		return
	}
	for len(ch.slotOf) < ch.settled.count() { // those that were begun without a lookahead
		ch.slotOf = append(ch.slotOf, noSlot)
	}
	chosen := ch.settled.choose(shortlist, len(ch.slotOf))
	if chosen.k == len(ch.slotOf) {
		ch.slotOf = append(ch.slotOf, noSlot)
	}
	ch.copies.add(ch.slotToChange(chosen.k), chosen.similarity, patch)
}

// slotToChange returns the slot of category k, and notes that this batch changes it. A new copy is not yet indexed.
func (ch *changes) slotToChange(k int) int {
	i := ch.slotOf[k]
	if i == noSlot {
		i = ch.freeSlot()
		ch.copyInto(i, k)
	} else if ch.slots[i].changedIn == ch.batchNumber {
		return i
	}
	ch.slots[i] = slot{category: k, changedIn: ch.batchNumber}
	ch.changed = append(ch.changed, i)
	return i
}

// copyInto gives slot i the sum and the members of category k. A new category has none.
func (ch *changes) copyInto(i, k int) {
	ch.slotOf[k] = i
	if k < ch.settled.count() {
		copy(ch.copies.sum(i), ch.settled.sum(k))
		ch.copies.members[i] = ch.settled.members[k]
	} else {
		clear(ch.copies.sum(i))
		ch.copies.members[i] = 0
	}
}

// freeSlot gives up a copy that need not stay, or else adds a slot.
func (ch *changes) freeSlot() int {
	for ; ch.firstMaybeFree < len(ch.slots); ch.firstMaybeFree++ {
		if old := ch.slots[ch.firstMaybeFree]; old.changedIn < ch.batchNumber-1 {
			ch.slotOf[old.category] = noSlot
			return ch.firstMaybeFree
		}
	}
	ch.slots = append(ch.slots, slot{})
	ch.copies.addCategory()
	return len(ch.slots) - 1
}

// settle ends a batch, and brings the settled categories up to date.
func (ch *changes) settle() {
	settled := ch.settled
	for _, i := range ch.changed {
		k := ch.slots[i].category
		if k == settled.count() {
			settled.addCategory()
		}
		copy(settled.sum(k), ch.copies.sum(i))
		settled.members[k] = ch.copies.members[i]
		settled.index.copyFrom(k, ch.copies.index, i)
	}
	settled.skipped += ch.skipped

	ch.batchNumber++
	ch.changed = ch.changed[:0]
	ch.skipped = 0
	ch.firstMaybeFree = 0
}

// forget gives up all copies, which must be settled.
func (ch *changes) forget() {
	ch.slots = ch.slots[:0]
	ch.slotOf = ch.slotOf[:0]
	ch.copies.reset()
}
