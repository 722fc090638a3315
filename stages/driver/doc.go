// Package driver holds what only the runner needs of the contract in package stages: the description of a stage's
// settings, and the things that the runner supplies for them. The author of a stage never imports it.
package driver
