package driver

import "slices"

// SortedKeys is slices.Sorted(maps.Keys(m)) with one allocation, for what runs at every point of a sweep.
func SortedKeys[V any](m map[string]V) []string {
	keys := make([]string, 0, len(m))
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}
