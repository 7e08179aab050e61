package table_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/anamorph/anamorph/table"
)

// textAndSheet returns a table of plain cells as CSV and as a workbook.
func textAndSheet(text string) [][]byte {
	var sheet strings.Builder
	for row := range strings.Lines(text) {
		sheet.WriteString("<row>")
		for cell := range strings.SplitSeq(strings.TrimSpace(row), ",") {
			sheet.WriteString(`<c t="inlineStr"><is><t>` + cell + "</t></is></c>")
		}
		sheet.WriteString("</row>")
	}
	return [][]byte{[]byte(text), workbookOf("", sheet.String())}
}

func TestRowsThatAreNoSamples(t *testing.T) {
	for text, want := range map[string][]float64{
		"id,V\nUnits,ppm\nLOD,0.01\na,1\n":                          {1},
		"id,V\nMethod,ICP-MS\nDetection Limit:,0.01\n,mg/kg\na,1\n": {1},
		"id,type,V\n,MDL (ppm),0.01\na,soil,1\n":                    {1},
		"zone,V\nDL,1\nDL,2\n":                                      {1, 2},
		"zone,V\na,1\nLOD,2\n":                                      {1, 2},
		"who,V\nAnn,1\nMax,2\n":                                     {1, 2},
		"kind,V\nMin,1\nMax,2\nMin,3\nMax,4\n":                      {1, 2, 3, 4},
	} {
		for _, data := range textAndSheet(text) {
			r, b, err := read(bytes.NewReader(data), named("V"))
			if err != nil {
				t.Fatal(text, err)
			}
			check(t, b.Columns[0], want)
			check(t, len(r.Notices()), strings.Count(text, "\n")-1-len(want))
		}
	}
	for _, closing := range []string{"Mean,1.5\nStd dev,0.7\n", "Min,1\nMax,2\n"} {
		for _, data := range textAndSheet("id,V\na,1\nb,2\n" + closing) {
			checkRefused(t, data, named("V"), " 4: the rows from here on look like statistics")
		}
	}
}

func TestWrappedNames(t *testing.T) {
	for _, name := range []string{"Cu\n(mg/kg)", "Cu \r\n(mg/kg)", "Cu\u00a0(mg/kg)"} {
		check(t, texts(t, []byte(`id,"`+name+"\"\na,1\n"), "Cu (mg/kg)")["Cu (mg/kg)"], []string{"1"})
	}
}

func TestLoneCodesAreDoubtful(t *testing.T) {
	for _, code := range []float64{-9, -9.99, -999.9, -999999, -8888, -32768} {
		check(t, table.CheckNegatives([]float64{1, code, 2, -99}) != nil, true)
	}
	for _, v := range []float64{-0.9, -7, -88, -120} {
		check(t, table.CheckNegatives([]float64{1, v, 2}) == nil, true)
	}
}
