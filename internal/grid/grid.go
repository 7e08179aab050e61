// Package grid lays out the nodes of regular grids, a piece at a time.
package grid

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// MaxNodes is the most that a grid may have: about 200 GB of CSV for one
// variable, and within the 32-bit sizes of GeoTIFF and VTK.
const MaxNodes = 2_000_000_000

// A Grid has one to three axes. The first runs fastest.
type Grid []Axis

// An Axis has Count nodes, Step apart.
type Axis struct {
	First, Step float64
	Count       int
}

// Parse reads first:last:step for each axis, separated by commas. A lone number
// is an axis of one node, as for a level or a section.
func Parse(spec string) (Grid, error) {
	var g Grid
	nodes := 1.0
	for text := range strings.SplitSeq(spec, ",") {
		first, last, step, err := parseAxis(text)
		if err != nil {
			return nil, fmt.Errorf("in %q, %w", text, err)
		}
		count := math.Floor((last-first)/step+1e-6) + 1
		if nodes *= count; nodes > MaxNodes {
			return nil, fmt.Errorf("it has more than the limit of %d nodes; take longer steps, or a smaller area", MaxNodes)
		}
		g = append(g, Axis{first, step, int(count)})
	}
	return g, nil
}

func parseAxis(text string) (first, last, step float64, err error) {
	parts := strings.Split(text, ":")
	if len(parts) == 1 {
		parts = []string{text, text, "1"}
	}
	if len(parts) != 3 {
		return 0, 0, 0, errors.New("an axis must be first:last:step, such as 5:995:10")
	}
	for k, number := range []*float64{&first, &last, &step} {
		if *number, err = strconv.ParseFloat(strings.TrimSpace(parts[k]), 64); err != nil || !(math.Abs(*number) <= math.MaxFloat64) {
			return 0, 0, 0, fmt.Errorf("%q is not a finite number", parts[k])
		}
	}
	if step <= 0 || last < first {
		return 0, 0, 0, errors.New("the step must be positive, and the last node must not be below the first")
	}
	return first, last, step, nil
}

// String returns the text that [Parse] reads.
func (g Grid) String() string {
	axes := make([]string, len(g))
	for k, a := range g {
		axes[k] = decimal(a.First) + ":" + decimal(a.nodes()(a.Count-1)) + ":" + decimal(a.Step)
	}
	return strings.Join(axes, ",")
}

func decimal(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// Len returns the number of nodes.
func (g Grid) Len() int {
	n := 1
	for _, a := range g {
		n *= a.Count
	}
	return n
}

// IsPlan reports whether the grid has two axes, or three with a single level.
func (g Grid) IsPlan() bool { return len(g) == 2 || len(g) == 3 && g[2].Count == 1 }

// Nodes returns the coordinates of the nodes from first up to end, as columns.
func (g Grid) Nodes(first, end int) [][]float64 {
	coords, stride := make([][]float64, len(g)), 1
	for k, a := range g {
		coords[k] = make([]float64, end-first)
		node := a.nodes()
		for i := range coords[k] {
			coords[k][i] = node((first + i) / stride % a.Count)
		}
		stride *= a.Count
	}
	return coords
}

// Corners returns the grid of the first and last node of each axis.
func (g Grid) Corners() (corners Grid) {
	for _, a := range g {
		corners = append(corners, Axis{a.First, a.Step * float64(a.Count-1), 2})
	}
	return corners
}

// nodes returns the place of each node. It counts in the last decimal of the
// first node and the step, so that steps of 0.1 reach 0.3 and not 0.30000000000000004.
func (a Axis) nodes() func(i int) float64 {
	const exactDecimals = 15
	scale := math.Pow10(max(decimals(a.First), decimals(a.Step)))
	if scale > math.Pow10(exactDecimals) || math.IsInf(scale*(math.Abs(a.First)+float64(a.Count)*a.Step), 0) {
		return func(i int) float64 { return a.First + float64(i)*a.Step }
	}
	first, step := math.Round(a.First*scale), math.Round(a.Step*scale)
	return func(i int) float64 { return (first + float64(i)*step) / scale }
}

func decimals(v float64) int {
	_, fraction, _ := strings.Cut(decimal(v), ".")
	return len(fraction)
}
