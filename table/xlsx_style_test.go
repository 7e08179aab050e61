package table_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"io"
	"testing"
)

// withFormat returns a workbook of one number in a format.
func withFormat(t *testing.T, code string, v float64) []byte {
	t.Helper()
	book := workbookOf("", fmt.Sprintf(`%s<row><c s="1"><v>%v</v></c></row>`, sheetHeader, v))
	archive, err := zip.NewReader(bytes.NewReader(book), int64(len(book)))
	if err != nil {
		t.Fatal(err)
	}
	parts := make(map[string]string)
	for _, f := range archive.File {
		part, _ := f.Open()
		content, _ := io.ReadAll(part)
		parts[f.Name] = string(content)
	}
	parts["xl/styles.xml"] = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="` + html.EscapeString(code) +
		`"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>`
	return zipOf(parts)
}

func TestNumberFormats(t *testing.T) {
	for _, c := range []struct {
		code string
		v    float64
		want string
	}{
		{`"<"0.00`, 0.5, "<0.5"},
		{`[Red]"< "General`, 0.5, "<0.5"},
		{`[$-409]\>0`, 10, ">10"},
		{`_(* "≤"0.0_)`, 2, "<2"},
		{`"<"0.00;"<"\-0.00`, 0.5, "<0.5"},
		{`0.00;"<"0.00`, -0.5, "<0.5"},
		{`0.00;"<"0.00`, 0.5, "0.5"},
		{`0.00;[Red]\(0.00\)`, -0.5, "-0.5"},
		{`[<0.01]"<0.01";0.00`, 3, "3"},
		{`[>=1]0.0;"<"0.0`, -3, "-3"},
		{`000`, 7, "007"},
		{`000`, 7.5, "7.5"},
		{`0.0 mg/kg`, 7, "7"},
		{`[`, 7, "7"},
		{`_`, 7, "7"},
		{`dd/mm/yyyy;@`, 61, "1900-03-01"},
		{`mm:ss.0`, 0.5, "12:00:00"},
	} {
		if got := texts(t, withFormat(t, c.code, c.v), "V")["V"][0]; got != c.want {
			t.Errorf("%v in the format %s is %q, want %q", c.v, c.code, got, c.want)
		}
	}
}
