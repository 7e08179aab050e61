package table

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
)

// A numberStyle is what a cell's format says about the meaning of its number.
type numberStyle struct {
	meaning meaning
	// negative is the meaning of a negative number, if the format has a section for it.
	negative meaning
	// digits is the least count of them, in a format such as 000.
	digits uint8
}

type meaning uint8

const (
	stylePlain meaning = iota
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
			style.meaning = builtInStyle(f.ID)
		}
		w.styles = append(w.styles, style)
	}
	return err
}

// builtInStyle follows ECMA-376, part 1, 18.8.30.
func builtInStyle(id int) meaning {
	switch {
	case id >= 18 && id <= 21, id == 32, id == 33, id == 45, id == 47:
		return styleClock
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return styleDate
	}
	return stylePlain
}

// styleOf reads a format's code, whose sections are for positive numbers, negative ones, zero and text.
func styleOf(code string) numberStyle {
	if len(code) > 1 && len(code) <= math.MaxUint8 && strings.Trim(code, "0") == "" {
		return numberStyle{digits: uint8(len(code))}
	}
	sections := strings.Split(code, ";")
	style := numberStyle{meaning: cmp.Or(signOf(sections[0]), calendarOf(code))}
	if len(sections) > 1 && !strings.Contains(sections[1], "-") && !hasCondition(code) {
		style.negative = signOf(sections[1])
	}
	return style
}

// hasCondition reports whether a format has one such as [<0.01], which picks a section by the number.
func hasCondition(code string) bool {
	return strings.Contains(code, "[<") || strings.Contains(code, "[>") || strings.Contains(code, "[=")
}

// signOf finds < or > at the start of what a section shows, past any colour, locale and padding.
func signOf(section string) meaning {
	for shown := section; shown != "" && !hasCondition(section); shown = shown[min(1, len(shown)):] {
		switch side, _ := cutLimit(shown); {
		case side < 0:
			return styleBelow
		case side > 0:
			return styleAbove
		case shown[0] == '[':
			shown = shown[max(0, strings.IndexByte(shown, ']')):]
		case shown[0] == '_' || shown[0] == '*':
			shown = shown[1:]
		case !strings.ContainsAny(shown[:1], `"\ `):
			return stylePlain
		}
	}
	return stylePlain
}

// calendarOf finds dates and times. Durations, such as [h]:mm, stay numbers of days.
func calendarOf(code string) meaning {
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
	case strings.Contains(text, "0") && !strings.Contains(text, "s.0"):
		return stylePlain // a number with a bare unit, as in 0.0 mg/kg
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
	if v < 0 && style.negative != stylePlain { // That section shows no minus.
		v, style.meaning = -v, style.negative
	}
	switch {
	case style.digits > 0 && v >= 0 && v == math.Floor(v):
		return cell{kind: kindText, text: fmt.Sprintf("%0*.0f", int(style.digits), v)}
	case style.meaning == styleBelow:
		return cell{kind: kindLimit, text: string(appendNumber([]byte("<"), v))}
	case style.meaning == styleAbove:
		return cell{kind: kindLimit, text: string(appendNumber([]byte(">"), v))}
	case style.meaning == stylePlain, v < 0, v >= year10000:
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
	case style.meaning == styleClock && v < 1:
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
