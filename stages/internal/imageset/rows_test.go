package imageset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/xp/xp/stages/internal/delimited"
)

func table(text string) files { return files{"data.csv": text} }

func TestTables(t *testing.T) {
	const header, bare, numbered = "label,pixel0,pixel1,pixel2,pixel3\n", "0,51,102,255\n204,0,153,51\n", "0,1,2,3,4\n" + sampleRows
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(sampleRows)
	examples := map[string]example{
		"no labels":         {table(bare), Source{}, unlabelled},
		"Kaggle's test":     {table("pixel0,pixel1,pixel2,pixel3\n" + bare), Source{}, unlabelled},
		"pandas, no labels": {table(",0,1,2,3\n0,0,51,102,255\n1,204,0,153,51\n"), Source{}, unlabelled},
		"words first":       {table("cat,0,51,102,255\ndog,204,0,153,51\n"), Source{}, worded},
		"words last":        {table("0,51,102,255,cat\n204,0,153,51,\"dog\"\n"), Source{}, worded},
		"oblong":            {table(sampleRows), Source{Height: 4, Width: 1}, "4×1 [0 51 102 255 204 0 153 51] [7 3]"},
		"all pixels":        {table(sampleRows), Source{Height: 1, Width: 5}, "1×5 [7 0 51"},
		"one pixel":         {table("200"), Source{}, "1×1 [200] [<nil>]"},
		"header settled":    {table(numbered), Source{Settings: delimited.Settings{Header: new(true)}}, labelled},
		"image settled":     {table(numbered), Source{Settings: delimited.Settings{Header: new(false)}}, "[0 7 3]"},
		"blank corner":      {table("5,9,9,9,0\n0,9,9,9,0\n"), Source{}, "[5 0]"},
		"R's write.table":   {table(`"V1" "V2" "V3" "V4" "label"` + "\n0 51 102 255 7\n204 0 153 51 3\n"), Source{}, labelled},
		"label settled":     {table("0,51,7,102,255\n204,0,3,153,51\n"), Source{LabelColumn: 3}, labelled},

		"header or image":  {table(numbered), Source{}, "set `header`"},
		"cropped header":   {table("7,8,13,14,label\n0,51,102,255,cat\n"), Source{}, "set `header`"},
		"pixels in a cell": {table("3,0 51 102 255\n7,204 0 153 51\n"), Source{}, `"0 51 102 255" is not a number`},
		"labels last":      {table("0,51,102,255,7\n0,0,153,51,3\n"), Source{}, "set `label_column`"},
		"thousands":        {table("0,5\t1,234\t0\t0\n"), Source{}, "the comma in 1,234 on line 1 may mark thousands"},
		"decimals":         {table("0,5\t1,000\t0\t0\n"), Source{Settings: delimited.Settings{Decimal: "comma"}}, "[127.5 255 0 0]"},
		"either end":       {table("217,20,30,40,0\n93,60,70,80,1\n"), Source{}, "set `label_column`"},
		"both could be":    {table("1,20,30,40,0\n0,60,70,80,1\n"), Source{}, "set `label_column`"},
		"two headings":     {table("class,target,p1\n1,2,3\n"), Source{}, "may be any of class, target"},
		"flat colour":      {table("label" + strings.Repeat(",p", 12) + "\n1" + strings.Repeat(",9", 12)), Source{}, "flat images of 2×2 in colour"},
		"typo in line 1":   {table("7,O,51,102,255\n" + sampleRows), Source{}, `line 1, column 2: "O" is not a number`},
		"short line 1":     {table("7\n" + sampleRows), Source{}, "line 2 has 5 cells"},
		"cut short":        {table(header + "\n" + sampleRows + "1,2,3"), Source{}, "line 5 has 3 cells, and line 1 has 5"},
		"long line":        {table(sampleRows + "1,2,3,4,5,6"), Source{}, "line 3 has 6 cells"},
		"NaN label":        {table(sampleRows + "nan,2,3,4,5"), Source{LabelColumn: "first"}, "label of image 2 (counted from 0) is nan"},
		"stray label":      {table(sampleRows + "?,2,3,4,5"), Source{LabelColumn: "first"}, "not all are numbers: ?"},
		"gap in line 1":    {table(",0,51,102,255\n" + sampleRows), Source{}, "line 1 has nothing in column 1"},
		"gap":              {table(sampleRows + "1,2,,4,5"), Source{}, "line 3 has nothing in column 3"},
		"NaN":              {table(sampleRows + "1,2,NaN,4,5"), Source{}, "line 3, column 3: a pixel cannot be NaN"},
		"too bright":       {table(sampleRows + "1,2,256,4,5"), Source{}, "range: [0, 256]"},
		"only a header":    {table(header), Source{}, "no images below it"},
		"no square":        {table("9,8,7,6,5,4,3\n"), Source{}, "give `height` and `width`"},
		"wrong size":       {table(sampleRows), Source{Height: 3, Width: 3}, "images of 3×3 have 9 pixels"},
		"no such column":   {table(header + sampleRows), Source{LabelColumn: "lable"}, `did you mean "label"`},
	}
	for _, text := range []string{
		sampleRows, header + sampleRows, gzipped(sampleRows), utf16, "\uFEFF" + sampleRows, "\n\n" + sampleRows + ",,,,\n\n",
		strings.ReplaceAll(sampleRows, "\n", "\r\n"), strings.ReplaceAll(sampleRows, "\n", "\r"), strings.ReplaceAll(sampleRows, "\n", ",\n"),
		strings.ReplaceAll(sampleRows, ",", "\t"), strings.ReplaceAll(sampleRows, ",", ";"), strings.ReplaceAll(sampleRows, ",", "  "),
		strings.ReplaceAll(sampleRows, ",", ", "), strings.ReplaceAll(sampleRows, ",", ".0,"),
		"My digits\n" + sampleRows, "My digits, scanned,,,\n\n" + header + sampleRows, "label,0,1,2,3\n" + sampleRows,
		"# " + header + sampleRows, strings.ReplaceAll("# "+header+sampleRows, ",", " "),
		"p10,p11,p8,p9,label,remarks\n102,255,0,51,7,\n153,51,204,0,3,smudged\n",
		"7,8,13,14,label\n0,51,102,255,7\n204,0,153,51,3\n",
		`"V1" "V2" "V3" "V4" "label"` + "\n\"4\" 0 51 102 255 7\n\"2\" 204 0 153 51 3\n",
		"kind,1x1,1x2,2x1,2x2\n" + sampleRows, "p1,p2,p3,p4,kind\n0,51,102,255,7\n204,0,153,51,3\n",
		"," + header + "5,7,0,51,102,255\n2,3,204,0,153,51\n", "0,7,0,51,102,255\n1,3,204,0,153,51\n",
		`"label","pixel0","pixel1","pixel2","pixel3"` + "\n\"1\",7,0,51,102,255\n\"2\",3,204,0,153,51\n",
		"7;0;0,2;0,4;1\n3;0,8;0;6e-1;0,200\n", "7,0,\"0,2\",\"0,4\",1\n3,\"0,8\",0,\"0,6\",\"0,2\"\n",
	} {
		examples[strconv.Quote(text)] = example{table(text), Source{}, labelled}
	}
	check(t, examples)
}

