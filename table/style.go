package table

import (
	"math"
	"strings"
	"time"
)

// A numberStyle is what a cell's format says about the meaning of its number.
type numberStyle uint8

const (
	stylePlain numberStyle = iota
	styleDate
	styleClock
	// Some laboratories store a detection limit as a number, and show its sign by the format.
	styleBelow
	styleAbove
)

func (w *workbook) readStyles(name string) error {
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var file struct {
		Formats []numberFormat `xml:"numFmts>numFmt"`
		Cells   []numberFormat `xml:"cellXfs>xf"`
	}
	err := w.unmarshal(name, &file)
	custom := make(map[int]numberStyle)
	for _, f := range file.Formats {
		custom[f.ID] = styleOf(f.Code)
	}
	for _, f := range file.Cells {
		style, ok := custom[f.ID]
		if !ok {
			style = builtInStyle(f.ID)
		}
		w.styles = append(w.styles, style)
	}
	return err
}

// builtInStyle follows ECMA-376, part 1, 18.8.30.
func builtInStyle(id int) numberStyle {
	switch {
	case id >= 18 && id <= 21, id == 32, id == 33, id == 45, id == 47:
		return styleClock
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return styleDate
	}
	return stylePlain
}

// styleOf reads a format's code. Durations, such as [h]:mm, stay numbers of days.
func styleOf(code string) numberStyle {
	if shown := strings.TrimLeft(code, `"\ `); !strings.Contains(code, ";") {
		if side, _ := cutLimit(shown); side < 0 {
			return styleBelow
		} else if side > 0 {
			return styleAbove
		}
	}
	var symbols []byte
	for code = strings.ToLower(code); code != ""; {
		c := code[0]
		switch code = code[1:]; c {
		case '"':
			_, code, _ = strings.Cut(code, `"`)
		case '[':
			var inside string
			if inside, code, _ = strings.Cut(code, "]"); strings.Trim(inside, "hms") == "" {
				return stylePlain
			}
		case '\\', '_', '*':
			code = code[min(1, len(code)):]
		default:
			symbols = append(symbols, c)
		}
	}
	switch text := string(symbols); {
	case strings.ContainsAny(text, "hs") && !strings.ContainsAny(text, "yd"):
		return styleClock
	case strings.ContainsAny(text, "ymd") && !strings.ContainsAny(text, "#?"):
		return styleDate
	}
	return stylePlain
}

// styled returns the cell that a number means in a style.
func (w *workbook) styled(v float64, style numberStyle) cell {
	const (
		millisecondsADay = 86_400_000
		year10000        = 2_957_004
	)
	switch {
	case style == styleBelow:
		return cell{kind: kindLimit, text: string(appendNumber([]byte("<"), v))}
	case style == styleAbove:
		return cell{kind: kindLimit, text: string(appendNumber([]byte(">"), v))}
	case style == stylePlain, v < 0, v >= year10000:
		return cell{kind: kindNumber, number: v}
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if w.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if v < 60 { // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	since := int64(math.Round(v * millisecondsADay))
	t := time.UnixMilli(epoch.UnixMilli() + since).UTC()
	switch {
	case style == styleClock && v < 1:
		return cell{kind: kindText, text: t.Format(clockLayout)}
	case since%millisecondsADay == 0:
		return cell{kind: kindDate, text: t.Format(time.DateOnly)}
	}
	return cell{kind: kindTimestamp, text: t.Format(timestampLayout)}
}

const (
	clockLayout     = "15:04:05.999999999"
	timestampLayout = time.DateOnly + "T" + clockLayout
)
