package diag

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestCaretStandsUnderItsColumn(t *testing.T) {
	source := NewSource("a.yaml", "", "one\r\n\tgröße: x\r\n")
	got := Place{source, 2, 9}.Errorf("no %s", "good").WithHint("try y").Error()
	want := "a.yaml:2:9: no good\n    2 |  größe: x\n      |         ^\n      try y"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestLongLineIsCutRoundItsColumn(t *testing.T) {
	source := NewSource("a.yaml", "", strings.Repeat("a", 5000)+"X"+strings.Repeat("b", 5000))
	lines := strings.Split(Place{source, 1, 5001}.Errorf("here").Error(), "\n")
	if len(lines[1]) > 130 || strings.Index(lines[1], "X") != strings.Index(lines[2], "^") {
		t.Errorf("the caret misses, or the line is too long:\n%s\n%s", lines[1], lines[2])
	}
}

func TestListSortsAndKeepsOneMistakeAPlace(t *testing.T) {
	source := NewSource("a.yaml", "", "")
	var list, inner List
	if list.Add(Place{source, 1, 1}, nil); list.Err() != nil {
		t.Fatal("nil was taken for a mistake")
	}
	inner.Put(Place{source, 3, 1}.Errorf("third"))
	list.Add(Place{source, 9, 9}, inner.Err())
	list.Add(Place{source, 2, 5}, errors.New("second"))
	list.Add(Place{source, 9, 9}, fmt.Errorf("wrapped: %w", Place{source, 2, 1}.Errorf("first")))
	list.Put(Place{source, 3, 1}.Errorf("again"))
	if got, want := list.Err().Error(), "a.yaml:2:1: first\na.yaml:2:5: second\na.yaml:3:1: third"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
