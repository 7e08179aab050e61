// Package draw draws plain results as one HTML page.
//
// The page holds its own plots, as SVG, and its own images, as PNG. It has no
// script, and loads nothing. Names and notices are always shown as text.
//
// The package computes no statistics. Those come from packages warp, gp and validate.
package draw

import (
	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/validate"
	"github.com/anamorph/anamorph/warp"
)

// A Report is all that a page shows. Parts that are nil or empty are left out.
type Report struct {
	// Program names what wrote the page.
	Program string
	// Rows counts the samples.
	Rows int
	// Coords names the coordinates, and is nil for a warping alone.
	Coords []string
	// RangeUnit is that of the variograms' distances.
	RangeUnit string
	// MapNote says what a reader must know about the maps.
	MapNote   string
	Variables []Variable
	// Mixed is nil unless the warping mixes the variables.
	Mixed *Mixed
	// Pairs and Tables are about the variables together.
	Pairs  []Pair
	Tables []Table
	// Method holds paragraphs on how the results were made, and Notices those of the fit.
	Method, Notices []string
}

// A Variable is the results for one column of the data.
type Variable struct {
	Distribution
	Verdict validate.Verdict
	Survey  *Survey
	// Maps has one slice in 2D, and several in 3D. In 1D it has a single row.
	Maps []Slice
	Test *Test
	// Chain is the text of the variable's own warping, and Latent what that gives.
	// Curve takes the data to the latent values, and is empty if it is straight.
	Chain  string
	Curve  Line
	Latent *Latent
	// Tables are shown last: the candidates' ranking, for one.
	Tables []Table
}

// Mixed is the results for a warping that takes all variables together.
type Mixed struct {
	Chain   string
	Latents []Latent
	Tables  []Table
}

// A Distribution describes the values of a column.
type Distribution struct {
	Name string
	warp.Normality
	Sketch *warp.Sketch
}

// A Latent is a warped column, and its covariance if the model is spatial.
type Latent struct {
	Distribution
	// Verdict is only for a mixing warping alone.
	Verdict    validate.Verdict
	Covariance gp.Covariance
	Variograms []gp.Variogram
	// VariogramNote says what a reader must know about the variograms.
	VariogramNote string
}

// A Line is points to be joined.
type Line struct{ X, Y []float64 }

// A Pair is two latent columns. It is drawn from its Points or else from its sketch.
type Pair struct {
	Names [2]string
	warp.PairSketch
	Points *Points
}

// Points are samples in a plane. One with a gap is not drawn.
type Points struct {
	X, Y []float64
	// Values, unless nil, colours them.
	Values []float64
	// Censored, unless nil, is negative for a value below its limit, and positive
	// for one above.
	Censored []int8
	// Ringed lists those that are suspected of being gross errors.
	Ringed []int
}

// A Survey is the samples of one variable.
type Survey struct {
	// Views has a plan and, in 3D, a view from the side. In 1D the values are upright.
	Views []View
	// Facts has rows of a name and a value.
	Facts [][]string
	// Low, Median and High set the colour scale of the samples and of the mean.
	Low, Median, High float64
}

// A View is samples within a frame.
type View struct {
	Title string
	Frame
	Points
}

// A Frame is a rectangle of the ground.
type Frame struct {
	X, Y Span
	// Aspect is the length of a unit of Y in units of X. It is 0 if Y is no
	// coordinate.
	Aspect float64
	// Upright lets a flat frame be drawn taller than it is, with a note.
	Upright bool
}

// A Span is a stretch of a named axis.
type Span struct {
	Name     string
	From, To float64
}

// A Slice is predictions on equal cells that fill a view, whose points are the
// samples in it. X runs fastest, and NaN is blank.
type Slice struct {
	View
	Columns  int
	Mean, SD []float64
	// Lower and Upper bound the 90% interval, in 1D.
	Lower, Upper []float64
}

// A Test is the cross-validation of one variable.
type Test struct {
	validate.Result
	// Scatter has predicted means as X, and measured values as Y.
	Scatter Points
	// Calibration has the intervals' probabilities as X, and their coverage as Y.
	Calibration Line
	Swaths      []Swath
	// Note says what a reader must know about the scores.
	Note string
}

// A Swath compares means along a coordinate.
type Swath struct {
	Axis  string
	Bands []validate.Band
}

// A Table has text in its first TextColumns, and numbers in the rest.
type Table struct {
	Title, Note string
	Header      []string
	TextColumns int
	Rows        []Row
}

// A Row of a table stands out if it is Marked.
type Row struct {
	Cells  []string
	Marked bool
}
