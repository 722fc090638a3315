package main

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/xp/xp/runner/cli"
	"github.com/xp/xp/stages/builtin"
)

var checkout = os.DirFS("../..")

func readPage(t *testing.T, name string) string {
	t.Helper()
	page, err := fs.ReadFile(checkout, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestStageReferenceIsCurrent(t *testing.T) {
	var printed strings.Builder
	cli.Run(t.Context(), []string{"stages", "--markdown"}, &printed, &printed, builtin.Stages())
	if readPage(t, "docs/stages.md") != printed.String() {
		t.Error("docs/stages.md is out of date; run: go run ./cmd/xp stages --markdown > docs/stages.md")
	}
}

func TestGoStagesQuotesItsExample(t *testing.T) {
	for _, block := range fencedBlock.FindAllStringSubmatch(readPage(t, "docs/go-stages.md"), -1) {
		if name := block[3]; name != "" && !strings.Contains(readPage(t, "docs/"+name), block[4]) {
			t.Errorf("%s no longer has\n%s", name, block[4])
		}
	}
}

var (
	htmlLink    = regexp.MustCompile(`<(?:img|a|source) [^>]*(?:src|href|srcset)="([^"]+)"`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// outline returns where a page links to, and the anchors that GitHub gives its headings.
func outline(page string) (links, anchors []string) {
	source := []byte(page)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Link:
			links = append(links, string(n.Destination))
		case *ast.Image:
			links = append(links, string(n.Destination))
		case *ast.Heading:
			heading := strings.ToLower(string(n.Lines().Value(source)))
			anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(heading, ""), " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	for _, match := range htmlLink.FindAllStringSubmatch(page, -1) {
		links = append(links, match[1])
	}
	return links, anchors
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		pages, _ := fs.Glob(checkout, pattern)
		for _, page := range pages {
			links, _ := outline(readPage(t, page))
			for _, link := range links {
				if !leadsSomewhere(t, page, link) {
					t.Errorf("%s links to %s, which is not there", page, link)
				}
			}
		}
	}
}

func leadsSomewhere(t *testing.T, page, link string) bool {
	address, err := url.Parse(link)
	if err != nil || address.IsAbs() {
		return err == nil
	}
	if address.Path != "" {
		page = path.Join(path.Dir(page), address.Path)
	}
	if _, err := fs.Stat(checkout, page); err != nil || address.Fragment == "" || path.Ext(page) != ".md" {
		return err == nil
	}
	_, anchors := outline(readPage(t, page))
	return slices.Contains(anchors, address.Fragment)
}
