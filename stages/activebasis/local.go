package activebasis

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"sort"
	"sync"

	"github.com/xp/xp/stages"
)

// LocalTemplates is the stage local-templates.
var LocalTemplates = stages.Define("local-templates",
	"Learns an active basis template round each image, from the images that match it best.", localTemplates)

type localIn struct {
	Images *stages.Images `xp:"images" doc:"what to learn from; strokes are long, so enlarge small images to about 60×60"`
	Mode   string         `xp:"mode" default:"correlation" oneof:"correlation,likelihood" doc:"what a template's score is: its correlation with an image, or the log-likelihood ratio against the background"`
	Settings
	Neighbors  int            `xp:"neighbors" default:"5" min:"1" doc:"how many images each template is learned from"`
	Iterations int            `xp:"iterations" default:"3" min:"0" max:"1000" doc:"how many times a template is learned again from its neighbours"`
	SelfWeight float64        `xp:"self_weight" default:"0" min:"0" max:"1000" doc:"above 0, the seed image always joins its neighbours, and weighs this many times as much as all of them"`
	Background *stages.Images `xp:"background,optional" doc:"natural images, against which likelihood mode scores; by default a built-in distribution"`
}

type localOut struct {
	Templates *Templates `xp:"templates" doc:"a template for each image, in their order"`
	Count     int        `xp:"count" doc:"how many templates there are"`
}

func localTemplates(ctx context.Context, w *stages.Work, in localIn) (out localOut, err error) {
	count := in.Images.Count
	m, err := newModel(ctx, w, in.Mode, in.Settings, in.Images, in.Background)
	switch {
	case err != nil:
		return out, err
	case in.SelfWeight > 0 && in.Neighbors >= count:
		return out, stages.BadSetting("neighbors",
			"%s cannot give each %s besides itself; give more images, or lower neighbors or set self_weight to 0",
			stages.Counted(count, "image"), stages.Counted(in.Neighbors, "neighbour"))
	case in.Neighbors > count:
		return out, stages.BadSetting("neighbors",
			"%s cannot give %d neighbours; give more images, or lower neighbors to %d", stages.Counted(count, "image"),
			in.Neighbors, count)
	}
	scores, err := stages.Make[float32](ctx, w, "the scores of "+stages.Counted(count, "template"), count, count)
	if err != nil {
		return out, err
	}
	c, err := newCorpus(ctx, w, m, in.Images)
	if err != nil {
		return out, err
	}
	templates := &Templates{m, sourceOf(in.Images), make([]template, count), scores, fromSeeds}
	learners, search := newLearners(w, c), &localSearch{localIn: in}
	err = w.Each(ctx, count, 1, func(worker, seed, _ int) (err error) {
		l := &learners[worker]
		templates.list[seed], err = search.grow(ctx, l, seed)
		if err != nil {
			return err
		}
		matches, err := l.score(ctx, templates.list[seed].Elements)
		keepScores(templates.scoresOf(seed), matches)
		return err
	})
	return localOut{templates, count}, err
}

func keepScores(dst []float32, matches []match) {
	for i, m := range matches {
		dst[i] = float32(m.Score)
	}
}

// localSearch grows templates from seed images. Many seeds arrive at the same neighbours, so it learns from each set
// once.
type localSearch struct {
	localIn
	steps sync.Map // from the key of some neighbours to the *step that follows
}

// step is a template and the neighbours that it finds.
type step struct {
	once sync.Once
	template
	err error
}

// grow starts from a sketch of the seed alone, then learns from the neighbours and finds them again.
func (s *localSearch) grow(ctx context.Context, l *learner, seed int) (grown template, err error) {
	elements, err := l.trace(ctx, seed)
	if err == nil {
		grown, err = s.withNeighbors(ctx, l, elements, seed)
	}
	for i := 0; i < s.Iterations && err == nil; i++ {
		known, _ := s.steps.LoadOrStore(s.key(grown.Members, seed), new(step))
		next := known.(*step)
		next.once.Do(func() {
			elements, next.err = l.learn(ctx, grown.Members)
			if next.err == nil {
				next.template, next.err = s.withNeighbors(ctx, l, elements, seed)
			}
		})
		grown, err = next.template, next.err
	}
	grown.Seed = seed
	return grown, err
}

// key holds all that the step from some neighbours depends on.
func (s *localSearch) key(neighbors []member, seed int) string {
	var key []byte
	if s.SelfWeight > 0 {
		key = binary.AppendVarint(key, int64(seed))
	}
	for _, m := range neighbors {
		for _, number := range [...]int{m.Image, m.DY, m.DX} {
			key = binary.AppendVarint(key, int64(number))
		}
	}
	return string(key)
}

// withNeighbors returns a template of those elements, with the images that it scores best. Ties go to the first image.
func (s *localSearch) withNeighbors(ctx context.Context, l *learner, elements []element, seed int) (template, error) {
	matches, err := l.score(ctx, elements)
	if err != nil {
		return template{}, err
	}
	best := make([]member, 0, s.Neighbors+1)
	for _, m := range matches {
		if len(best) == s.Neighbors && m.Score <= best[len(best)-1].Score || s.SelfWeight > 0 && m.Image == seed {
			continue
		}
		rank := sort.Search(len(best), func(i int) bool { return best[i].Score < m.Score })
		best = slices.Insert(best, rank, member{m, 1})
		best = best[:min(len(best), s.Neighbors)]
	}
	if s.SelfWeight > 0 {
		best = append(best, member{matches[seed], s.SelfWeight * float64(s.Neighbors)})
	}
	slices.SortFunc(best, func(a, b member) int { return cmp.Compare(a.Image, b.Image) })
	return template{Elements: elements, Members: best}, nil
}
