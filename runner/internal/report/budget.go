package report

// The bytes that a report holds at most, so that it opens at once and can be sent. It links to the rest.
const (
	pageBytes     = 10 << 20 // figures and tables that are not a point's own
	pointsBytes   = 4 << 20  // the points' figures and tables
	featuredBytes = 2 << 20  // the same, for the few points that the page names, such as the best
	logBytes      = 2 << 20  // the ends of logs
	listBytes     = 6 << 20  // the points' parameters, metrics and errors
)

// budget is the room that is left for one kind of content.
type budget struct {
	bytes    int
	refusals int
}

func newBudget(bytes int) *budget { return &budget{bytes: bytes} }

// take reports whether there is room for something, and if so uses it up.
func (b *budget) take(bytes int) bool {
	if bytes > b.bytes {
		b.refusals++
		return false
	}
	b.bytes -= bytes
	return true
}

// spent reports that nothing more is worth loading. One huge figure does not keep out the small ones after it.
func (b *budget) spent() bool {
	const mostRefusals = 4
	return b.refusals >= mostRefusals
}
