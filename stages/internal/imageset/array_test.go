package imageset

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages/internal/npy"
)

func array(data string) files { return files{"data": data} }

func TestArrays(t *testing.T) {
	var rgb, planes []uint8
	for _, v := range sample {
		rgb = append(rgb, v, v, v)
	}
	for image := range slices.Chunk(sample, 4) {
		planes = slices.Concat(planes, image, image, image)
	}
	images, labels := idxOf(sample, 2, 2, 2), idxOf([]uint8{7, 3}, 2)
	signed := npyOf(npy.Float64, sampleAs(func(v float64) float64 { return v/127.5 - 1 }), 2, 4)
	check(t, map[string]example{
		"IDX":            {files{"data": images, "labels": labels}, Source{}, labelled},
		"IDX gzipped":    {files{"data": gzipped(images), "labels": gzipped(labels)}, Source{}, labelled},
		"MNIST's folder": {files{"t10k-images-idx3-ubyte": images, "t10k-labels-idx1-ubyte.gz": gzipped(labels), "train-images-idx3-ubyte": ""}, Source{Split: "test"}, labelled},
		"flat":           {array(npyOf(npy.Uint8, sample, 2, 4)), Source{}, unlabelled},
		"flat, oblong":   {array(npyOf(npy.Uint8, sample, 2, 4)), Source{Height: 1, Width: 4}, "1×4 [0 51"},
		"one image":      {array(npyOf(npy.Uint8, sample[:4], 2, 2)), Source{Height: 2, Width: 2}, "2×2 [0 51 102 255] "},
		"none":           {array(npyOf(npy.Uint8, sample[:0], 0, 2, 2)), Source{}, "2×2 [] []"},
		"0 to 1":         {array(npyOf(npy.Float32, sampleAs(func(v float64) float32 { return float32(v / 255) }), 2, 2, 2)), Source{}, unlabelled},
		"0 to 255":       {array(npyOf(npy.Float64, sampleAs(func(v float64) float64 { return v }), 2, 2, 2, 1)), Source{}, unlabelled},
		"16 bits":        {array(npyOf("<u2", sampleAs(func(v float64) uint16 { return uint16(v * 257) }), 2, 1, 2, 2)), Source{}, unlabelled},
		"-1 to 1":        {array(signed), Source{Range: []float64{-1, 1}}, unlabelled},
		"true floats":    {array(npyOf(npy.Float64, []float64{0.5}, 1, 1, 1)), Source{}, "floats [127.5]"},
		"booleans":       {array(npyOf("|b1", []uint8{0, 1}, 2, 1, 1)), Source{}, "[0 255]"},
		"channels last":  {array(npyOf(npy.Uint8, rgb, 2, 2, 2, 3)), Source{}, unlabelled},
		"channels first": {array(npyOf(npy.Uint8, planes, 2, 3, 2, 2)), Source{}, unlabelled},
		"colour, alpha":  {array(npyOf(npy.Uint8, []uint8{255, 0, 0, 255, 0, 0, 0, 51}, 2, 1, 1, 4)), Source{}, "[76 204]"},
		"one channel":    {array(npyOf(npy.Uint8, []uint8{50, 60, 70}, 1, 1, 1, 3)), Source{Channel: "green"}, "[60]"},
		"all 16 bits":    {array(npyOf("<u2", []uint16{1, 65535}, 2, 1, 1)), Source{}, "floats [0.00389"},
		"few levels":     {array(npyOf(npy.Uint8, []uint8{16}, 1, 1, 1)), Source{}, "set `range: [0, 16]`"},

		"negative":     {array(signed), Source{}, "as in `range: [-1, 1]`"},
		"NaN":          {array(npyOf(npy.Float64, []float64{0, math.NaN()}, 2, 1, 1)), Source{}, "image 1 (counted from 0) has a pixel that is NaN"},
		"square array": {array(npyOf(npy.Uint8, make([]uint8, 16), 4, 4)), Source{}, "may be one image or a row for each"},
		"no square":    {array(npyOf(npy.Uint8, sample, 4, 2)), Source{}, "give `height` and `width`"},
		"labels":       {array(labels), Source{}, "give the file as `labels`"},
		"no pixels":    {array(idxOf(nil, 2, 0, 2)), Source{}, "have no pixels"},
		"cut short":    {array(images[:20]), Source{}, "cut short"},
		"gzip cut":     {array(gzipped(images)[:20]), Source{}, "cut short"},
		"terabytes":    {array(idxOf(nil, 1<<31, 28, 28)), Source{}, "would need 1.5 TB"},
		"empty":        {array(""), Source{}, "it is empty"},
		"HDF5":         {array("\x89HDF\r\n\x1a\n"), Source{}, "an HDF5 file"},
		"no parts":     {array(images), Source{Split: "test"}, "split does not apply"},
		"gzip bomb":    {array(strings.Repeat(gzipped(strings.Repeat("0,", 1<<19)), 2000)), Source{}, "GB of memory"},
	})
}

