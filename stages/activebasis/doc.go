// Package activebasis learns active basis templates: sketches made of Gabor strokes, each of which may shift and turn
// a little to fit an image. The model is from Y. N. Wu, Z. Si, H. Gong and S.-C. Zhu, "Learning Active Basis Model for
// Object Detection and Recognition", IJCV 90(2), 2010. docs/methods/active-basis.md says which rules are theirs.
//
// Pixels become energies (gabor.go, energy.go), which are normalised (normalize.go) and saturated into features
// (features.go). A template is learned from the features of a few images (learn.go) and scored against all (score.go).
// The stages that learn alternate these two steps.
//
// The stage detect (detect.go) searches large images, and so has faster forms of the same steps. A search
// (detect_search.go) gives each image to a detector (detector.go). At each scale, that filters the image in tiles
// (tiles.go), finds the peaks (detector_peaks.go), and adds them up (detector_score.go) into a layer of scores
// (layer.go). The best boxes are then picked from all the layers (boxes.go).
//
// Indices count from 0 here: y is the row, x the column and k the orientation.
package activebasis
