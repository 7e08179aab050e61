package table_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/anamorph/anamorph/table"
)

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// texts returns the named columns of a file as text.
func texts(t *testing.T, data []byte, names ...string) map[string][]string {
	t.Helper()
	options := named(names...)
	for j := range names {
		options.Columns[j].Text, options.Columns[j].Literal = true, true
	}
	_, b, err := read(bytes.NewReader(data), options)
	if err != nil {
		t.Fatal(err)
	}
	columns := make(map[string][]string)
	for j, name := range names {
		columns[name] = b.Text[j]
	}
	return columns
}

func checkRefused(t *testing.T, data []byte, options table.Options, want string) {
	t.Helper()
	if _, _, err := read(bytes.NewReader(data), options); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

// The fixtures come from pyarrow and openpyxl, through testdata/make_inputs.py.
func TestParquetTypes(t *testing.T) {
	for name, want := range map[string]map[string][]string{
		"types.parquet": {
			"id":    {"007", "", "007"},
			"f32":   {"1.74", "", ""},
			"f16":   {"0.5", "-2", "65504"},
			"i8":    {"-8", "", "3"},
			"i64":   {"4611686018427387905", "0", ""},
			"u32":   {"4294967295", "0", ""},
			"u64":   {"18446744073709551615", "1", ""},
			"dec":   {"-0.05", "", "12.30"},
			"wide":  {"-12345678901234567890.1", "", "1.0"},
			"ok":    {"true", "", "false"},
			"day":   {"2021-03-04", "", "1969-12-31"},
			"clock": {"05:06:07.25", "", ""},
			"local": {"2021-03-04T05:06:07.25", "", ""},
			"utc":   {"2021-03-04T05:06:07.25Z", "", ""},
			"uuid":  {"00000000-0000-0000-0000-0000000000ff", "", ""},
			"wkb":   {"01ff", "", "text"},
			"none":  {"", "", ""},
			"list":  {"[1, 2]", "", "[3]"},
			"at.x":  {"1.5", "", ""},
		},
		"groups.parquet": {"V": {"1.5", "", "-999"}, "dec": {"-0.05", "", "12.30"}, "local": {"2021-03-04T05:06:07.25", "", ""}},
	} {
		check(t, texts(t, fixture(t, name), slices.Collect(maps.Keys(want))...), want)
	}
}

func TestParquetNumbers(t *testing.T) {
	data, options := fixture(t, "types.parquet"), named("v", "assay", "f32", "i8", "dec", "ok")
	options.Columns[1].Limits = true
	r, b, err := read(bytes.NewReader(data), options)
	if err != nil {
		t.Fatal(err)
	}
	check(t, b.Columns, [][]float64{{1.5, gap, gap}, {0.01, 2.5, gap}, {float64(float32(1.74)), gap, gap}, {-8, gap, 3}, {-0.05, gap, 12.3}, {1, gap, 0}})
	check(t, r.Notices()[0], "in V, read as gaps: -999 (1)")
	checkRefused(t, data, named("day"), "row 1, column day: 2021-03-04 is a date")
	checkRefused(t, data[:len(data)/2], named("V"), "the Parquet file is damaged")
}

func TestParquetAcrossPagesGroupsAndBatches(t *testing.T) {
	type row struct {
		V    *float64
		Rock string `parquet:",dict"`
		List []int32
	}
	const count = 70_001
	rows, want := make([]row, count), map[string][]string{"V": make([]string, count), "Rock": nil, "List": nil}
	for i := range rows {
		if i%7 != 0 {
			rows[i].V, want["V"][i] = new(float64(i)), fmt.Sprint(i)
		}
		rows[i].Rock, rows[i].List = fmt.Sprint("r", i/5000), []int32{int32(i), 0}
		want["Rock"], want["List"] = append(want["Rock"], rows[i].Rock), append(want["List"], fmt.Sprintf("[%d, 0]", i))
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, parquet.MaxRowsPerRowGroup(30_000), parquet.PageBufferSize(20_000), parquet.Compression(&parquet.Snappy)); err != nil {
		t.Fatal(err)
	}
	if !maps.EqualFunc(texts(t, file.Bytes(), "V", "Rock", "List"), want, slices.Equal) {
		t.Error("the cells changed")
	}
	r, err := table.NewReader(&file, "t", named("V"))
	if err != nil {
		t.Fatal(err)
	}
	b, err := r.Numbers(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	check(t, b.Slice(count-2, count).Columns, [][]float64{{count - 2, gap}})
}

func TestWorkbookFromOpenpyxl(t *testing.T) {
	data := fixture(t, "lab.xlsx")
	r, b, err := read(bytes.NewReader(data), table.Options{Columns: []table.Column{{Name: "v", Limits: true}}})
	if err != nil {
		t.Fatal(err)
	}
	check(t, r.Names(), []string{"id", "V", "when", "ok", "sum"})
	check(t, b.Columns[0], []float64{1.23456, 2.5, gap, gap, 0.01, 0.5})
	check(t, b.Censored[0], []int8{0, 0, 0, 0, -1, -1})
	check(t, r.Notices(), []string{
		`read the sheet "Soil", the only one of 2 that has the columns`, "skipped what is above the header on row 3",
		"skipped the units on row 4", "in V, read as gaps: #N/A (1)", "in V, read as detection limits: 2 below",
	})
	check(t, texts(t, data, "id", "when", "ok"), map[string][]string{
		"id":   {"007", "a & b", "", "8", "9", "10"},
		"when": {"2021-03-04", "2021-03-04T05:06:07.25", "", "05:06:07.25", "", ""},
		"ok":   {"true", "false", "", "", "", ""},
	})
	checkRefused(t, data, named("sum"), `sheet Soil, row 5, column sum: "=C5*2" is a formula without a saved result`)
	checkRefused(t, data, named("when"), "2021-03-04 is a date")
	checkRefused(t, data, named("wehn"), `sheet Soil: there is no column "wehn"; did you mean "when"?`)
	options := named("V")
	options.Sheet = "Soils"
	checkRefused(t, data, options, `there is no sheet "Soils"; did you mean "Soil"?`)
	options.Sheet = "old"
	if _, b, err = read(bytes.NewReader(data), options); err != nil || b.Columns[0][0] != 7 {
		t.Errorf("the hidden sheet gave %v, %v", b, err)
	}
}

// workbookOf packs sheets, given by the XML of their rows. Its style 1 is a date.
func workbookOf(settings string, sheets ...string) []byte {
	parts := map[string]string{
		"_rels/.rels":    `<Relationships><Relationship Type="a/officeDocument" Target="/xl/book.xml"/></Relationships>`,
		"xl/strings.xml": `<sst><si><t>V</t></si><si/><si><r><t>M&#252;</t></r><r><t>ller_x000D_!</t></r><rPh><t>guide</t></rPh></si></sst>`,
		"xl/styles.xml":  `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
	}
	index, related := "", `<Relationship Type="a/sharedStrings" Target="strings.xml"/><Relationship Type="a/styles" Target="styles.xml"/>`
	for i, rows := range sheets {
		index += fmt.Sprintf(`<sheet name="S%d" r:id="%[1]d"/>`, i)
		related += fmt.Sprintf(`<Relationship Id="%d" Type="a/worksheet" Target="%[1]d.xml"/>`, i)
		parts[fmt.Sprintf("xl/%d.xml", i)] = `<?xml version="1.0"?><worksheet><sheetData>` + rows + `</sheetData></worksheet>`
	}
	parts["xl/book.xml"] = "<workbook>" + settings + "<sheets>" + index + "</sheets></workbook>"
	parts["xl/_rels/book.xml.rels"] = "<Relationships>" + related + "</Relationships>"
	return zipOf(parts)
}

func zipOf(parts map[string]string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		_, _ = io.WriteString(part, parts[name])
	}
	_ = archive.Close() // a buffer takes everything
	return file.Bytes()
}

const sheetHeader = `<row><c t="s"><v>0</v></c></row>`

func TestSheetCells(t *testing.T) {
	for _, c := range [][3]string{
		{`<c t="s"><v>2</v></c>`, "Müller\r!"},
		{`<x:c t = 'inlineStr' note="a>b"><x:is><x:t><![CDATA[<&>]]><!-- <c> -->x</x:t></x:is></x:c>`, "<&>x"},
		{`<c><f>A1*2</f><v>1.5E-3</v></c>`, "0.0015"},
		{`<c t="str"><f>A1</f><v>&lt;2</v></c>`, "<2"},
		{`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`, "#DIV/0!"},
		{`<c><f>A1</f><v>0</v></c>`, "0"},
		{`<c><f>A1</f><v>0</v></c>`, "=A1", `<calcPr fullCalcOnLoad="1"/>`},
		{`<c s="1"><v>59</v></c>`, "1900-02-28"},
		{`<c s="1"><v>61.5</v></c>`, "1900-03-01T12:00:00"},
		{`<c s="1"><v>1</v></c>`, "1904-01-02", `<workbookPr date1904="true"/>`},
		{`<c t="d"><v>2021-03-04T00:00:00</v></c>`, "2021-03-04"},
	} {
		check(t, texts(t, workbookOf(c[2], sheetHeader+"<row>"+c[0]+`</row><row><c t="s"><v>1</v></c><c s="1"/></row>`), "V")["V"], []string{c[1]})
	}
}

func longSheet(rows int) string {
	var text strings.Builder
	text.WriteString(sheetHeader)
	for i := range rows {
		fmt.Fprintf(&text, `<row r="%d"><c r="A%[1]d" t="n"><v>%d.25</v></c><c r="C%[1]d" t="s"><v>2</v></c></row>`, i+2, i)
	}
	return text.String()
}

func TestSheetAcrossBatches(t *testing.T) {
	_, b, err := read(bytes.NewReader(workbookOf("", longSheet(40_000))), named("V"))
	if err != nil || b.Rows() != 40_000 {
		t.Fatal(err)
	}
	for i, v := range b.Columns[0] {
		if v != float64(i)+0.25 {
			t.Fatalf("row %d has %v", i, v)
		}
	}
}

func TestRefusedWorkbooks(t *testing.T) {
	const one = `<row><c><v>1</v></c></row>`
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "_rels/.rels", UncompressedSize64: 5 << 30})
	_ = archive.Close()
	for want, data := range map[string][]byte{
		`the sheets ["S0" "S2"] all have the columns; name one with --sheet`: workbookOf("", sheetHeader+one, "", sheetHeader+one),

		"unpacks to 5120 MiB, and the limit":     bomb.Bytes(),
		"no visible sheet":                       workbookOf("", ""),
		"row 2 follows row 2":                    workbookOf("", sheetHeader+one+`<row r="2"/>`),
		"a cell of row 2 is out of place":        workbookOf("", sheetHeader+`<row><c r="ZZZZ2"/></row>`),
		`the type "s" and the value "3"`:         workbookOf("", sheetHeader+`<row><c t="s"><v>3</v></c></row>`),
		`"#DIV/0!" is not a number`:              workbookOf("", sheetHeader+`<row><c t="e"><v>#DIV/0!</v></c></row>`),
		"a cell is longer than the limit":        workbookOf("", sheetHeader+strings.Repeat(" ", 2<<20)),
		"span more than the limit":               workbookOf("", sheetHeader+`<row r="1000000"><c r="XFD1000000"><v>1</v></c></row>`),
		`row 3002: the cell "1" lies beside the`: workbookOf("", longSheet(3000)+`<row><c r="F3002"><v>1</v></c></row>`),
		"OpenDocument":                           zipOf(map[string]string{"content.xml": ""}),
		"zip archive":                            zipOf(map[string]string{"t.csv": ""}),
		".xls workbook":                          []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00"),
	} {
		checkRefused(t, data, named("V"), want)
	}
}

// FuzzSheet checks that no sheet causes a panic.
func FuzzSheet(f *testing.F) {
	f.Add(longSheet(2))
	f.Add(sheetHeader + `<row r="4"><c s="1"><f>x</f><v>1</v></c><c t="inlineStr"><is><t>_x0041_<![CDATA[a]]></t></is></c></row>`)
	f.Fuzz(func(_ *testing.T, rows string) { _ = copyTable(io.Discard, bytes.NewReader(workbookOf("", rows))) })
}

func BenchmarkReadSheet(b *testing.B) {
	benchmarkRead(b, workbookOf("", longSheet(200_000)), named("V"))
}
