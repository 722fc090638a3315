package activebasis

import (
	"context"
	"math"
	"slices"

	"github.com/xp/xp/stages"
)

const (
	leastWeight  = 1e-6 // a cluster does not learn from an image that weighs no more in it
	leastImages  = 2    // a cluster that is the best for fewer is dropped
	bytesPerPair = 160  // of an image and a cluster: a match and a member, in the best mixture and in the present one
)

// cluster is one part of a mixture.
type cluster struct {
	seed     int
	elements []element
	logShare float64  // of the images, for EM; otherwise 0
	matches  []match  // with every image
	members  []member // what to learn from next, if anything
}

// mixture is some clusters, and for each image the one that suits it best.
type mixture struct {
	clusters []cluster
	owners   []owner
}

type owner struct {
	cluster int
	weight  float64
}

// mixtureFitter alternates between learning the clusters' templates and sharing out the images.
type mixtureFitter struct {
	work     *stages.Work
	learners []learner
	soft     bool // EM, not k-means
}

func (f mixtureFitter) fit(ctx context.Context, start []cluster, iterations int) (mixture, error) {
	m := mixture{clusters: start}
	for range iterations + 1 {
		err := f.work.Each(ctx, len(m.clusters), 1, func(worker, i, _ int) (err error) {
			l, c := &f.learners[worker], &m.clusters[i]
			if len(c.members) > 0 {
				c.elements, err = l.learn(ctx, c.members)
				if err != nil {
					return err
				}
			}
			matches, err := l.score(ctx, c.elements)
			c.matches = append(c.matches[:0], matches...)
			return err
		})
		if err != nil {
			return m, err
		}
		m.dropSmall()
		m.assign(f.soft)
		f.work.Advance(1)
	}
	return m, nil
}

func (m *mixture) images() int { return len(m.clusters[0].matches) }

// claim returns how strongly a cluster claims an image.
func (c *cluster) claim(image int) float64 { return c.matches[image].Score + c.logShare }

// bestFor returns the first cluster with the strongest claim to an image.
func (m *mixture) bestFor(image int) (best int) {
	for i := range m.clusters {
		if m.clusters[i].claim(image) > m.clusters[best].claim(image) {
			best = i
		}
	}
	return best
}

// dropSmall drops the clusters that are the best for too few images. If that is all, it keeps the one whose claims add
// up to most.
func (m *mixture) dropSmall() {
	wins, claims := make([]int, len(m.clusters)), make([]float64, len(m.clusters))
	for image := range m.images() {
		wins[m.bestFor(image)]++
		for i := range m.clusters {
			claims[i] += m.clusters[i].claim(image)
		}
	}
	var kept []cluster
	for i, c := range m.clusters {
		if wins[i] >= leastImages {
			kept = append(kept, c)
		}
	}
	if kept == nil {
		kept = append(kept, m.clusters[slices.Index(claims, slices.Max(claims))])
	}
	m.clusters = kept
}

// assign gives each image to its best cluster or, if soft, to all in proportion to the exponentials of their claims.
func (m *mixture) assign(soft bool) {
	m.owners = make([]owner, m.images())
	weights, shares := make([]float64, len(m.clusters)), make([]float64, len(m.clusters))
	for i := range m.clusters {
		m.clusters[i].members = m.clusters[i].members[:0]
	}
	for image := range m.owners {
		best := m.bestFor(image)
		clear(weights)
		weights[best] = 1
		if soft {
			for i := range weights {
				weights[i] = math.Exp(m.clusters[i].claim(image) - m.clusters[best].claim(image))
			}
		}
		total := sum(weights)
		for i := range weights {
			c, weight := &m.clusters[i], weights[i]/total
			shares[i] += weight
			if weight > leastWeight {
				c.members = append(c.members, member{c.matches[image], weight})
			}
		}
		m.owners[image] = owner{best, 1 / total}
	}
	if soft {
		for i, share := range shares {
			m.clusters[i].logShare = math.Log(share / float64(m.images()))
		}
	}
}

// score returns the sum over images of their highest score.
func (m *mixture) score() (total float64) {
	for image := range m.owners {
		highest := math.Inf(-1)
		for i := range m.clusters {
			highest = max(highest, m.clusters[i].matches[image].Score)
		}
		total += highest
	}
	return total
}

// templates returns the clusters as templates, whose members are the images that they are the best for.
func (m *mixture) templates(learned model, from source) *Templates {
	t := &Templates{
		learned,
		from,
		make([]template, len(m.clusters)),
		make([]float32, len(m.clusters)*from.Count),
		fromClusters,
	}
	for i, c := range m.clusters {
		t.list[i] = template{Seed: c.seed, Elements: c.elements}
		keepScores(t.scoresOf(i), c.matches)
	}
	for image, owner := range m.owners {
		own := &t.list[owner.cluster]
		own.Members = append(own.Members, member{m.clusters[owner.cluster].matches[image], 1})
	}
	return t
}
