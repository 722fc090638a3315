// Package specs holds the shipped experiments, so that an installed xp can copy them out.
package specs

import "embed"

// Files is every folder of specs, with the bases and scripts beside them.
//
//go:embed all:starter all:regions all:symmetry all:examples all:categorize all:active-basis
var Files embed.FS
