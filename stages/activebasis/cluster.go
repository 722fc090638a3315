package activebasis

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/xp/xp/stages"
)

// ClusterTemplates is the stage cluster-templates.
var ClusterTemplates = stages.Define("cluster-templates",
	"Sorts images into clusters that each have an active basis template, by k-means or EM.", clusterTemplates)

type clusterIn struct {
	Images     *stages.Images `xp:"images" doc:"what to cluster"`
	Templates  *Templates     `xp:"templates,optional" doc:"the templates to start from; their mode, settings and background carry over"`
	Clusters   *int           `xp:"clusters" min:"1" doc:"in place of templates: start from this many random clusters"`
	Starts     int            `xp:"starts" default:"1" min:"1" max:"100000" doc:"how many random starts to try; the one whose images score best is kept"`
	Seed       int            `xp:"seed" default:"1" min:"0" doc:"decides the random starts"`
	Method     string         `xp:"method" default:"kmeans" oneof:"kmeans,em" doc:"kmeans gives each image to one cluster; em shares it out by likelihood"`
	Iterations int            `xp:"iterations" default:"4" min:"0" max:"1000" doc:"how many times the templates are learned again from their clusters"`
	Mode       *string        `xp:"mode" oneof:"correlation,likelihood" doc:"what a template's score is; for a random start, by default correlation for kmeans and likelihood for em"`
	Settings
	Background *stages.Images `xp:"background,optional" doc:"for a random start in likelihood mode: natural images to score against; by default a built-in distribution"`
}

type clusterOut struct {
	Templates *Templates    `xp:"templates" doc:"a template for each cluster; one that wins fewer than two images is dropped"`
	Count     int           `xp:"count" doc:"how many clusters are left"`
	Purity    *float64      `xp:"purity" doc:"if the images have labels, the share that have their cluster's commonest label"`
	Score     float64       `xp:"score" doc:"the sum over images of the best template's score"`
	Members   *stages.Table `xp:"members" doc:"a row for each image: its index, its cluster (from 0), its score and its weight there, and its label and name if it has them"`
}

func (in clusterIn) Check() error {
	switch {
	case in.Templates == nil && in.Clusters == nil:
		return stages.BadSetting("clusters",
			"cluster-templates needs `templates` to start from, or a number of `clusters` for a random start")
	case in.Templates != nil && in.Clusters != nil:
		return stages.BadSetting("clusters", "cluster-templates takes `templates` or `clusters`, not both")
	case in.Templates != nil && in.Starts > 1:
		return stages.BadSetting("starts",
			"starts counts random starts, so it goes with `clusters` and not with `templates`")
	case in.Templates != nil && in.Background != nil:
		return stages.BadSetting("background",
			"templates bring their own background; give it to the stage that learns them")
	}
	return nil
}

// model returns the model of the templates, or makes one for a random start.
func (in clusterIn) model(ctx context.Context, w *stages.Work) (model, error) {
	if in.Templates == nil {
		mode := correlation
		if in.Mode != nil {
			mode = *in.Mode
		} else if in.Method == "em" {
			mode = likelihood
		}
		if *in.Clusters > in.Images.Count && in.Images.Count > 0 {
			return model{}, stages.BadSetting("clusters",
				"%s cannot fill %d clusters; give more images, or lower clusters",
				stages.Counted(in.Images.Count, "image"), *in.Clusters)
		}
		return newModel(ctx, w, mode, in.Settings, in.Images, in.Background)
	}
	m := in.Templates.model
	switch {
	case len(in.Templates.list) == 0:
		return m, stages.BadSetting("templates",
			"there are no templates to start from; if they were chosen in sequence, lower the threshold")
	case in.Images.Height != m.Height || in.Images.Width != m.Width:
		return m, stages.BadSetting("images",
			"the images are %d×%d, and the templates are for %d×%d; resize the images to that", in.Images.Height,
			in.Images.Width, m.Height, m.Width)
	case in.Mode != nil && *in.Mode != m.Mode:
		return m, contradiction("mode", m.Mode)
	}
	for field, given := range reflect.ValueOf(in.Settings).Fields() {
		learned := reflect.ValueOf(m.Settings).FieldByIndex(field.Index)
		if stages.FormatCell(given.Interface()) != field.Tag.Get("default") && !given.Equal(learned) {
			return m, contradiction(field.Tag.Get("xp"), learned.Interface())
		}
	}
	return m, m.accept(in.Images)
}

func contradiction(setting string, learned any) error {
	return stages.BadSetting(setting,
		"the templates were learned with %s: %v; leave %[1]s out here, or change it where they are learned", setting,
		learned)
}

func clusterTemplates(ctx context.Context, w *stages.Work, in clusterIn) (out clusterOut, err error) {
	m, err := in.model(ctx, w)
	if err != nil {
		return out, err
	}
	if in.Method == "em" && m.Mode != likelihood {
		w.Note("em took correlations for log-likelihoods; it is meant for mode: likelihood")
	}
	starts, clusters := 1, 0
	if in.Templates != nil {
		clusters = len(in.Templates.list)
	} else {
		starts, clusters = in.Starts, *in.Clusters
	}
	bytes := bytesPerPair * float64(clusters) * float64(in.Images.Count)
	if err := w.Reserve(ctx, "the scores of "+stages.Counted(clusters, "cluster"), bytes); err != nil {
		return out, err
	}
	c, err := newCorpus(ctx, w, m, in.Images)
	if err != nil {
		return out, err
	}
	fitter := mixtureFitter{w, newLearners(w, c), in.Method == "em"}
	var best mixture
	out.Score = math.Inf(-1)
	w.Expect(starts * (in.Iterations + 1))
	for start := range starts {
		fitted, err := fitter.fit(ctx, in.start(start), in.Iterations)
		if err != nil {
			return out, err
		}
		if score := fitted.score(); score > out.Score {
			best, out.Score = fitted, score
		}
	}
	out.Templates = best.templates(m, sourceOf(in.Images))
	out.Count, out.Purity, out.Members = len(best.clusters), out.Templates.purity(), membersTable(best, in.Images)
	return out, nil
}

// start returns the clusters to begin with: the templates, or the images shuffled and dealt out in turn.
func (in clusterIn) start(number int) []cluster {
	if in.Templates != nil {
		clusters := make([]cluster, len(in.Templates.list))
		for i, t := range in.Templates.list {
			clusters[i] = cluster{seed: t.Seed, elements: t.Elements}
		}
		return clusters
	}
	clusters := make([]cluster, *in.Clusters)
	for image, turn := range rand.New(rand.NewPCG(uint64(in.Seed), uint64(number))).Perm(in.Images.Count) {
		own := &clusters[turn%len(clusters)]
		own.seed, own.members = noSeed, append(own.members, member{match{Image: image}, 1})
	}
	return clusters
}

func membersTable(m mixture, images *stages.Images) *stages.Table {
	columns := []string{"index", "cluster", "score", "weight"}
	if images.Label(0) != nil {
		columns = append(columns, "label")
	}
	named := len(images.Names()) > 0
	if named {
		columns = append(columns, "name")
	}
	rows := make([][]any, images.Count)
	for image, owner := range m.owners {
		rows[image] = []any{image, owner.cluster, m.clusters[owner.cluster].matches[image].Score, owner.weight}
		if label := images.Label(image); label != nil {
			rows[image] = append(rows[image], label)
		}
		if named {
			rows[image] = append(rows[image], images.Name(image))
		}
	}
	return stages.NewTable(columns, rows)
}
