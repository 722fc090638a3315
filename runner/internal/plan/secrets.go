package plan

import (
	"slices"
	"sync"
)

// secretNames are the variables that any stage of a spec, or of a spec within it, lists under `secrets`.
type secretNames struct {
	mutex sync.Mutex
	names []string // replaced as a whole, never changed
}

func (s *secretNames) add(names []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, name := range names {
		if !slices.Contains(s.names, name) {
			s.names = append(slices.Clip(s.names), name)
		}
	}
}

// SecretNames returns the variables that are secrets anywhere in the spec.
func (p *Plan) SecretNames() []string {
	secrets := &p.family.secrets
	secrets.mutex.Lock()
	defer secrets.mutex.Unlock()
	return secrets.names
}

// checkSecrets has each command of a plan check its settings against all secrets, which are known only at the end.
func (c *checker) checkSecrets(p *Plan, searched map[string]bool) {
	check := func(steps []*Step) {
		for _, step := range steps {
			if step.Inner != nil {
				c.checkSecrets(step.Inner, searched)
			}
			launcher := step.Pending.Launcher()
			if launcher == nil || step.LeftOut == Unpicked {
				continue
			}
			if err := launcher.CheckSecrets(p.SecretNames(), searched); err != nil {
				c.mistakes.Put(step.PlaceOf(err).Errorf("%v", err))
			}
		}
	}
	for point := range p.Points() {
		check(point.Steps())
		if !c.isSound() {
			return
		}
	}
	check(p.SummaryAhead())
}
