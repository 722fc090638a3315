package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/spec"
)

// completeFromSpecs completes --set and --force, in each command that has them, from the specs on the command line.
func (a *app) completeFromSpecs(root *cobra.Command) {
	parameters := func(s *spec.Spec) (words []string) {
		for _, param := range s.Params {
			words = append(words, param.Key+"=")
		}
		for _, name := range s.Sweep.Names {
			words = append(words, name+"=")
		}
		return words
	}
	stageNames := func(s *spec.Spec) (words []string) {
		for _, stage := range slices.Concat(s.Stages, s.Summary) {
			words = append(words, stage.Name)
		}
		return words
	}
	for _, command := range root.Commands() {
		// These fail only for a command without the flag.
		_ = command.RegisterFlagCompletionFunc("set", a.wordsOfSpecs(parameters, cobra.ShellCompDirectiveNoSpace))
		_ = command.RegisterFlagCompletionFunc("force", a.wordsOfSpecs(stageNames, cobra.ShellCompDirectiveDefault))
	}
}

func (a *app) wordsOfSpecs(wordsOf func(*spec.Spec) []string, directive cobra.ShellCompDirective) cobra.CompletionFunc {
	return func(_ *cobra.Command, paths []string, _ string) ([]string, cobra.ShellCompDirective) {
		var words []string
		for _, path := range paths {
			if s, err := spec.Load(path, nil, a.kinds, new(diag.List)); err == nil {
				words = append(words, wordsOf(s)...)
			}
		}
		slices.Sort(words)
		return slices.Compact(words), directive | cobra.ShellCompDirectiveNoFileComp
	}
}
