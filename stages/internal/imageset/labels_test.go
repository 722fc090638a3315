package imageset

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/xp/xp/stages/internal/peers"
)

// pets returns a cat and a dog under those names, and a file of labels.
func pets(cat, dog, labels string) files {
	return files{cat: "P2 2 2 255 0 51 102 255", dog: "P2 2 2 255 204 0 153 51", "labels": labels}
}

func TestLabelsAreMatchedByName(t *testing.T) {
	lettered := func(labels string) files { return pets("a.pgm", "b.pgm", labels) }
	numbered := func(labels string) files { return pets("0.pgm", "1.pgm", labels) }
	nested := func(labels string) files { return pets("x/1.pgm", "y/1.pgm", labels) }
	examples := map[string]example{
		"pandas' index":    {numbered(",filename,label\n0,1.pgm,dog\n1,0.pgm,cat\n"), Source{}, worded},
		"index as ids":     {numbered(",label\n1,dog\n0,cat\n"), Source{}, worded},
		"padded":           {pets("001.pgm", "002.pgm", "id,label\n2,dog\n1,cat\n"), Source{}, worded},
		"more folders":     {nested("C:\\pets\\y\\1.pgm,dog\nC:\\pets\\x\\1.pgm,cat\n"), Source{}, worded},
		"its own folder":   {lettered("other/a.pgm,cow\npets/b.pgm,dog\npets/a.pgm,cat\n"), Source{}, worded},
		"a sibling folder": {lettered("train/a.pgm,cat\ntrain/b.pgm,dog\n"), Source{}, "`name_prefix`"},
		"a renamed folder": {lettered("train/a.pgm,cat\ntrain/b.pgm,dog\n"), Source{NamePrefix: "train/"}, worded},
		"fewer folders":    {pets("x/a.pgm", "x/b.pgm", "b,dog\na,cat\n"), Source{}, worded},
		"two words":        {lettered("label\ngroup 1\ncontrol 1\n"), Source{}, "[group 1 control 1]"},
		"three words":      {lettered("label\ntype 1 cell\ntype 2 cell\n"), Source{}, "[type 1 cell type 2 cell]"},
		"leading zeros":    {lettered("01\n1\n"), Source{}, "[01 1]"},
		"order on request": {lettered("id,label\n8,cat\n9,dog\n"), Source{NameColumn: "none"}, worded},
		"column chosen":    {numbered("p,q,label\n0,1,dog\n1,0,cat\n"), Source{NameColumn: "q"}, worded},
		"a whole stack":    {files{"a.pgm": "P5 1 1 255 a P5 1 1 255 b", "labels": "a.pgm,cat\n"}, Source{}, "[cat cat]"},
		"each page":        {files{"a.pgm": "P5 1 1 255 a P5 1 1 255 b", "labels": "file,y\na.pgm#2,3\na.pgm#1,7"}, Source{}, "[7 3]"},
		"ids of a table": {
			files{"data.csv": "id,p1,p2,p3,p4\nq,0,51,102,255\nr,204,0,153,51\n", "labels": "id,y\nr,3\nq,7\n"}, Source{}, labelled,
		},

		"a row is missing":       {lettered("id,label\nb,dog\nx,cat\n"), Source{}, "no row for a.pgm"},
		"no id matches":          {lettered("subject,label\n8,cat\n9,dog\n"), Source{}, "no row for a.pgm"},
		"numbers do not help":    {numbered("n,file,label\n0,1.pgm,dog\n1,5.pgm,cat\n"), Source{}, "no row for 0.pgm"},
		"another folder":         {nested("x/1.pgm,cat\nz/1.pgm,dog\n"), Source{}, "no row for y/1.pgm"},
		"one row for two":        {nested("1.pgm,cat\n2.pgm,dog\n"), Source{}, "line 1 may mean x/1.pgm or y/1.pgm"},
		"two rows for one":       {lettered("a.pgm,cat\nb.pgm,dog\na.pgm,cow\n"), Source{}, "lines 1 and 3 give a.pgm different"},
		"two columns of names":   {numbered("p,q,label\n0,1,dog\n1,0,cat\n"), Source{}, "`name_column`"},
		"only names":             {lettered("filename\nb.pgm\na.pgm\n"), Source{}, "no column is headed label"},
		"an empty label":         {lettered("file,label\na.pgm,\nb.pgm,dog\n"), Source{}, "line 2 needs a label"},
		"an old encoding":        {lettered("chat\nb\xeate\n"), Source{}, "not UTF-8"},
		"ids of unnamed images":  {files{"data": idxOf(sample, 2, 2, 2), "labels": "id,y\n1,3\n0,7\n"}, Source{}, "`name_column: none`"},
		"ids as floats":          {files{"data": idxOf(sample, 2, 2, 2), "labels": "1.0e+00 3\n0.0e+00 7\n"}, Source{}, "`name_column: none`"},
		"a split last":           {lettered("emotion,split\n3,train\n7,test\n"), Source{}, "no column is headed label"},
		"bare row names":         {lettered("label\nb.pgm\tdog\na.pgm\tcat\n"), Source{}, "line 2 has 2 cells"},
		"ids that are no places": {files{"data": idxOf(sample, 2, 2, 2), "labels": "id,y\n9,7\n4,3\n"}, Source{}, labelled},
		"labels first":           {lettered("cat,a.pgm\ndog,b.pgm\n"), Source{}, "`label_column`"},
		"labels first, settled":  {lettered("dog,b.pgm\ncat,a.pgm\n"), Source{LabelColumn: "first"}, worded},
		"heading or label":       {lettered("species\ncat\ndog\n"), Source{}, "3 labels for 2 images; `header`"},
		"heading, settled":       {lettered("species\ncat\ndog\n"), Source{LabelFormat: map[string]any{"header": true}}, worded},
		"spaces or one column":   {lettered("group 1\ncontrol 1\n"), Source{}, "`label_format"},
		"one column": {
			lettered("group 1\ncontrol 1\n"), Source{LabelFormat: map[string]any{"separator": "comma"}}, "[group 1 control 1]",
		},
	}
	for _, labels := range []string{
		"filename,x,y,label\nb.pgm,5,100,dog\na.pgm,6,101,cat\n", "b.pgm dog\na.pgm cat\n",
		"b dog\na cat\n", "Picture;Kind\r\nb.jpg;dog\r\nc.jpg;\r\na.jpg;cat\r\n", "Pets\n\nfile,kind,\nb,dog,\na,cat,\n",
		",label\n0,cat\n1,dog\n", "# Source: zoo\nlabel\ncat\ndog\n", "a.pgm,cat\nb.pgm,dog\na.pgm,cat\n",
		"Pets\nfile,kind\nb.pgm,dog\na.pgm,cat\n", "id,picture,label\n1,b,dog\n2,a,cat\n",
	} {
		examples[labels] = example{lettered(labels), Source{}, worded}
	}
	check(t, examples)
}