func TestALongTableKeepsItsOrderAndLineNumbers(t *testing.T) {
	const rows = 100000
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "%d,100,%d,0,255\n", i, i%256)
	}
	for _, last := range []string{"1", "1.5"} {
		images, _, err := table(fmt.Sprintf("%s%d,0,%s,0,0", &text, rows, last)).load(t, Source{LabelColumn: "first"})
		if err != nil || images.Count != rows+1 || fmt.Sprint(images.At(rows, 0, 1)) != last {
			t.Fatal(err)
		}
		for i := range rows {
			if images.Label(i) != i || images.At(i, 0, 1) != float64(i%256) {
				t.Fatalf("image %d is wrong", i)
			}
		}
	}
	check(t, map[string]example{"fault": {table(text.String() + "1,2\n"), Source{}, "line 100001 has 2 cells"}})
}

func TestScanFloatsRoundsAsParseFloatDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(rapid.StringMatching(`-?\d{1,4}(\.\d{0,20})?(e-?\d)?`), 1, 5).Draw(t, "cells")
		got, want := make([]float64, len(cells)), make([]float64, len(cells))
		for i, cell := range cells {
			want[i], _ = strconv.ParseFloat(cell, 64)
		}
		if _, ok := scanFloats(got, strings.Join(cells, ","), 0, ','); !ok || !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAnyImagesSurviveAnyStyleOfTable(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		height, width := rapid.IntRange(2, 4).Draw(r, "height"), rapid.IntRange(2, 4).Draw(r, "width")
		rows := rapid.SliceOfN(rapid.SliceOfN(rapid.Uint8(), 1+height*width, 1+height*width), 1, 5).Draw(r, "rows")
		pick := func(name string, options ...string) string { return rapid.SampledFrom(options).Draw(r, name) }
		separator, lineEnd := pick("separator", ",", ";", "\t", " ", ", "), pick("line end", "\n", "\r\n", "\n\n")
		notation, text := pick("notation", "%d", "%03d", "+%d"), pick("title", "", "Digits"+lineEnd)
		if rapid.Bool().Draw(r, "header") {
			text += "label" + strings.Repeat(separator+"pixel", height*width) + lineEnd
		}
		var want []uint8
		for _, row := range rows {
			text += fmt.Sprint(row[0])
			for _, pixel := range row[1:] {
				text += separator + fmt.Sprintf(notation, pixel)
			}
			text, want = text+lineEnd, append(want, row[1:]...)
		}
		images, _, err := table(text).load(t, Source{Height: height, Width: width, LabelColumn: "first"})
		if err != nil && strings.Contains(err.Error(), "may number the columns") {
			r.Skip(err)
		}
		if err != nil || !slices.Equal(images.ReadBytes(nil, 0, images.Count), want) || images.Label(0) != int(rows[0][0]) {
			r.Fatalf("%q gives %v, %v", text, images, err)
		}
	})
}

