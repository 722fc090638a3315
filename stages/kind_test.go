package stages

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
)

type pointerIn struct {
	Size int `xp:"size"`
}

func (in *pointerIn) Check() error {
	if in.Size == 13 {
		return errors.New("unlucky")
	}
	return nil
}

func (in *pointerIn) Declare() ([]Output, error) {
	return []Output{{Name: fmt.Sprint("n", in.Size), Type: NumberType}}, nil
}

func define[In any]() *Kind {
	return Define("test", "", func(context.Context, *Work, In) (struct{}, error) { return struct{}{}, nil })
}

func TestMethodsOnPointerReceiversAreCalled(t *testing.T) {
	kind := define[pointerIn]()
	unlucky, _ := kind.Bind(map[string]any{"size": 13})
	if _, err := unlucky.Check(); err == nil {
		t.Error("Check was not called")
	}
	call, _ := kind.Bind(map[string]any{"size": 2})
	outputs, err := call.Check()
	if err != nil || !kind.Declares() || len(outputs) != 1 || outputs[0].Name != "n2" {
		t.Errorf("Declare gave %v, %v", outputs, err)
	}
}

type wrongCheckIn struct{}

func (wrongCheckIn) Check() bool { return true }

type wrongGraceIn struct{}

func (wrongGraceIn) GracePeriod() int { return 30 }

func refusal(define func() *Kind) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	define().Fields()
	return ""
}

func TestDefineRefusesMistakes(t *testing.T) {
	cases := map[string]func() *Kind{
		`no tag "defualt"; did you mean "default"`: define[struct {
			N int `xp:"n" defualt:"1"`
		}],
		`no option "optinal"`: define[struct {
			N int `xp:"n,optinal"`
		}],
		`but no xp:"name"`: define[struct {
			N int `default:"1"`
		}],
		"must be a whole number": define[struct {
			N int `xp:"n" default:"1.5"`
		}],
		"must be at most 1": define[struct {
			N []float64 `xp:"n" default:"[0, 2]" max:"1"`
		}],
		"must be one of a, b": define[struct {
			S map[string]string `xp:"s" default:"{x: c}" oneof:"a,b"`
		}],
		"must be true or false": define[struct {
			B bool `xp:"b" default:"yes"`
		}],
		`default "1 +" is wrong`: define[struct {
			E Expr[Row, any] `xp:"e" default:"1 +"`
		}],
		"apply only to numbers": define[struct {
			S string `xp:"s" min:"1"`
		}],
		`another field is called "n"`: define[struct {
			N int `xp:"n"`
			M int `xp:"n"`
		}],
		"Checker, but with another signature":  define[wrongCheckIn],
		"Graceful, but with another signature": define[wrongGraceIn],
	}
	for want, define := range cases {
		if got := refusal(define); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
