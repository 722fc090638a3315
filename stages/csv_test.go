package stages

import (
	"strings"
	"testing"
)

func TestALoneEmptyCellKeepsItsRow(t *testing.T) {
	var got strings.Builder
	err := NewTable([]string{"b"}, [][]any{{2}, {nil}, {4}}).WriteCSV(&got)
	if want := "b\n2\n\"\"\n4\n"; got.String() != want || err != nil {
		t.Errorf("got %q and the error %v, want %q", got.String(), err, want)
	}
}
