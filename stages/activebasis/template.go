package activebasis

import (
	"context"
	"maps"
	"slices"

	"github.com/xp/xp/stages"
)

// Template is the stage template.
var Template = stages.Define("template", "Learns the active basis template that some aligned images share.",
	learnTemplate)

type templateIn struct {
	Images  *stages.Images `xp:"images" doc:"examples of an object, at one place and size; strokes are long, so enlarge small images to about 60×60"`
	ByLabel bool           `xp:"by_label" default:"false" doc:"learns a template for each label, in the labels' order"`
	Mode    string         `xp:"mode" default:"correlation" oneof:"correlation,likelihood" doc:"what a template's score is: its correlation with an image, or the log-likelihood ratio against the background"`
	Settings
	Background *stages.Images `xp:"background,optional" doc:"natural images, against which likelihood mode scores; by default a built-in distribution"`
}

type templateOut struct {
	Templates *Templates `xp:"templates" doc:"the template, or one for each label"`
	Count     int        `xp:"count" doc:"how many templates there are"`
}

func learnTemplate(ctx context.Context, w *stages.Work, in templateIn) (out templateOut, err error) {
	m, err := newModel(ctx, w, in.Mode, in.Settings, in.Images, in.Background)
	if err != nil {
		return out, err
	}
	groups, err := in.groups()
	if err != nil {
		return out, err
	}
	scores, err := stages.Make[float32](ctx, w, "the scores of "+stages.Counted(len(groups), "template"), len(groups),
		in.Images.Count)
	if err != nil {
		return out, err
	}
	c, err := newCorpus(ctx, w, m, in.Images)
	if err != nil {
		return out, err
	}
	templates := &Templates{m, sourceOf(in.Images), make([]template, len(groups)), scores, fromAll}
	if in.ByLabel {
		templates.origin = fromLabels
	}
	learners := newLearners(w, c)
	learnGroup := func(l *learner, i int, each loop, threads int) error {
		members := groups[i]
		elements, err := l.learnOnce(ctx, members, each, threads)
		if err != nil {
			return err
		}
		matches, err := l.score(ctx, elements)
		if err != nil {
			return err
		}
		for n := range members {
			members[n].match = matches[members[n].Image]
		}
		keepScores(templates.scoresOf(i), matches)
		templates.list[i] = template{noSeed, elements, members}
		return nil
	}
	if len(groups) == 1 {
		err = learnGroup(&learners[0], 0, together(ctx, w), w.Threads())
	} else {
		err = w.Each(ctx, len(groups), 1, func(worker, i, _ int) error {
			return learnGroup(&learners[worker], i, alone(ctx), 1)
		})
	}
	return templateOut{templates, len(groups)}, err
}

// groups returns the images that each template is learned from.
func (in templateIn) groups() ([][]member, error) {
	codes := make([]int32, in.Images.Count)
	if in.ByLabel {
		codes = in.Images.Labels().Codes
	}
	if len(codes) == 0 {
		return nil, stages.BadSetting("by_label", "by_label needs labels, and these images have none")
	}
	byCode := map[int32][]member{}
	for image, code := range codes {
		byCode[code] = append(byCode[code], member{match{Image: image}, 1})
	}
	var groups [][]member
	for _, code := range slices.Sorted(maps.Keys(byCode)) {
		groups = append(groups, byCode[code])
	}
	return groups, nil
}

// label returns the label that template i was learned for, or nil.
func (t *Templates) label(i int) any {
	if t.origin != fromLabels {
		return nil
	}
	return t.source.Labels.Cell(t.list[i].Members[0].Image)
}