func TestArchives(t *testing.T) {
	images, labels, other := npyOf(npy.Uint8, sample, 2, 2, 2), npyOf("<i8", []int64{7, 3}, 2, 1), npyOf(npy.Uint8, []uint8{99}, 1, 1, 1)
	keras := zipped(files{"x_train": other, "y_train": other, "x_test": images, "y_test": labels})
	unnamed := zipped(files{"a": images, "b": labels})
	check(t, map[string]example{
		"Keras":        {array(keras), Source{Split: "test"}, labelled},
		"default":      {array(keras), Source{}, "[99] [99] [the data has the parts test, train"},
		"by name":      {array(gzipped(keras)), Source{Array: "x_test"}, labelled},
		"MedMNIST":     {array(zipped(files{"train_images": other, "val_images": images, "val_labels": labels})), Source{Split: "val"}, labelled},
		"savez":        {array(zipped(files{"arr_0": images, "arr_1": labels})), Source{}, labelled},
		"no labels":    {array(keras), Source{Split: "test", LabelArray: "none"}, unlabelled},
		"other arrays": {array(zipped(files{"images": images, "mean": other})), Source{}, unlabelled},
		"settled":      {array(unnamed), Source{Array: "a", LabelArray: "b"}, labelled},

		"ambiguous":              {array(unnamed), Source{}, "name the images with `array`"},
		"labels by another name": {array(zipped(files{"images": images, "kinds": labels})), Source{}, "kinds may hold labels"},
		"misspelt":               {array(keras), Source{Array: "x_tset"}, `did you mean "x_test"`},
		"no val":                 {array(keras), Source{Split: "val"}, "set `split` to test or train"},
		"count":                  {array(zipped(files{"x": other, "y": labels})), Source{}, "2 labels for 1 image"},
		"cut short":              {array(keras[:200]), Source{}, "cut short"},
		"zip bomb":               {array(zipped(files{"x": npyOf(npy.Uint8, sample, 1e9, 28, 28)})), Source{}, "GB of memory"},
	})
}

func TestFilesOfLabels(t *testing.T) {
	with := func(labels string) files { return files{"data": idxOf(sample, 2, 2, 2), "labels": labels} }
	check(t, map[string]example{
		"down":    {with("7\n3\n"), Source{}, labelled},
		"across":  {with("7 3"), Source{}, labelled},
		"floats":  {with("7.0e+00\n3.0e+00\n"), Source{}, labelled},
		"heading": {with("answer\n7\n3\n"), Source{}, labelled},
		"words":   {with("cat\ndog\n"), Source{}, worded},
		"pandas":  {with(",0\n0,7\n1,3\n"), Source{}, labelled},
		"table":   {with("index,Label,name\n0,7,a\n1,3,b\n"), Source{}, labelled},
		"column":  {with("a,b,c\n0,7,1\n1,3,1\n"), Source{LabelColumn: "b"}, labelled},
		"NumPy's": {with(npyOf("|S3", []uint8("catdog"), 2)), Source{}, worded},
		"one-hot": {with(npyOf(npy.Uint8, []uint8{0, 0, 1, 1, 0, 0}, 2, 3)), Source{}, "[2 0]"},

		"multi-label":    {with(npyOf(npy.Uint8, []uint8{0, 1, 1, 1, 0, 0}, 2, 3)), Source{}, "not one-hot"},
		"too many":       {with("7\n3\n1\n"), Source{}, "3 labels for 2 images"},
		"too many words": {with("cat\ndog\ncat\n"), Source{}, "3 labels for 2 images"},
		"too few":        {with("label\ncat\n"), Source{}, "1 label for 2 images"},
		"which column":   {with("a,b,c\n0,7,1\n1,3,1\n"), Source{}, "`label_column`"},
	})
}
