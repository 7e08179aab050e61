package table

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/klauspost/compress/flate"

	"github.com/anamorph/anamorph/internal/decimal"
)

// xlsxFormat is a workbook of one sheet, as in ECMA-376. Its texts are inline,
// so that rows stream into the archive, and it has no formulas.
var xlsxFormat = format{magic: "PK\x03\x04", open: openWorkbook, extensions: []string{".xlsx"}, check: checkXLSX, start: startXLSX}

// cellLength is Excel's limit on a cell's text, in UTF-16 units.
const cellLength = 1<<15 - 1

func checkXLSX(c *Contents) error {
	if width := len(c.header()); width > lastSheetColumn {
		return fmt.Errorf("a sheet holds at most %d columns, and this output has %d; name a .csv or a .parquet", lastSheetColumn, width)
	}
	return errors.Join(checkSheetRows(c.Rows), c.checkHeader(checkSheetCell))
}

func checkSheetRows(rows int) error {
	if rows >= lastSheetRow {
		return fmt.Errorf("a sheet holds at most %d rows below its header, and this output has more; name a .csv or a .parquet", lastSheetRow-1)
	}
	return nil
}

func checkSheetCell(text string) error {
	if len(text) > cellLength && len(utf16.Encode([]rune(text))) > cellLength {
		return fmt.Errorf("a cell of a sheet holds at most %d characters; write a .csv or a .parquet", cellLength)
	}
	return checkUTF8(text)
}