func TestJumbledTablesNeverPanic(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{",", ",", ",", ";", " ", "\n", "\n", `"`, "0", "1", "2,3", "0.5", "label", "id", "name", "p1", "#", "nan"}), 0, 24)
	rapid.Check(t, func(r *rapid.T) {
		input, side := table(strings.Join(pieces.Draw(r, "table"), "")), rapid.IntRange(0, 2).Draw(r, "side")
		if rapid.Bool().Draw(r, "with labels") {
			input = files{"data.csv": "name,p\na,9\nb,8\n", "labels": input["data.csv"]}
		}
		source := Source{Height: side, Width: side,
			Settings:    delimited.Settings{Header: rapid.Ptr(rapid.Bool(), true).Draw(r, "header")},
			LabelColumn: rapid.SampledFrom([]any{nil, nil, "last", "none", "id", 2}).Draw(r, "label_column")}
		if _, _, err := input.load(t, source); err != nil && strings.Contains(err.Error(), "panicked") {
			r.Fatal(err)
		}
	})
}

func TestRowNumbersWithoutAHeaderAreNoLabels(t *testing.T) {
	numbered := table("0,0,51,102,255\n1,204,0,153,51\n")
	check(t, map[string]example{
		"asks":    {numbered, Source{}, "or to none if the first numbers the rows"},
		"numbers": {numbered, Source{LabelColumn: "none"}, unlabelled},
		"labels":  {numbered, Source{LabelColumn: "first"}, "153 51] [0 1]"},
	})
}
