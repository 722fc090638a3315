package engine

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// makeKey fills in s.computation with all that the step's recipe is made of, and the keys. answered is false if the
// stage has asked something about its machine that cannot be answered yet.
func (s *step) makeKey(ctx context.Context) (answered bool, err error) {
	planned := s.planned
	s.computation = &results.Computation{
		Use:      planned.Stage.Kind.Name,
		Settings: results.Pairs[any](planned.Settings),
		Params:   results.Pairs[any](planned.Params),
	}
	err = s.addIdentity(ctx)
	answered = !errors.Is(err, ErrDeferred)
	if err != nil && answered {
		return false, err
	}
	for i, input := range planned.Inputs {
		s.computation.Inputs.Add(input.Label, inputHash(s.inputs[i], input))
	}
	for _, path := range planned.Paths {
		state := s.engine().paths.hash(s.name(), path)
		if state.err != nil {
			return false, state.err
		}
		add := func(label string, hash digest.Hash) {
			s.computation.Inputs.Add(label, hash)
			if path.Keep {
				s.computation.Code = append(s.computation.Code, label)
			}
		}
		add(path.Label, state.hash)
		if !state.layout.IsZero() {
			add(results.LayoutOf(path.Label), state.layout)
		}
	}
	s.computation.Recipe = recipeOf(s.computation)
	s.computation.Key = keyOf(s.computation.Recipe, planned.Outputs)
	return answered, nil
}

// addIdentity adds what the stage says of its implementation, or else xp's own binary.
func (s *step) addIdentity(ctx context.Context) error {
	s.recorder = &keyRecorder{host: s.engine().host, stage: s.name()}
	facts, err := s.planned.Pending.Identity(ctx, s.recorder)
	if err != nil {
		return err
	}
	if facts == nil {
		binary, err := machine.BinaryID()
		s.computation.Identity.Add(results.BinaryFact, binary)
		return err
	}
	for _, label := range driver.SortedKeys(facts) {
		s.computation.Identity.Add(label, facts[label])
	}
	return nil
}

// inputHash stands for an output in the form in which a stage is handed it.
func inputHash(source *output, input *plan.Input) digest.Hash {
	view := input.Output.View(input.As)
	if view == nil && input.Member == "" {
		return source.hash
	}
	var facts digest.Key
	facts.AddHash(input.Member, source.hash)
	if view != nil {
		facts.Add(view.Type.Name, view.Settings)
	}
	return facts.Sum()
}

func recipeOf(computation *results.Computation) digest.Hash {
	return digest.SumFacts(func(facts *digest.Key) {
		facts.Add("use", computation.Use)
		for _, fact := range computation.Identity {
			facts.Add("identity", fact.Label, fact.Value)
		}
		for _, setting := range computation.Settings {
			facts.Add("setting", setting.Label, eval.Canonical(setting.Value))
		}
		for _, param := range computation.Params {
			facts.Add("param", param.Label, eval.Canonical(param.Value))
		}
		for _, input := range computation.Inputs {
			facts.Add("input", input.Label, string(input.Value[:]))
		}
	})
}

// keyOf adds to a recipe the files that the spec asks of a program. They are no part of the recipe itself, so that
// naming one wrongly, or reading it in another way, does not run the program again.
func keyOf(recipe digest.Hash, outputs []stages.Output) digest.Hash {
	isFile := func(declared stages.Output) bool { return declared.Path != "" }
	if !slices.ContainsFunc(outputs, isFile) {
		return recipe
	}
	return digest.SumFacts(func(facts *digest.Key) {
		for _, declared := range outputs {
			if isFile(declared) {
				facts.Add(declared.Name, declared.Path, declared.Type.Name, strconv.FormatBool(declared.Optional))
			}
		}
		facts.AddHash("recipe", recipe)
	})
}
