package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"html/template"
	"image/png"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

const (
	maxPictures = 200  // of one set
	maxText     = 2000 // bytes of a file that is shown
	maxLinks    = 6    // to one output's files; past that, the link is to their folder
)

// output is one saved value, or a stage's log. Its body depends on the value alone, so that points can share it.
type output struct {
	Head, Body template.HTML
}

// head names an output, and links to its files.
type head struct {
	Stage, Output, Caption string
	Links                  []link
}

type link struct{ Text, Address string }

// picture is one picture of a figure.
type picture struct {
	Name, Caption string
	Data          template.HTMLAttr // the src attribute of one that is embedded
	Address       string            // of one that is not
	Pixels        bool
	Width         int // where it is not the picture's own
}

// outputs shows the steps' files, figures first. Addresses start from folder, and what is embedded is taken from room.
func (b *builder) outputs(steps []results.Step, folder string, room *int) []output {
	shown := map[string][]output{}
	for i := range steps {
		step, groups := &steps[i], byOutput(steps[i].Files)
		// The stage's caption goes with its first figure, if it has one.
		captioned := max(0, slices.IndexFunc(groups, func(files []results.File) bool { return b.outputOf(step, files).Type == stages.FigureType.Name }))
		for g, files := range groups {
			h := head{Stage: step.Stage, Output: cmp.Or(files[0].Output, "log"), Links: links(files, folder)}
			if g == captioned {
				h.Caption = step.Caption
			}
			kind := b.outputOf(step, files).Type
			if kind != stages.FigureType.Name && kind != stages.TableType.Name {
				kind = ""
			}
			shown[kind] = append(shown[kind], output{b.remembered("head", h), b.body(step, files, folder, room)})
		}
	}
	return slices.Concat(shown[stages.FigureType.Name], shown[stages.TableType.Name], shown[""])
}

func byOutput(files []results.File) (groups [][]results.File) {
	for from, i := 0, 1; i <= len(files); i++ {
		if i == len(files) || files[i].Output != files[from].Output {
			groups, from = append(groups, files[from:i]), i
		}
	}
	return groups
}

func (b *builder) outputOf(step *results.Step, files []results.File) results.Output {
	for _, output := range b.runs[step.Key].Outputs {
		if output.Name == files[0].Output {
			return output
		}
	}
	return results.Output{} // a log
}

func address(file, folder string) string {
	return (&url.URL{Path: strings.TrimPrefix(file, folder)}).String()
}

func links(files []results.File, folder string) []link {
	if len(files) > maxLinks {
		common := path.Dir(files[0].Path)
		for !strings.HasPrefix(files[len(files)-1].Path, common+"/") {
			common = path.Dir(common)
		}
		return []link{{path.Base(common) + "/", address(common+"/", folder)}}
	}
	var list []link
	for _, file := range files {
		list = append(list, link{path.Base(file.Path), address(file.Path, folder)})
	}
	return list
}

// body embeds a figure, a table or a short text while there is room. After that a figure is shown from its file, where
// the report is still beside it.
func (b *builder) body(step *results.Step, files []results.File, folder string, room *int) template.HTML {
	output := b.outputOf(step, files)
	isText := output.Type == stages.FileType.Name && len(files) == 1 && slices.Contains([]string{".json", ".txt"}, path.Ext(files[0].Path))
	if output.Type != stages.FigureType.Name && output.Type != stages.TableType.Name && !isText {
		return ""
	}
	body, embedded := b.bodies[output.Hash]
	if !embedded && *room > 0 {
		body = b.embed(step, output.Name)
		if *room -= len(body); *room >= 0 {
			b.bodies[output.Hash], embedded = body, true
		}
	}
	switch {
	case embedded:
		return body
	case isText:
		return ""
	case output.Type == stages.TableType.Name:
		return b.remembered("elsewhere", nil)
	}
	var pictures []picture
	for i, file := range files {
		if i == 0 || file.Member != files[i-1].Member {
			alone := i+1 == len(files) || files[i+1].Member != file.Member
			pictures = append(pictures, picture{Name: file.Member, Caption: file.Caption, Address: address(file.Path, folder), Pixels: alone})
		}
	}
	return b.remembered("pictures", first(pictures, maxPictures))
}

func (b *builder) embed(step *results.Step, name string) template.HTML {
	value, err := b.Value(step, name)
	b.err = cmp.Or(b.err, err)
	switch v := value.(type) {
	case *stages.Table:
		return b.render("table", newTable(v, maxRows))
	case *stages.File:
		if v.Entries[0].Size <= maxText {
			var text strings.Builder
			b.err = cmp.Or(b.err, v.Entries[0].CopyTo(&text))
			return b.render("text", strings.ToValidUTF8(text.String(), "?"))
		}
	case *stages.Figure:
		all := first(v.Pictures, maxPictures)
		pictures := capped[picture]{More: all.More}
		for _, each := range all.Items {
			pictures.Items = append(pictures.Items, embedded(each))
		}
		return b.render("pictures", pictures)
	}
	return ""
}

// embedded prefers SVG, which is sharp at any size. Inside <img> it can run no script.
func embedded(p stages.Picture) picture {
	const legible = 200 // the width up to which a tiny picture is enlarged
	shown, kind, data := picture{Name: p.Name, Caption: p.Caption}, "svg+xml", p.SVG
	if len(p.SVG) == 0 || len(p.PNG) > 0 && len(p.SVG) > 4*len(p.PNG) {
		kind, data, shown.Pixels = "png", p.PNG, len(p.SVG) == 0
		if size, err := png.DecodeConfig(bytes.NewReader(data)); err == nil && max(size.Width, size.Height) <= legible/2 {
			shown.Width = size.Width * (legible / max(size.Width, size.Height))
		}
	}
	shown.Data = template.HTMLAttr(`src="data:image/` + kind + `;base64,` + base64.StdEncoding.EncodeToString(data) + `"`)
	return shown
}

// sharedSteps returns the steps that are one and the same run, with one caption, at every point of a sweep.
func sharedSteps(m *results.Manifest) []results.Step {
	return slices.DeleteFunc(slices.Clone(m.Points[0].Steps), func(step results.Step) bool {
		return step.Key == digest.Hash{} || len(step.Files) == 0 || len(m.Points) == 1 || slices.ContainsFunc(m.Points, func(point *results.Point) bool {
			other := point.Step(step.Stage)
			return other == nil || other.Key != step.Key || other.Caption != step.Caption || len(other.Files) != len(step.Files)
		})
	})
}
