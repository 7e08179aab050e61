package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/report"
	"github.com/anamorph/anamorph/warp"
)

// A summary records how the fit of a warping went.
type summary struct {
	Rows int `json:"rows"`
	// Weights names the column of weights, if there was one.
	Weights   string `json:"weights,omitempty"`
	Trained   bool   `json:"trained"`
	Converged bool   `json:"converged"`
	// Data and Latent measure the samples before and after the warping.
	Data   warp.Diagnosis `json:"data"`
	Latent warp.Diagnosis `json:"latent"`
	// Rankings holds auto's candidates for each variable.
	Rankings [][]warp.Candidate `json:"rankings,omitempty"`
	Notices  []string           `json:"notices,omitempty"`
	// Sketches are for the report on a warping alone, which keeps no samples.
	Sketches *report.Sketches `json:"sketches,omitempty"`
}

// check refuses a loaded summary that does not belong to a warping of this shape.
func (s summary) check(shape warp.Shape) error {
	if len(s.Data.Columns) != shape.In || len(s.Latent.Columns) != shape.Out || len(s.Rankings) > shape.In {
		return errors.New("its summary does not match its warping")
	}
	return s.Sketches.Check(shape)
}

// summarize measures the model's warping on the samples, and records what the
// user should know about them and about the training.
func (m *model) summarize(ctx context.Context, data samples, report warp.Report) (err error) {
	x, s := data.x, &m.Summary
	m.Limits = data.countLimits(m.zeroSpikes(report))
	if s.Data, s.Latent, err = m.diagnose(ctx, data); err != nil {
		return err
	}
	if m.Spatial == nil {
		if s.Sketches, err = m.sketch(data); err != nil {
			return err
		}
	}
	s.Rows, s.Converged = len(x[0])-data.leftOut, report.Converged()
	for _, ranking := range report.Rankings {
		s.Rankings = append(s.Rankings, slices.DeleteFunc(ranking, hasNoScore))
	}
	s.Notices = slices.Concat(s.Notices, m.gapNotices(x, data.leftOut, report.FilledGaps), m.zeroNotices(), m.trainingNotices(report), m.correlationNotices())
	return nil
}

// diagnose measures the samples before and after the warping. Each limit is spread over
// its interval as the model expects, since a heap at one value would look far from Gaussian.
func (m *model) diagnose(ctx context.Context, s samples) (data, latent warp.Diagnosis, err error) {
	x, censored := s.x, m.withZeros(s.x, s.censored)
	var z [][]float64
	if censored != nil {
		x, latent, err = m.impute(ctx, x, censored, s.weights)
	} else if z, _, err = warp.Forward(m.warping, x); err == nil {
		latent, err = warp.Diagnose(z, s.weights)
	}
	if err != nil {
		return data, latent, err
	}
	for j, column := range s.x {
		for i, v := range column {
			if math.IsNaN(v) {
				x[j][i] = v
			}
		}
	}
	data, err = warp.Diagnose(x, s.weights)
	return data, latent, err
}

// sketch describes the samples for the report, with their limits as they are.
func (m *model) sketch(s samples) (*report.Sketches, error) {
	x, censored := s.x, m.withZeros(s.x, s.censored)
	if !m.warping.Shape().Elementwise { // a row of limits may be no valid composition
		x = cols.WithoutLimits(x, censored)
	}
	z, _, err := warp.Forward(m.warping, x)
	if err != nil {
		return nil, err
	}
	return report.Sketch(m.warping, s.x, z, s.weights, censored)
}

// hasNoScore marks a candidate that failed on held-out values. JSON has no infinity.
func hasNoScore(c warp.Candidate) bool {
	sum := c.LogDensity + c.StdError
	return !c.Chosen && (math.IsNaN(sum) || math.IsInf(sum, 0))
}

func (m *model) gapNotices(x [][]float64, leftOut int, filled bool) (notices []string) {
	if !m.warping.Shape().Elementwise {
		if gaps := countGaps(x...) - countEmpty(x); gaps > 0 && filled {
			notices = append(notices, fmt.Sprintf("learned from the other values of %s with a gap", plural(gaps, "row")))
		} else if gaps := countGaps(x...) - leftOut; gaps > 0 {
			notices = append(notices, fmt.Sprintf("left out %s with a gap, as this chain needs every variable of a row", plural(gaps, "row")))
		}
		return notices
	}
	for j, column := range x {
		if gaps := countGaps(column) - leftOut; gaps > 0 {
			notices = append(notices, fmt.Sprintf("%s has %s; it was fitted on the other %s",
				m.Vars[j], plural(gaps, "gap"), plural(len(column)-leftOut-gaps, "value")))
		}
	}
	return notices
}

func countEmpty(x [][]float64) (count int) {
	for i := range x[0] {
		if !cols.HasValue(x, i) {
			count++
		}
	}
	return count
}

func (m *model) trainingNotices(report warp.Report) (notices []string) {
	for _, run := range report.Runs {
		if !run.Converged {
			notices = append(notices, fmt.Sprintf("training%s has not converged after %s (%s); the model is the best so far, and a simpler chain may do better",
				m.forColumn(run.Column), plural(run.Iterations, "iteration"), run.Reason))
		}
	}
	named := m.boundsBeforeMixing()
	for k, p := range report.OnBounds {
		place := ""
		if k < named {
			place = m.forColumn(p.Column)
		}
		notices = append(notices, fmt.Sprintf("the %s of %s%s is on a bound (%s); another chain may suit the data better",
			p.Name, p.Kind, place, formatValues(p.Value)))
	}
	return notices
}

// boundsBeforeMixing counts the parameters on bounds that act on a variable of the table.
func (m *model) boundsBeforeMixing() (count int) {
	for _, link := range warp.Links(m.warping) {
		if !link.Shape().Elementwise {
			break
		}
		count += len(warp.OnBounds(link))
	}
	return count
}

// forColumn names the variable in a column, where -1 is all of them.
func (m *model) forColumn(j int) string {
	if j < 0 {
		return ""
	}
	return " for " + m.Vars[j]
}

func (m *model) correlationNotices() []string {
	d := m.Summary.Latent
	if !m.warping.Shape().Elementwise || !d.Correlated() {
		return nil
	}
	names := m.latentNames()
	return []string{fmt.Sprintf("the latent columns are still correlated (%.2f between %s and %s); --warp ppmt makes them independent",
		d.Correlation, names[d.Pair[0]], names[d.Pair[1]])}
}
