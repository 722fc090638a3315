package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/publish"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// Tag is a user's name for a version: NAME@tag is that version.
type Tag struct {
	Name string `json:"name"`
	Note string `json:"note,omitempty"`
}

// Tags returns the version's tags.
func (v Version) Tags() (tags []Tag) {
	for _, tag := range results.Version(v.Folder).Tags() {
		tags = append(tags, Tag{tag.Name, tag.Note})
	}
	return tags
}

// AddTag gives the version a tag. It takes the tag from another version only with force.
// A tag that the version has already keeps its note, unless a new one is given.
func (v Version) AddTag(tag Tag, force bool) error {
	version := results.Version(v.Folder)
	if err := results.CheckTag(tag.Name); err != nil {
		return &SpecError{Err: err}
	}
	if !version.IsListed() || version.IsScratch() {
		return &SpecError{Err: fmt.Errorf("only a numbered version can have a tag, and %s is none", v.Name)}
	}
	if err := version.Series().CheckTags(tag.Name); err != nil && !force {
		return fmt.Errorf("%w; --force replaces it", err)
	}
	known, exists := version.Series().Tag(tag.Name)
	if !exists {
		return version.SetTag(tag.Name, tag.Note)
	}
	holder, err := version.Series().Tagged(known)
	switch {
	case holder == version:
		tag.Note = cmp.Or(tag.Note, known.Note)
	case force: // it moves
	case err != nil:
		return fmt.Errorf("%w; --force moves it", err)
	default:
		return fmt.Errorf("%s is the tag of %s; --force moves it", known.Name, holder.Name())
	}
	return version.SetTag(tag.Name, tag.Note)
}

// RemoveTag takes a tag from the version.
func (v Version) RemoveTag(name string) error {
	version := results.Version(v.Folder)
	for _, tag := range version.Tags() {
		if strings.EqualFold(tag.Name, name) {
			return version.Series().RemoveTag(tag)
		}
	}
	if err := version.Series().CheckTags(name); err != nil {
		return err
	}
	return &SpecError{Err: fmt.Errorf("%s has no tag %q", v.Name, name)}
}

// Remove deletes versions. Unless forced, it deletes none if one of them is tagged or published, or is needed for
// an acceptance.
func Remove(ctx context.Context, versions []Version, force bool) error {
	var going []results.Version
	for _, v := range versions {
		going = append(going, results.Version(v.Folder))
	}
	for _, v := range versions {
		if !results.Version(v.Folder).IsListed() {
			return &SpecError{Err: fmt.Errorf("%s is not a version in a results folder", v.Folder)}
		}
		if reason := v.reasonToKeep(going); reason != "" && !force {
			return fmt.Errorf("nothing was removed, since %s %s; --force removes it all the same", v.Name, reason)
		}
	}
	for _, v := range versions {
		if err := results.Version(v.Folder).Remove(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (v Version) reasonToKeep(going []results.Version) string {
	version := results.Version(v.Folder)
	holdsAccepted, err := version.AloneHoldsAccepted(going)
	if err := cmp.Or(err, version.Series().CheckTags()); err != nil {
		return "may be needed: " + err.Error()
	}
	if tags := v.Tags(); len(tags) > 0 {
		return "has the tag " + tags[0].Name
	}
	if record := publish.RecordOf(version); record != "" {
		return "is published, as " + record + " says"
	}
	if holdsAccepted {
		return "alone holds results that have been accepted, which would be computed again"
	}
	return ""
}

// Export returns a row for each point of the versions: its version, parameters, metrics, status and seconds.
func Export(versions []Version) (*stages.Table, error) { return export(versions, "") }

// ExportStage is like Export for the points of a stage that is a spec, such as the folds of cv. A row also has the
// outer point's parameters, and the stage's own are called cv.fold and so on.
func ExportStage(versions []Version, stage string) (*stages.Table, error) {
	var nested []string
	for _, v := range versions {
		header, err := results.Version(v.Folder).Header()
		if err != nil {
			return nil, err
		}
		for _, each := range header.AllStages() {
			if len(each.Inner) > 0 && !slices.Contains(nested, each.Name) {
				nested = append(nested, each.Name)
			}
		}
	}
	if !slices.Contains(nested, stage) {
		return nil, &SpecError{Err: fmt.Errorf("no stage that is a spec is called %q; %s",
			stage, stages.Suggest(stage, nested))}
	}
	return export(versions, stage)
}

func export(versions []Version, stage string) (*stages.Table, error) {
	all := results.Export{Stage: stage}
	for _, v := range versions {
		if err := all.Add(results.Version(v.Folder)); err != nil {
			return nil, err
		}
	}
	return all.Table(), nil
}
