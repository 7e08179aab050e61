package table

import (
	"math"
	"strconv"
	"strings"
)

// These kinds never reach a writer.
const (
	kindFloat32 kind = math.MaxUint8 - iota // a kindNumber of single precision
	kindLimit                               // a kindText with a decimal point, whatever the table's mark
)

// A cellColumn stores typed cells compactly. Its numbers or its texts are nil if
// no cell has one. An integer that a float64 holds needs no text.
type cellColumn struct {
	kinds   []kind
	numbers []float64
	texts   []string
}

func (c cellColumn) Rows() int { return len(c.kinds) }

func (c *cellColumn) set(row int, to cell) {
	if c.kinds[row] = to.kind; to.text != "" {
		if c.texts == nil {
			c.texts = make([]string, c.Rows())
		}
		c.texts[row] = to.text
	} else if to.kind == kindNumber || to.kind == kindInteger || to.kind == kindFloat32 {
		if c.numbers == nil {
			c.numbers = make([]float64, c.Rows())
		}
		c.numbers[row] = to.number
	}
}

// isNumber reports whether a row's cell is in numbers.
func (c *cellColumn) isNumber(row int) bool {
	k := c.kinds[row]
	return k == kindNumber || k == kindFloat32 || k == kindInteger && (c.texts == nil || c.texts[row] == "")
}

// isPlainNumber reports whether a row's cell is written just as its entry in numbers is.
func (c *cellColumn) isPlainNumber(row int) bool {
	k := c.kinds[row]
	return k == kindNumber || k == kindInteger && c.texts == nil && c.numbers[row] < 1e15 && c.numbers[row] > -1e15
}

func (c *cellColumn) at(row int) cell {
	k := c.kinds[row]
	switch {
	case c.texts != nil && (k == kindText || k == kindLimit):
		return cell{kind: kindText, text: c.texts[row]}
	case c.isNumber(row) && math.IsNaN(c.numbers[row]):
		return cell{}
	case !c.isNumber(row) && c.texts == nil:
		return cell{kind: k}
	case !c.isNumber(row):
		return cell{kind: k, text: c.texts[row]}
	case k == kindInteger:
		return cell{kind: k, text: strconv.FormatInt(int64(c.numbers[row]), 10)}
	case k == kindFloat32:
		// The number as it was written: 1.74, and not 1.7400000095367432.
		written, _ := strconv.ParseFloat(strconv.FormatFloat(c.numbers[row], 'e', -1, 32), 64)
		return cell{kind: kindNumber, number: written}
	}
	return cell{kind: k, number: c.numbers[row]}
}

func (c cellColumn) slice(first, end int) cellColumn {
	return cellColumn{span(c.kinds, first, end), span(c.numbers, first, end), span(c.texts, first, end)}
}

func joinCells(parts []cellColumn) cellColumn {
	if len(parts) == 1 {
		return parts[0]
	}
	return cellColumn{
		joinColumns(parts, func(c cellColumn) []kind { return c.kinds }),
		joinColumns(parts, func(c cellColumn) []float64 { return c.numbers }),
		joinColumns(parts, func(c cellColumn) []string { return c.texts }),
	}
}

// decodeStored is the decodeRows of [Batch.decode] for typed cells.
func decodeStored(b *Batch, lo, hi int, t *tally) error {
	for j := range b.reader.decoders {
		d := &b.reader.decoders[j]
		from, to := &b.stored[d.at], b.Columns[j]
		for i := lo; i < hi; i++ {
			if from.numbers != nil && !d.Text {
				if i += d.copyOrdinary(to[i:hi], from.numbers[i:hi], from.kinds[i:hi]); i == hi {
					break
				}
			}
			if from.isNumber(i) && !d.Text && d.isOrdinary(from.numbers[i]) {
				to[i] = from.numbers[i]
				continue
			}
			c := from.at(i)
			if from.kinds[i] == kindLimit && d.decimalComma {
				c.text = strings.Replace(c.text, ".", ",", 1)
			}
			if err := b.set(i, j, c, t); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyOrdinary copies floats for as long as they cannot be codes, and returns their count.
func (d *decoder) copyOrdinary(dst, numbers []float64, kinds []kind) int {
	floor, ceiling := d.floor, d.ceiling
	for i, v := range numbers {
		if kinds[i] != kindNumber || !(v > floor && v < ceiling) {
			return i
		}
		dst[i] = v
	}
	return len(numbers)
}

// hasCommaTexts reports whether the numbers that are stored as text have decimal commas.
func hasCommaTexts(cells []cell) bool {
	var texts []string
	for _, c := range cells {
		if c.kind == kindText {
			texts = append(texts, strings.TrimSpace(c.text))
		}
	}
	return decimalMark(texts) == ','
}

// typedBatchRows returns the rows in a batch of typed cells.
func typedBatchRows(width int) int { return min(batchRows, batchCells/max(1, width)) }