const (
	xmlDeclaration = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	openXML        = "http://schemas.openxmlformats.org/"
	sheetSpace     = `xmlns="` + openXML + `spreadsheetml/2006/main"`
	relations      = `<Relationships xmlns="` + openXML + `package/2006/relationships">`
	relationType   = openXML + "officeDocument/2006/relationships"
	contentType    = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// workbookParts are the files of the archive, by name. The last is the start of the sheet.
var workbookParts = [][2]string{
	{"[Content_Types].xml", `<Types xmlns="` + openXML + `package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + contentType + `sheet.main+xml"/>` +
		`<Override PartName="/xl/styles.xml" ContentType="` + contentType + `styles+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + contentType + `worksheet+xml"/></Types>`},
	{"_rels/.rels", relations + `<Relationship Id="rId1" Type="` + relationType + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
	{"xl/workbook.xml", `<workbook ` + sheetSpace + ` xmlns:r="` + relationType + `">` +
		`<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
	{"xl/_rels/workbook.xml.rels", relations + `<Relationship Id="rId1" Type="` + relationType + `/worksheet" Target="worksheets/sheet1.xml"/>` +
		`<Relationship Id="rId2" Type="` + relationType + `/styles" Target="styles.xml"/></Relationships>`},
	// Style 1 has a quote prefix, so that text stays text when its cell is edited. 2 is a date, and 3 has a time too.
	{"xl/styles.xml", `<styleSheet ` + sheetSpace + `><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="4"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
		`<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" quotePrefix="1"/>` +
		`<xf numFmtId="14" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>` +
		`<xf numFmtId="22" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/></cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`},
	{"xl/worksheets/sheet1.xml", `<worksheet ` + sheetSpace + `>`},
}

type xlsxEncoder struct {
	archive *zip.Writer
	sheet   io.Writer
	names   []string
	letters []string
	natures []nature
	// rows counts those written, with the header.
	rows int
}

func startXLSX(f *draft, c *Contents) (encoder, error) {
	e := &xlsxEncoder{archive: zip.NewWriter(f), names: c.header(), rows: 1}
	e.archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	for j := range e.names {
		e.letters = append(e.letters, columnLetters(j))
	}
	return (&typedEncoder{to: e, file: f, checkCell: checkSheetCell, checkRows: checkSheetRows}).start(c)
}

// columnLetters counts A to Z, then AA and so on, from 0.
func columnLetters(column int) string {
	if column < 0 {
		return ""
	}
	return columnLetters(column/26-1) + string(rune('A'+column%26))
}

func (e *xlsxEncoder) begin(natures []nature, rows int) (err error) {
	e.natures = natures
	for _, part := range workbookParts {
		const firstDOSDate = 1<<5 | 1 // 1 January 1980
		header := &zip.FileHeader{Name: part[0], Method: zip.Deflate, ModifiedDate: firstDOSDate}
		if e.sheet, err = e.archive.CreateHeader(header); err != nil {
			return err
		}
		if _, err := io.WriteString(e.sheet, xmlDeclaration+part[1]); err != nil {
			return err
		}
	}
	header := fmt.Appendf(nil, `<dimension ref="A1:%s%d"/><sheetData><row r="1">`, e.letters[len(e.letters)-1], rows+1)
	for j, name := range e.names {
		header = appendSheetText(e.openCell(header, j, []byte("1")), name)
	}
	_, err = e.sheet.Write(append(header, "</row>"...))
	return err
}

func (e *xlsxEncoder) writeBlock(b *block) error {
	first := e.rows + 1
	e.rows += b.rows()
	return writeSpans(e.sheet, b.rows(), len(e.names), func(dst []byte, lo, hi int) ([]byte, error) {
		var row []byte
		for i := lo; i < hi; i++ {
			row = strconv.AppendInt(row[:0], int64(first+i), 10)
			dst = append(append(append(dst, `<row r="`...), row...), `">`...)
			for j, column := range b.cells {
				if c := column[i]; c.text != "" || c.nature != emptyNature {
					dst = appendSheetCell(e.openCell(dst, j, row), c, e.natures[j])
				}
			}
			for j, column := range b.numbers {
				if !math.IsNaN(column[i]) {
					dst = appendSheetNumber(e.openCell(dst, len(b.cells)+j, row), column[i])
				}
			}
			dst = append(dst, "</row>"...)
		}
		return dst, nil
	})
}

func (e *xlsxEncoder) openCell(dst []byte, column int, row []byte) []byte {
	return append(append(append(dst, `<c r="`...), e.letters[column]...), row...)
}

// appendSheetCell closes a cell. Untyped digits are a number unless their column holds labels.
func appendSheetCell(dst []byte, c cell, column nature) []byte {
	measures := column.within(numberNature | gapNature | remarkNature)
	switch n := c.nature; {
	case n&numberNature != 0 && (measures || c.kind != kindUntyped):
		return appendSheetNumber(dst, c.number)
	case n == boolNature && c.text == "true":
		return append(dst, `" t="b"><v>1</v></c>`...)
	case n == boolNature:
		return append(dst, `" t="b"><v>0</v></c>`...)
	case n == dateNature || n == timeNature:
		// Days count from 30 December 1899, but only after 1900's false leap day, and to the millisecond.
		const unixDay = 25569
		if t, _ := timeIn(&c); t.Year() > 1900 && t.Nanosecond()%1e6 == 0 {
			style := `" s="2`
			if n == timeNature {
				style = `" s="3`
			}
			return appendSheetNumber(append(dst, style...), unixDay+float64(t.UnixMilli())/864e5)
		}
	}
	return appendSheetText(dst, c.String())
}

func appendSheetNumber(dst []byte, v float64) []byte {
	if math.IsInf(v, 0) {
		return appendSheetText(dst, fmt.Sprint(v))
	}
	return append(decimal.Append(append(dst, `"><v>`...), v), "</v></c>"...)
}

// sheetEscapes matches what ST_Xstring writes as _xHHHH_: characters that XML
// lacks, and an underscore that would be read as such an escape.
var sheetEscapes = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|_x[[:xdigit:]]{4}`)

func appendSheetText(dst []byte, text string) []byte {
	if strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c >= 0xfffe || c == '_' || c == '&' || c == '<' || c == '>' }) {
		text = escapeXML(sheetEscapes.ReplaceAllStringFunc(text, func(found string) string {
			runes := []rune(found)
			return fmt.Sprintf("_x%04X_%s", runes[0], string(runes[1:]))
		}))
	}
	return append(append(append(dst, `" s="1" t="inlineStr"><is><t xml:space="preserve">`...), text...), "</t></is></c>"...)
}

func (e *xlsxEncoder) finish() error {
	if _, err := io.WriteString(e.sheet, "</sheetData></worksheet>"); err != nil {
		return err
	}
	return e.archive.Close()
}
