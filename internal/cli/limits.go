package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/normal"
	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/warp"
)

// variables asks for columns of measurements, which may hold detection limits.
func variables(names []string, codes table.Codes) []table.Column {
	wanted := columns(names, codes)
	for j := range wanted {
		wanted[j].Limits = true
	}
	return wanted
}

// marks returns those of a batch's first columns, or nil if none has a limit.
func marks(b *table.Batch, count int) [][]int8 {
	if !slices.ContainsFunc(b.Censored[:count], func(sides []int8) bool { return sides != nil }) {
		return nil
	}
	return b.Censored[:count]
}

// limits records the values of one variable that a fit took for intervals.
type limits struct {
	Below int `json:"below,omitempty"`
	Above int `json:"above,omitempty"`
	// Zeros means that a zero is a limit too, in the fit and afterwards. In a spatial
	// model it is the value of the spike, which need not be zero.
	Zeros bool `json:"zeros,omitempty"`
}

// countLimits returns an entry for each variable, or nil if none has an interval.
func (s samples) countLimits(zeros []bool) []limits {
	counts := make([]limits, len(s.x))
	for j, sides := range s.censored {
		for i, side := range sides {
			switch {
			case math.IsNaN(s.x[j][i]):
			case side < 0:
				counts[j].Below++
			case side > 0:
				counts[j].Above++
			}
		}
	}
	for j, spike := range zeros {
		counts[j].Zeros = spike
	}
	if !slices.ContainsFunc(counts, func(l limits) bool { return l != limits{} }) {
		return nil
	}
	return counts
}

func (m *model) checkLimits() error {
	if len(m.Limits) != 0 && len(m.Limits) != len(m.Vars) {
		return errors.New("its limits do not match its variables")
	}
	return nil
}

// zeroSpikes reports for each variable whether the fit took a spike for limits.
func (m *model) zeroSpikes(report warp.Report) (spikes []bool) {
	if m.Spatial == nil || !m.warping.Shape().Elementwise {
		return report.ZeroSpikes()
	}
	for _, c := range m.Spatial.process.Covariances() {
		spikes = append(spikes, c.Spike != gp.Param{})
	}
	return spikes
}

// spike returns the value that a variable with [limits.Zeros] takes for a limit.
func (m *model) spike(variable int) float64 {
	if m.Spatial == nil || !m.warping.Shape().Elementwise {
		return 0
	}
	return m.Spatial.process.Covariances()[variable].Spike.Value()
}

// withZeros adds the marks of the spikes that the model takes for limits.
func (m *model) withZeros(x [][]float64, censored [][]int8) [][]int8 {
	zeros, above := make([]bool, len(m.Limits)), slices.Clone(x)
	for j, l := range m.Limits {
		if zeros[j] = l.Zeros; l.Zeros && m.spike(j) != 0 {
			above[j] = slices.Clone(x[j])
			floats.AddConst(-m.spike(j), above[j])
		}
	}
	return warp.MarkZeros(above, censored, zeros)
}

func (m *model) zeroNotices() (notices []string) {
	for j, l := range m.Limits {
		if l.Zeros {
			notices = append(notices, fmt.Sprintf("the zeros of %s stand for every latent value up to that of zero, which fits held-out values better", m.Vars[j]))
		}
	}
	return notices
}

// forwardLimits redoes the rows of a batch that have a limit. Each gets its conditional
// mean, and the log-det with which N(z)·exp(log-det) is still the row's likelihood.
func (m *model) forwardLimits(ctx context.Context, z [][]float64, logDet []float64, x [][]float64, censored [][]int8) error {
	elementwise := m.warping.Shape().Elementwise
	var rows []int
	part, sides := make([][]float64, len(x)), make([][]int8, len(x))
	for i := range logDet {
		if !cols.HasLimit(censored, i) || !elementwise && cols.HasGap(x, i) {
			continue
		}
		rows = append(rows, i)
		for j := range x {
			part[j], sides[j] = append(part[j], x[j][i]), append(sides[j], cols.Side(censored, j, i))
		}
	}
	scale := m.latentScale(m.Summary.Latent.Columns)
	done, err := warp.Complete(ctx, m.warping, part, sides, scale.prior(len(rows)))
	if e, ok := errors.AsType[*warp.DataError](err); ok && e.Row >= 0 {
		return &warp.DataError{Row: rows[e.Row], Column: e.Column, Err: e.Err}
	}
	if err != nil {
		return err
	}
	for k, i := range rows {
		logDet[i] = done.LogProb[k]
		for j, mean := range done.Mean {
			if !elementwise || !math.IsNaN(x[j][i]) {
				z[j][i] = mean[k]
				logDet[i] -= normal.LogPDF((mean[k]-scale.mean[j])/scale.std[j]) - math.Log(scale.std[j])
			}
		}
	}
	return nil
}

// spreadLimits replaces each limit by a value from the variable's own Kaplan–Meier
// distribution within it. A variable with too few measured values keeps its limits.
func spreadLimits(ctx context.Context, x [][]float64, censored [][]int8) {
	for j, sides := range censored {
		if sides == nil {
			continue
		}
		w, err := warp.InitializeCensored(ctx, warp.NormalScore(), x[j:j+1], censored[j:j+1], nil)
		if err != nil {
			continue
		}
		if values, _, err := warp.Impute(ctx, w, x[j:j+1], censored[j:j+1]); err == nil {
			copy(x[j], values[0])
		}
	}
}
