package records

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
)

func show(table *stages.Table, err error) string {
	if err != nil {
		return err.Error()
	}
	var written strings.Builder
	table.WriteCSV(&written)
	return fmt.Sprintf("%v %s", table.Columns, &written)
}

func TestRecordsKeepTheirOrderAndSpelling(t *testing.T) {
	records := []string{
		`{"step": 1, "loss": 1.10, "id": "007", "seed": 18446744073709551615}`,
		`{"loss": NaN, "step": 2, "layers": [64, 32], "ok": true, "id": null}`,
		`{}`,
	}
	const want = "step,loss,id,seed,layers,ok\n1,1.10,007,18446744073709551615,,\n2,NaN,,,\"[64, 32]\",true\n,,,,,\n"
	asLines := show(ReadLines([]byte("\ufeff" + strings.Join(records, "\r\n\r\n"))))
	asList := show(ReadList([]byte("[\n" + strings.Join(records, ",\n") + " ]\n")))
	if asLines != asList || !strings.HasSuffix(asList, want) {
		t.Errorf("got\n%s\nand\n%s", asLines, asList)
	}
}

func TestWhatIsNoListOfRecords(t *testing.T) {
	for want, got := range map[string]string{
		"not a list of records":    show(ReadList([]byte(`{"loss": [1]}`))),
		"item 2 of its list":       show(ReadList([]byte(`[{}, 3]`))),
		"the extension .jsonl":     show(ReadList([]byte("{}\n{}"))),
		"not valid JSON":           show(ReadList(nil)),
		"line 3 is not valid JSON": show(ReadLines([]byte("{}\n\n{\"loss\": 0."))),
		"line 1 is not a record":   show(ReadLines([]byte("[1]"))),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAgreesWithEncodingJSON(t *testing.T) {
	word := rapid.StringMatching(`[a"\\,:{}\[\]é\n ]{0,5}`)
	value := rapid.OneOf(word.AsAny(), rapid.Int().AsAny(), rapid.Bool().AsAny())
	rapid.Check(t, func(t *rapid.T) {
		records := rapid.SliceOfN(rapid.MapOfN(word, value, 1, 4), 1, 5).Draw(t, "records")
		data, _ := json.MarshalIndent(records, "", rapid.SampledFrom([]string{"", " "}).Draw(t, "indent"))
		table, err := ReadList(data)
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range records {
			got := map[string]any{}
			for c, name := range table.Names() {
				if cell := table.Cell(i, c); cell != nil {
					got[name] = cell
				}
			}
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("row %d is %v, want %v", i, got, want)
			}
		}
	})
}
