package chart

import "github.com/xp/xp/stages/internal/vector"

// SVG draws the page as shapes and text.
func (p *Page) SVG() ([]byte, error) { return vector.SVG(p.size, p.draw) }

// PDF draws the page as shapes and text, with the characters that it uses embedded.
func (p *Page) PDF() ([]byte, error) { return vector.PDF(p.size, p.draw) }
