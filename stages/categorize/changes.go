package categorize

// changes holds copies of the categories that the last two batches of a [lookahead] have changed or begun, so that
// other threads can go on reading the settled ones. An older copy stays, and is still right, until its slot is needed.
type changes struct {
	settled *categories
	copies  *categories // one in each slot
	slots   []slot
	slotOf  []int // for each category, settled or not: its slot, or none

	batch    int   // the number of the one that is being taken
	changed  []int // the slots that it has changed, in the order of their first change
	searched int   // the slots below this one are not free in this batch
}

// slot says what a copy is of.
type slot struct {
	k     int // the category
	batch int // the last that has changed it, or none
}

const none = -1

func newChanges(settled *categories) *changes {
	return &changes{settled: settled, copies: newCategories(settled.index.pooling, settled.threshold, 0)}
}

// has reports whether there is a copy of category k, which then stands for it.
func (c *changes) has(k int) bool { return k < len(c.slotOf) && c.slotOf[k] != none }

// shortlist looks one patch up in the copies.
func (c *changes) shortlist(one []query, want wanted) []match {
	c.copies.index.bound(one)
	found := c.copies.search.shortlist(&one[0], want)
	for i := range found {
		found[i].k = c.slots[found[i].k].k
	}
	return found
}

// place is [categories.place], but leaves the settled categories as they are.
func (c *changes) place(patch *query, shortlist []match) {
	if patch.blank() {
		c.copies.skipped++
		return
	}
	for len(c.slotOf) < c.settled.count() { // those that were begun without a lookahead
		c.slotOf = append(c.slotOf, none)
	}
	chosen, joins := c.settled.choose(shortlist)
	if !joins {
		chosen = match{len(c.slotOf), 1}
		c.slotOf = append(c.slotOf, none)
	}
	if !c.has(chosen.k) {
		c.makeCopy(chosen.k)
	}
	i := c.slotOf[chosen.k]
	c.copies.add(i, chosen.similarity, patch)
	if c.slots[i].batch != c.batch {
		c.slots[i].batch = c.batch
		c.changed = append(c.changed, i)
	}
}

// makeCopy gives category k a slot with its sum and members, which a new category has none of. It is not yet indexed.
func (c *changes) makeCopy(k int) {
	i := c.freeSlot()
	c.slots[i] = slot{k: k, batch: none}
	c.slotOf[k] = i
	if k < c.settled.count() {
		copy(c.copies.sum(i), c.settled.sum(k))
		c.copies.members[i] = c.settled.members[k]
	} else {
		clear(c.copies.sum(i))
		c.copies.members[i] = 0
	}
}

// freeSlot gives up a copy that was settled before this batch was looked up, or else adds a slot.
func (c *changes) freeSlot() int {
	for c.searched < len(c.slots) && c.slots[c.searched].batch >= c.batch-1 {
		c.searched++
	}
	if c.searched < len(c.slots) {
		c.slotOf[c.slots[c.searched].k] = none
	} else {
		c.slots = append(c.slots, slot{})
		c.copies.addCategory()
	}
	return c.searched
}

// settle ends a batch, and brings the settled categories up to date.
func (c *changes) settle() {
	settled := c.settled
	for _, i := range c.changed {
		k := c.slots[i].k
		if k == settled.count() {
			settled.addCategory()
		}
		copy(settled.sum(k), c.copies.sum(i))
		settled.members[k] = c.copies.members[i]
		settled.index.copyFrom(k, c.copies.index, i)
	}
	settled.skipped += c.copies.skipped
	c.copies.skipped = 0
	c.changed = c.changed[:0]
	c.searched = 0
	c.batch++
}

// forget gives up all copies, which must be settled.
func (c *changes) forget() {
	c.slots = c.slots[:0]
	c.slotOf = c.slotOf[:0]
	c.copies.reset()
}
