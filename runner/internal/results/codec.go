package results

import (
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/runner/internal/wire"
	"github.com/xp/xp/stages"
)

// This file encodes records for the process's own use. Unlike JSON, that is quick and loses nothing.

func (k *codec) codePoint(c *wire.Coder, p *Point) {
	codeWithoutSteps(c, p)
	wire.List(c, &p.Steps, k.codeStep)
}

func codeWithoutSteps(c *wire.Coder, p *Point) {
	wire.Int(c, &p.Index)
	wire.Text(c, &p.Label)
	wire.Text(c, &p.Status)
	codePairs(c, &p.Params, codePlain)
	codeMeasures(c, p)
	wire.List(c, &p.Failures, codeFailure)
	wire.List(c, &p.Unmet, codeFailure)
	wire.List(c, &p.Lineages, (*wire.Coder).Hash)
	c.Hash(&p.Lineage)
}

func codeMeasures(c *wire.Coder, p *Point) {
	codePairs(c, &p.Metrics, codePlain)
	wire.List(c, &p.Expectations, codeExpectation)
}

// EncodeMeasures returns a point's metrics and expectations as bytes.
func EncodeMeasures(p *Point) []byte {
	c := wire.Encoder(nil)
	codeMeasures(c, p)
	return c.Data()
}

// DecodeMeasures fills in a point from what this very binary's EncodeMeasures returned.
func DecodeMeasures(data []byte, p *Point) { codeMeasures(wire.Decoder(data), p) }

func codeExpectation(c *wire.Coder, e *Expectation) {
	wire.Text(c, &e.Text)
	wire.Text(c, &e.Verdict)
	wire.Text(c, &e.Detail)
}

func codeFailure(c *wire.Coder, f *Failure) {
	wire.Text(c, &f.What)
	wire.Text(c, &f.Message)
	wire.Text(c, &f.LogEnd)
	wire.Int(c, &f.Cause)
	wire.Text(c, &f.Folder)
}

func (k *codec) codeStep(c *wire.Coder, s *Step) {
	wire.Text(c, &s.Stage)
	c.Hash(&s.Key)
	wire.Text(c, &s.LeftOut)
	wire.Text(c, &s.Caption)
	wire.List(c, &s.Files, codeFile)
	k.codeNumbered(c, &s.Computation)
	wire.List(c, &s.Saved, wire.Text)
	wire.Int(c, &s.State)
	c.Hash(&s.Lineage)
	wire.Optional(c, &s.Inner, k.codeInner)
}

func codeFile(c *wire.Coder, f *File) {
	wire.Text(c, &f.Output)
	wire.Text(c, &f.Member)
	wire.Text(c, &f.Caption)
	wire.Text(c, &f.Path)
	wire.Int(c, &f.Depth)
	wire.Int(c, &f.Size)
	c.Bool(&f.Executable)
	wire.Text(c, &f.Link)
	c.Bool(&f.EmptyFolder)
	c.Bytes(&f.RawPath)
	c.Hash(&f.Hash)
	wire.List(c, &f.Columns, codeColumn)
}

func codeColumn(c *wire.Coder, column *stages.Column) {
	wire.Text(c, &column.Name)
	wire.Text(c, &column.Kind)
	c.Bool(&column.Parameter)
}

func codeComputation(c *wire.Coder, made *Computation) {
	c.Hash(&made.Key)
	c.Hash(&made.Recipe)
	wire.Text(c, &made.Use)
	codePairs(c, &made.Identity, wire.Text)
	codePairs(c, &made.Settings, codePlain)
	codePairs(c, &made.Params, codePlain)
	codePairs(c, &made.Inputs, (*wire.Coder).Hash)
	wire.List(c, &made.Code, wire.Text)
	wire.Optional(c, &made.Reads, codeReads)
	wire.List(c, &made.Outputs, codeOutput)
	wire.List(c, &made.Missing, wire.Text)
	c.Float(&made.Seconds)
	wire.Int(c, &made.Ended)
	c.Bool(&made.Cached)
	wire.List(c, &made.Notes, wire.Text)
	wire.Text(c, &made.Error)
	c.Bool(&made.Unstable)
	c.Bool(&made.Resumed)
	wire.Optional(c, &made.Accepted, codeAccepted)
	store.CodeRef(c, &made.Log)
	wire.List(c, &made.Outdated, wire.Text)
}

func codeReads(c *wire.Coder, r *Reads) {
	wire.Text(c, &r.Method)
	c.Hash(&r.Set)
	c.Hash(&r.Shared)
	wire.List(c, &r.Refs, store.CodeRef)
}

func codeAccepted(c *wire.Coder, a *Accepted) {
	wire.Text(c, &a.From)
	wire.List(c, &a.Differences, wire.Text)
}

func codeOutput(c *wire.Coder, o *Output) {
	wire.Text(c, &o.Name)
	wire.Text(c, &o.Type)
	c.Hash(&o.Hash)
	codePlain(c, &o.Value.Value)
	wire.Text(c, &o.Path)
	store.CodeRef(c, &o.Stored)
	wire.Int(c, &o.Reader)
}

func codePairs[T any](c *wire.Coder, pairs *Pairs[T], code func(*wire.Coder, *T)) {
	wire.List(c, pairs, func(c *wire.Coder, pair *stages.Entry[T]) {
		wire.Text(c, &pair.Label)
		code(c, &pair.Value)
	})
}
