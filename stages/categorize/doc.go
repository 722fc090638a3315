// Package categorize holds Garry Morrison's average-categorize and phi-transform, and a way to classify images by
// the prototypes that they find.
//
// Everything rests on one similarity: Σ min(xᵢ / Σx, yᵢ / Σy), for vectors x and y that are not negative.
// Every stage asks which of many vectors is the most similar to one more, and a search answers that exactly as
// comparing them all in 64 bits would, where similarities within 1e-12 are equal and the first of equals wins. It is
// quick because an index gives a cheap upper bound on every similarity, so that only a few need working out.
package categorize
