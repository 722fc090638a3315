package publish

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// figure returns a picture's file, or for a marker the Markdown that shows it.
func (rd renderer) figure(r *request, figure *stages.Figure) ([]byte, error) {
	o := r.source.output
	picture, err := pictureOf(figure, o)
	if err != nil {
		return nil, err
	}
	if r.form != markerForm {
		return pictureAs(picture, r.form)
	}
	shown, err := rd.shownFile(r, picture)
	if err != nil {
		return nil, err
	}
	address, err := relative(filepath.Dir(r.target.path), shown.path)
	if err != nil {
		return nil, err
	}
	found, err := rd.locate(r, o)
	if err != nil {
		return nil, err
	}
	caption := strings.TrimSpace(cmp.Or(picture.Caption, found.step.Caption, o.stage))
	return fmt.Appendf(nil, "![%s](%s)", escapeMarkdown(caption), escapePath(address)), nil
}

func pictureOf(figure *stages.Figure, o output) (stages.Picture, error) {
	if o.member != "" {
		member, err := figure.Member(o.member)
		if err != nil {
			return stages.Picture{}, err
		}
		figure = member
	}
	if len(figure.Pictures) != 1 {
		members, _ := figure.View()
		return stages.Picture{}, fmt.Errorf("%s.%s is a set of figures; write %[1]s.%[2]s[MEMBER] with one of %s",
			o.stage, o.name, stages.FormatCell(members))
	}
	return figure.Pictures[0], nil
}

func escapePath(address string) string {
	return strings.ReplaceAll(url.PathEscape(address), "%2F", "/")
}

// shownFile returns the file that a marker's figure links to: one that `publish` lists, or else a new one.
func (rd renderer) shownFile(r *request, picture stages.Picture) (target, error) {
	point, err := rd.point(r)
	if err != nil {
		return target{}, err
	}
	for _, listed := range rd.publisher.files {
		showsInMarkdown := listed.form == pngForm || listed.form == svgForm
		if !showsInMarkdown || listed.source.output != r.source.output {
			continue
		}
		if its, err := rd.point(listed); err == nil && its.Label == point.Label {
			return listed.target, nil
		}
	}
	return rd.addFigureFile(r, point, picture)
}

var unsafeInName = driver.LazyRegexp(`[^\pL\pN_.+-]+`)

// addFigureFile adds a picture to the edition, in figures/ beside the marker's document.
func (rd renderer) addFigureFile(r *request, point *results.Point, picture stages.Picture) (target, error) {
	f := pngForm
	if len(picture.SVG) > 0 {
		f = svgForm
	}
	data, err := pictureAs(picture, f)
	if err != nil {
		return target{}, err
	}
	stem := rd.publisher.spec.Name + "-" + r.from[0].Text
	if r.at != nil {
		stem += "-" + point.Label
	}
	name := strings.Trim(unsafeInName().ReplaceAllString(stem, "-"), "-") + string(f)
	t := rd.publisher.target(path.Join(path.Dir(r.target.name), "figures", name), r.place())

	isAdded := func(other file) bool { return other.name == t.name && bytes.Equal(other.data, data) }
	if !slices.ContainsFunc(rd.edition.files, isAdded) {
		rd.edition.files = append(rd.edition.files, file{t, content{data: data}})
	}
	return t, nil
}
