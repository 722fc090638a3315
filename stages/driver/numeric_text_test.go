package driver

import (
	"strings"
	"testing"
)

func TestNumbersThatACellMadeTextAreNotOrdered(t *testing.T) {
	for _, cell := range []string{"(0.125)", "0.125-", "０．５", "#DIV/0!", "about 0.5", "failed"} {
		if err := CheckTextOrder("0.5", cell, nil, "2.75"); err == nil || !strings.Contains(err.Error(), cell) {
			t.Errorf("%s among numbers gives %v", cell, err)
		}
		if err := CheckTextOrder("vgg", cell, "16"); err != nil {
			t.Errorf("%s among words gives %v", cell, err)
		}
	}
}
