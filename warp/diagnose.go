package warp

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/internal/weighted"
)

// LogDensity returns each row's log density in the data's units, if the latent
// values are independent and standard normal. Gaps are left out as in [Forward].
func LogDensity(w Warping, x [][]float64) ([]float64, error) {
	z, density, err := Forward(w, x)
	for _, column := range z {
		for i, v := range column {
			if !math.IsNaN(v) {
				density[i] += distuv.UnitNormal.LogProb(v)
			}
		}
	}
	return density, err
}

// A Diagnosis says how far a table is from independent Gaussian columns.
type Diagnosis struct {
	Columns []Normality `json:"columns"`
	// Correlation is the strongest between two columns, those of Pair, over the
	// PairCount rows that have both. It is 0 for a single column.
	Correlation float64 `json:"correlation"`
	Pair        [2]int  `json:"pair"`
	PairCount   int     `json:"pair_count"`
}

// Normality describes the values of one column. For a constant or empty column
// the measures of shape are 0.
type Normality struct {
	Count    int     `json:"count"`
	Mean     float64 `json:"mean"`
	Std      float64 `json:"std"`
	Skewness float64 `json:"skewness"`
	// Kurtosis is the excess over a Gaussian's.
	Kurtosis float64 `json:"kurtosis"`
	// QQ is the correlation of the values with their normal scores: 1 for a
	// straight Q-Q plot.
	QQ float64 `json:"qq"`
}

// Correlated reports whether the strongest correlation matters, and is more than
// chance would give among so many pairs.
func (d Diagnosis) Correlated() bool {
	pairs := float64(len(d.Columns) * (len(d.Columns) - 1) / 2)
	if pairs == 0 || d.PairCount < 4 {
		return false
	}
	// Fisher's transform, at the 1% level over all pairs.
	chance := math.Tanh(-distuv.UnitNormal.Quantile(0.005/pairs) / math.Sqrt(float64(d.PairCount-3)))
	return math.Abs(d.Correlation) > max(0.1, chance)
}

// Diagnose measures a table, of data or of latent values.
func Diagnose(x [][]float64, weights []float64) (Diagnosis, error) {
	if err := checkData(x, weights); err != nil {
		return Diagnosis{}, err
	}
	d := Diagnosis{Columns: make([]Normality, len(x))}
	strongest := make([]Diagnosis, len(x))
	err := par.For(len(x), func(j int) error {
		if s, err := newSample(x[j:j+1], weights); err == nil {
			d.Columns[j] = normality(s.x[0], s.weights)
		} else if _, err := completeRows(nil, x[j:j+1]); err != nil { // infinite, and not just empty
			return inColumn(err, j)
		}
		for k := range j {
			if s, err := newSample([][]float64{x[k], x[j]}, weights); err == nil {
				r := weighted.Correlation(s.x[0], s.x[1], s.weights)
				strongest[j].keepStronger(Diagnosis{Correlation: r, Pair: [2]int{k, j}, PairCount: len(s.weights)})
			}
		}
		return nil
	})
	for _, other := range strongest {
		d.keepStronger(other)
	}
	return d, err
}

func (d *Diagnosis) keepStronger(other Diagnosis) {
	if math.Abs(other.Correlation) > math.Abs(d.Correlation) {
		d.Correlation, d.Pair, d.PairCount = other.Correlation, other.Pair, other.PairCount
	}
}

func normality(x, weights []float64) Normality {
	n := Normality{Count: len(x)}
	if n.Mean, n.Std = weighted.MeanStd(x, weights); n.Std == 0 {
		return n
	}
	values, shares := weighted.Distinct(x, weights)
	scores := normalScores(shares)
	floats.Scale(1/floats.Sum(shares), shares)
	n.QQ = weighted.Correlation(values, scores, shares)
	vec.ShiftScale(values, values, -n.Mean, 1/n.Std)
	squares := scores
	vec.Mul(squares, values, values)
	n.Skewness, n.Kurtosis = vec.Dot3(squares, values, shares), vec.Dot3(squares, squares, shares)-3
	return n
}
