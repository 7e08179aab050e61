package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/warp"
)

// tableFlags are those of every command that reads a table.
type tableFlags struct {
	Missing      codeList `group:"Reading tables" placeholder:"CODE,..." help:"More codes that mean no value, such as -9 or ND."`
	DecimalComma bool     `group:"Reading tables" help:"Read 1,234 as a decimal, when nothing in the table settles it."`
	Sheet        string   `group:"Reading tables" placeholder:"NAME" help:"Sheet of an xlsx workbook, if several have the columns."`
	Encoding     string   `group:"Reading tables" placeholder:"NAME" help:"Code page of a text table that is not UTF-8, such as windows-1252."`
}

// A codeList is a flag's comma-separated words. Unlike kong's own lists, it takes -9.
type codeList []string

func (c *codeList) Decode(ctx *kong.DecodeContext) error {
	var text string
	if err := ctx.Scan.PopValueInto("code", &text); err != nil {
		return err
	}
	for code := range strings.SplitSeq(text, ",") {
		*c = append(*c, strings.TrimSpace(code))
	}
	return nil
}

// A numberList is a [codeList] of numbers.
type numberList []float64

func (n *numberList) Decode(ctx *kong.DecodeContext) error {
	var words codeList
	if err := words.Decode(ctx); err != nil {
		return err
	}
	for _, word := range words {
		number, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return fmt.Errorf("%q is not a number", word)
		}
		*n = append(*n, number)
	}
	return nil
}

// open opens a table. The codes of --missing apply to every column.
func (f tableFlags) open(ctx context.Context, path string, wanted []table.Column) (*table.Reader, error) {
	wanted = slices.Clone(wanted)
	for j := range wanted {
		wanted[j].Missing = slices.Concat(wanted[j].Missing, []string(f.Missing))
	}
	return table.Open(ctx, path, table.Options{Columns: wanted, DecimalComma: f.DecimalComma, Sheet: f.Sheet, Encoding: f.Encoding})
}

// sampleFlags are those of the commands that learn from a table.
type sampleFlags struct {
	tableFlags
	Negatives string `group:"Reading tables" enum:"limits,missing,real," default:"" placeholder:"limits|missing|real" help:"What a variable's negative values are, when they look like codes. As limits, -0.2 is <0.2."`
}

// codes returns how the variables are read.
func (f sampleFlags) codes() table.Codes {
	return table.Codes{Missing: f.Missing, Negatives: f.Negatives == "missing", NegativeLimits: f.Negatives == "limits"}
}

// checkVariables refuses what is doubtful in a batch's first columns.
func (f sampleFlags) checkVariables(b *table.Batch, count int) error {
	for j, column := range b.Columns[:count] {
		if countGaps(column) == len(column) {
			return b.Fault(-1, j, errors.New("the column has no values"))
		}
		if err := table.CheckNegatives(column); err != nil && f.Negatives == "" {
			return b.Fault(-1, j, err)
		}
	}
	return nil
}

// columns asks for the named columns, all with the same codes.
func columns(names []string, codes table.Codes) []table.Column {
	wanted := make([]table.Column, len(names))
	for j, name := range names {
		wanted[j] = table.Column{Name: name, Codes: codes}
	}
	return wanted
}

// checkNames trims the names that a flag lists, and refuses an empty or repeated one.
func checkNames(flag string, names []string) error {
	if len(names) == 0 {
		return usagef("%s names no column", flag)
	}
	for j := range names {
		if names[j] = strings.TrimSpace(names[j]); names[j] == "" {
			return usagef("%s has an empty name", flag)
		}
		if slices.Contains(names[:j], names[j]) {
			return usagef("%s names %s twice", flag, names[j])
		}
	}
	return nil
}

// locate gives an error from package warp the file's own line and column.
func locate(b *table.Batch, err error) error {
	if e, ok := errors.AsType[*warp.DataError](err); ok {
		return b.Fault(e.Row, e.Column, e.Err)
	}
	if err != nil {
		return b.Fault(-1, -1, err)
	}
	return nil
}

// countGaps returns how many rows have a gap in any of the columns.
func countGaps(columns ...[]float64) (count int) {
	for i := range columns[0] {
		for _, column := range columns {
			if math.IsNaN(column[i]) {
				count++
				break
			}
		}
	}
	return count
}