func TestLabelsAndPixelsFromPandasAndR(t *testing.T) {
	for name, write := range map[string]func(t *testing.T, folder string){
		"pandas": func(t *testing.T, folder string) {
			peers.Python(t, folder, `
import pandas as pd
labels = pd.DataFrame({'filename': ['1.pgm', '0.pgm'], 'label': ['dog', 'cat']})
labels.to_csv('labels-default')
labels.sort_values('label').to_csv('labels-sorted')
labels.set_index('filename').label.to_csv('labels-series', sep='\t')
pixels = pd.DataFrame([[0, 51, 102, 255], [204, 0, 153, 51]])
pixels.assign(label=['cat', 'dog']).to_csv('pixels-default')
(pixels / 255).assign(label=['cat', 'dog']).to_csv('pixels-floats', index=False)
`, "pandas")
		},
		"R": func(t *testing.T, folder string) {
			peers.R(t, folder, `
labels <- data.frame(filename = c("1.pgm", "0.pgm"), label = c("dog", "cat"))
pixels <- data.frame(rbind(c(0, 51, 102, 255), c(204, 0, 153, 51)) / 255, label = c("cat", "dog"))
for (name in c("write.csv", "write.csv2", "write.table")) {
  get(name)(labels, paste0("labels-", name))
  get(name)(pixels, paste0("pixels-", name))
}
`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			write(t, folder)
			written, _ := os.ReadDir(folder)
			examples := map[string]example{}
			for _, entry := range written {
				content, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
				given := table(string(content))
				if entry.Name()[0] == 'l' {
					given = pets("0.pgm", "1.pgm", string(content))
				}
				examples[entry.Name()] = example{given, Source{}, worded}
			}
			if len(examples) < 5 {
				t.Fatalf("only %d files were written", len(examples))
			}
			check(t, examples)
		})
	}
}
