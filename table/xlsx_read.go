package table

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
)

// The greatest unpacked sizes of a workbook's parts, in bytes. Package zip
// refuses a part that is larger than it claims to be.
const (
	// maxSheetBytes is that of a sheet, which is streamed.
	maxSheetBytes = 2 << 30
	// maxStringsBytes is that of the sheets' shared texts, which are held in memory.
	maxStringsBytes = 256 << 20
	maxSmallPart    = 32 << 20
)

// A workbook is an xlsx file (ECMA-376), with what its sheets share.
type workbook struct {
	// parts holds the files by their names in lower case.
	parts   map[string]*zip.File
	sheets  []sheetEntry
	strings []string
	styles  []numberStyle
	// from1904 says that dates count from then, as on early Macs.
	from1904 bool
	// stale says that a program wrote the formulas, and asks that they be calculated.
	stale bool
}

type sheetEntry struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	ID    string `xml:"id,attr"`
	part  string
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func damagedWorkbook(err error) error { return fmt.Errorf("the workbook is damaged: %w", err) }

func openWorkbook(r *Reader, file *io.SectionReader, options Options) (source, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, damagedWorkbook(err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	w := &workbook{parts: make(map[string]*zip.File)}
	for _, f := range archive.File {
		w.parts[strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))] = f
	}
	switch {
	case w.parts["content.xml"] != nil:
		return nil, errors.New("this is an OpenDocument (.ods) file; save it as .xlsx or CSV")
	case w.parts["xl/workbook.bin"] != nil:
		return nil, errors.New("this is a binary (.xlsb) workbook; save it as .xlsx or CSV")
	case w.parts["_rels/.rels"] == nil:
		return nil, errors.New("this is a zip archive, and no xlsx workbook; unpack it")
	}
	if err := w.readIndex(); err != nil {
		return nil, err
	}
	sheet, err := w.chooseSheet(r, options)
	if err != nil {
		return nil, err
	}
	return sheet, sheet.start(r, options)
}

// open opens a part, which needs no closing.
func (w *workbook) open(name string, limit uint64) (io.Reader, error) {
	f := w.parts[strings.ToLower(name)]
	if f == nil {
		return nil, damagedWorkbook(fmt.Errorf("it has no part %q", name))
	}
	if f.UncompressedSize64 > limit {
		return nil, fmt.Errorf("the workbook's part %s unpacks to %d MiB, and the limit is %d MiB; save the sheet as CSV", name, f.UncompressedSize64>>20, limit>>20)
	}
	part, err := f.Open()
	if err != nil {
		return nil, damagedWorkbook(err)
	}
	return part, nil
}

func (w *workbook) unmarshal(name string, into any) error {
	part, err := w.open(name, maxSmallPart)
	if err != nil {
		return err
	}
	if err := xml.NewDecoder(part).Decode(into); err != nil {
		return damagedWorkbook(err)
	}
	return nil
}

// related returns a part's relationships, with the last word of each type and
// the full name of each target.
func (w *workbook) related(part string) ([]relationship, error) {
	var file struct {
		List []relationship `xml:"Relationship"`
	}
	folder, name := path.Split(part)
	err := w.unmarshal(folder+"_rels/"+name+".rels", &file)
	for i := range file.List {
		r := &file.List[i]
		if r.Type = path.Base(r.Type); !path.IsAbs(r.Target) {
			r.Target = path.Join(folder, r.Target)
		}
		r.Target = strings.TrimPrefix(r.Target, "/")
	}
	return file.List, err
}

// readIndex reads the list of sheets, and the parts that they share.
func (w *workbook) readIndex() error {
	roots, err := w.related("")
	if err != nil {
		return err
	}
	main := slices.IndexFunc(roots, func(r relationship) bool { return r.Type == "officeDocument" })
	if main < 0 {
		return errNoSheets
	}
	var index struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			Due bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []sheetEntry `xml:"sheets>sheet"`
	}
	if err := w.unmarshal(roots[main].Target, &index); err != nil {
		return err
	}
	w.from1904, w.stale = index.Properties.From1904, index.Calculation.Due
	parts, err := w.related(roots[main].Target)
	worksheets := make(map[string]string)
	for _, r := range parts {
		switch {
		case err != nil:
		case r.Type == "worksheet":
			worksheets[r.ID] = r.Target
		case r.Type == "sharedStrings" && w.strings == nil:
			err = w.readStrings(r.Target)
		case r.Type == "styles" && w.styles == nil:
			err = w.readStyles(r.Target)
		}
	}
	for _, sheet := range index.Sheets {
		if sheet.part = worksheets[sheet.ID]; sheet.part != "" {
			w.sheets = append(w.sheets, sheet)
		}
	}
	return err
}

func (w *workbook) readStrings(name string) error {
	part, err := w.open(name, maxStringsBytes)
	if err != nil {
		return err
	}
	s := newTagScanner(part)
	for s.next() {
		if s.name == "si" && s.opens {
			text, err := s.richText()
			if err != nil {
				return err
			}
			w.strings = append(w.strings, text)
		}
	}
	if s.failure() != nil {
		return s.cutShort()
	}
	return nil
}

var errNoSheets = errors.New("the file has no visible sheet with cells")

// chooseSheet opens the named sheet, or the one visible sheet that has the wanted
// columns. If none has, it opens the one that comes nearest.
func (w *workbook) chooseSheet(r *Reader, options Options) (*sheetSource, error) {
	if options.Sheet != "" {
		var names []string
		for _, entry := range w.sheets {
			if strings.EqualFold(strings.TrimSpace(entry.Name), strings.TrimSpace(options.Sheet)) {
				return w.openSheet(entry, options.names())
			}
			names = append(names, entry.Name)
		}
		return nil, noSuch("sheet", options.Sheet, names)
	}
	var (
		best          *sheetSource
		filled, suits []string
	)
	for _, entry := range w.sheets {
		if entry.State != "" && entry.State != "visible" {
			continue
		}
		sheet, err := w.openSheet(entry, options.names())
		if err != nil {
			return nil, err
		}
		if len(sheet.head) == 0 {
			continue
		}
		if filled = append(filled, entry.Name); sheet.score == 2*len(options.Columns) {
			suits = append(suits, entry.Name)
		}
		if best == nil || sheet.score > best.score {
			best = sheet
		}
	}
	switch {
	case best == nil:
		return nil, errNoSheets
	case len(suits) > 1:
		return nil, fmt.Errorf("the sheets %q all have the columns; name one with --sheet", suits)
	case len(filled) > 1:
		r.notef("read the sheet %q, the only one of %d that has the columns", best.name, len(filled))
	}
	return best, nil
}
