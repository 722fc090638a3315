// Package activebasis learns active basis templates: sketches made of Gabor strokes, each of which may shift and turn
// a little to fit an image. The model is from Y. N. Wu, Z. Si, H. Gong and S.-C. Zhu, "Learning Active Basis Model for
// Object Detection and Recognition", IJCV 90(2), 2010. docs/methods/active-basis.md says which rules are theirs.
//
// Pixels become energies (gabor.go, energy.go), which are normalised (normalize.go) and saturated into features
// (features.go).
// A template is learned from the features of a few images (learn.go) and scored against all (score.go). The stages
// alternate these two steps.
//
// Indices count from 0 here: y is the row, x the column and k the orientation.
package activebasis
