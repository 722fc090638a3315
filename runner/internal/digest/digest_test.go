package digest

import (
	"bytes"
	"testing"
)

func TestKeysDoNotRunTogether(t *testing.T) {
	lists := [][][]string{{{"ab"}}, {{"a", "b"}}, {{"a"}, {"b"}}, {{"ab", ""}}, {{"a\n1:b"}}, {{"a1:b"}}, {{"ab"}, {}}}
	seen := map[Hash][][]string{}
	for _, facts := range lists {
		var key Key
		for _, fact := range facts {
			key.Add(fact...)
		}
		if other, twice := seen[key.Sum()]; twice {
			t.Errorf("%q and %q have one key", facts, other)
		}
		seen[key.Sum()] = facts
	}
}

func TestAStreamHashesAsItsBytesDo(t *testing.T) {
	for _, size := range []int{0, 1, 16 << 10, 16<<10 + 1, 3 << 20} {
		data := bytes.Repeat([]byte("xp"), size)[:size]
		if got, err := SumReader(bytes.NewReader(data), 100); err != nil || got != Sum(data) {
			t.Errorf("%d bytes give %v (%v), want %v", size, got, err, Sum(data))
		}
	}
}
