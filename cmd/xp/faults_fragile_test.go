package main

import (
	"context"
	"io"

	"github.com/xp/xp/runner/cli"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/builtin"
)

// fragileMain is xp with one more stage, which panics wherever it is told to.
func fragileMain() {
	cli.Main(append(builtin.Stages(), stages.Define("fragile", "Panics on request.", fragile))...)
}

type fragileIn struct {
	At string `xp:"at"`
}

type fragileOut struct {
	Value fragileValue `xp:"value"`
}

func fragile(ctx context.Context, w *stages.Work, in fragileIn) (fragileOut, error) {
	value := fragileValue(in.At)
	value.reach("run")
	return fragileOut{value}, w.Each(ctx, 100, 1, func(_, i, _ int) error {
		if i == 50 {
			value.reach("each")
		}
		return nil
	})
}

// fragileValue names the place where it panics.
type fragileValue string

var fragileType = &stages.Type{Name: "fragile", Saved: true, Decode: func(data []byte) (stages.Value, error) {
	value := fragileValue(data)
	value.reach("decode")
	return value, nil
}}

func (v fragileValue) reach(place string) {
	if string(v) == place {
		panic("broken " + place)
	}
}

func (fragileValue) Type() *stages.Type { return fragileType }

func (v fragileValue) Encode(w io.Writer) error {
	v.reach("encode")
	_, err := io.WriteString(w, string(v))
	return err
}

func (v fragileValue) View() (any, error) {
	v.reach("view")
	return string(v), nil
}

func (v fragileValue) Export() []stages.Part {
	v.reach("export")
	return []stages.Part{{Suffix: ".txt", Write: func(w io.Writer) error {
		v.reach("write")
		return v.Encode(w)
	}}}
}
