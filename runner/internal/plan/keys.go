package plan

import (
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
)

// This file lets a sweep set single keys of a parameter that is a map, by dotted names such as hp.depth.

// sweptKey is a dotted name among the swept parameters.
type sweptKey struct {
	name string
	path []string // the keys within the map
	bit  sweptSet
}

// findSweptKeys lists the dotted names by their parameters. One that the spec does not declare starts as an empty map.
func (p *Plan) findSweptKeys() {
	for i, name := range p.Swept {
		root, rest, dotted := strings.Cut(name, ".")
		if !dotted {
			continue
		}
		if p.sweptKeys == nil {
			p.sweptKeys = map[string][]sweptKey{}
		}
		p.sweptKeys[root] = append(p.sweptKeys[root], sweptKey{name, strings.Split(rest, "."), 1 << i})
		if p.paramNamed[root] == nil {
			p.paramNamed[root] = &spec.Node{Place: p.sweptAt(name), Kind: spec.Map}
		}
	}
}

// setKeys lays the point's values of a parameter's swept keys over its default.
func (p *Point) setKeys(whole *param, keys []sweptKey) {
	for _, key := range keys {
		whole.swept |= key.bit
		given := p.params[key.name]
		switch {
		case given == nil || whole.err != nil:
		case given.err != nil:
			whole.err = given.err
		default:
			var isMap bool
			whole.value, isMap = withKey(whole.value, key.path, given.value)
			if !isMap {
				whole.err = p.plan.sweptAt(key.name).Errorf("%s sweeps a key of something that is not a map", key.name).
					WithHint("declare %s under params as a map, which may be {}", spec.RootOf(key.name))
			}
		}
	}
}

// withKey returns a copy of a map that has value at the end of a path of keys. An empty value counts as an empty map.
func withKey(whole any, path []string, value any) (changed any, isMap bool) {
	if len(path) == 0 {
		return value, true
	}
	entries, isMap := whole.(eval.Map)
	if !isMap && whole != nil {
		return nil, false
	}
	var copied eval.Map
	for key, item := range entries.All() {
		copied.Set(key, item)
	}
	old, _ := entries.Get(path[0])
	item, isMap := withKey(old, path[1:], value)
	copied.Set(path[0], item)
	return copied, isMap
}

// keyAtDefault returns a swept key at a point that does not set it.
func (p *Point) keyAtDefault(name string) *param {
	keys := p.plan.sweptKeys[spec.RootOf(name)]
	i := slices.IndexFunc(keys, func(key sweptKey) bool { return key.name == name })
	if i < 0 {
		return nil
	}
	whole := p.param(spec.RootOf(name))
	found := &param{value: whole.value, err: whole.err, node: whole.node, swept: keys[i].bit}
	for _, key := range keys[i].path {
		entries, _ := found.value.(eval.Map)
		value, has := entries.Get(key)
		found.value = value
		found.absent = !has
	}
	return found
}

// otherKeys returns the swept keys of a parameter that reading one member of it does not touch.
func (p *Plan) otherKeys(name, member string) (others sweptSet) {
	for _, key := range p.sweptKeys[name] {
		if member != "" && key.path[0] != member {
			others |= key.bit
		}
	}
	return others
}
