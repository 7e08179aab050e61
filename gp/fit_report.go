package gp

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/warp"
)

// A Report says how a fit went.
type Report struct {
	// LogLikelihood is that of all values in the data's units, without the
	// warping's priors. It can only be compared between models with the same
	// rows and the same number of latent columns.
	LogLikelihood float64 `json:"log_likelihood"`
	// Columns has an entry for each latent column.
	Columns []ColumnReport `json:"columns"`
	// Notices are for the user to read.
	Notices []Notice `json:"notices,omitempty"`
}

// A ColumnReport is about one latent column.
type ColumnReport struct {
	// Samples counts the rows in the likelihood.
	Samples int `json:"samples"`
	// Gain is the log-likelihood over that of independent values.
	Gain float64 `json:"gain"`
	// Flat means that chance could explain the gain, so that the structures
	// were given a sill of 0.
	Flat      bool `json:"flat,omitempty"`
	Passes    int  `json:"passes"`
	Converged bool `json:"converged"`
}

// A Notice is something about a fit that the user may not expect.
type Notice struct {
	// Variable counts from 0, and is -1 for the variables of a mixing chain.
	Variable int    `json:"variable"`
	Text     string `json:"text"`
}

// Converged reports whether every column's fit did.
func (r Report) Converged() bool {
	return !slices.ContainsFunc(r.Columns, func(c ColumnReport) bool { return !c.Converged })
}

func (r *Report) add(more Report) {
	r.LogLikelihood += more.LogLikelihood
	r.Columns, r.Notices = append(r.Columns, more.Columns...), append(r.Notices, more.Notices...)
}

func (r Report) clone() Report {
	r.Columns, r.Notices = slices.Clone(r.Columns), slices.Clone(r.Notices)
	return r
}

// conclude settles a field's covariance after the last pass.
func (f *field) conclude() (r ColumnReport, logLikelihood float64) {
	f.adopt(f.score.profile(&f.cov))
	plain := *f
	_ = plain.regressPlainly() // The fit began with the same.
	noise, independent := plain.pureNoise()
	logLikelihood = f.score.logLikelihood()
	r = ColumnReport{Samples: len(f.z), Passes: f.passes, Converged: f.converged}
	if noise.Noise.value == 0 {
		return r, logLikelihood
	}
	n := float64(len(f.z))
	r.Gain = logLikelihood - independent.logLikelihood()
	allFitted := !slices.ContainsFunc(f.cov.Structures, func(s Structure) bool { return !s.Sill.IsFitted() })
	if r.Flat = allFitted && f.cov.Noise.IsFitted() && r.Gain < f.cov.gainByChance(n); r.Flat {
		f.cov, f.score, logLikelihood, r.Converged = noise, independent, independent.logLikelihood(), true
		f.estimate = plain.estimate
	}
	for k := range f.cov.Structures {
		f.cov.Structures[k].tidy(f.sites.dim)
	}
	return r, logLikelihood
}

// gainByChance returns the log-likelihood that the structures could gain on n
// independent values. It is Akaike's 1 for each parameter, and 1 more since the
// range is searched for. A needle of correlation finds about n directions to try,
// each of which pairs other samples, so an angle counts for log n more.
func (c *Covariance) gainByChance(n float64) float64 {
	gain := 1.0
	for _, at := range c.fittedSlots() {
		if at.term < structureTerms {
			gain++
		}
		if at.term.isAngle() {
			gain += math.Log(n)
		}
	}
	return gain
}

// pureNoise returns the best covariance whose structures have no sill, and its score.
func (f *field) pureNoise() (Covariance, score) {
	c := f.cov.clone()
	mean, variance := stat.PopMeanVariance(f.residuals(), nil)
	if c.Mean.IsFitted() {
		c.Mean.value = mean
	}
	c.Noise.value = variance + (mean-c.Mean.value)*(mean-c.Mean.value)
	for k := range c.Structures {
		c.Structures[k].Sill.value = 0
	}
	if f.extra != nil {
		return f.unevenNoise(c)
	}
	n := float64(len(f.z))
	return c, score{count: n, logDet: -n / 2 * math.Log(c.Noise.value), ww: n, oo: n / c.Noise.value}
}

// unevenNoise is pureNoise for readings with extra noise, by Fisher scoring.
func (f *field) unevenNoise(c Covariance) (_ Covariance, s score) {
	residuals := f.residuals()
	c.Noise.value = f.variance
	for range 20 {
		s = score{count: float64(len(f.z)), uneven: true}
		var slope, information float64
		for i, z := range residuals {
			r, precision := z-c.Mean.value, 1/(c.Noise.value+f.extra[i])
			s.logDet, s.ww, s.wo, s.oo = s.logDet+math.Log(precision)/2, s.ww+r*r*precision, s.wo+r*precision, s.oo+precision
			slope, information = slope+precision*(r*r*precision-1), information+precision*precision
		}
		if c.Noise.value = max(c.Noise.value/2, c.Noise.value+slope/information); c.Mean.IsFitted() {
			c.Mean.value += s.wo / s.oo
		}
	}
	return c, s
}

// conclude adds the fit to a report on so many rows, and returns its latent
// columns.
func (j *joint) conclude(r *Report, rows int) (columns []Latent) {
	notice := func(text string) { r.Notices = append(r.Notices, Notice{j.variable(), text}) }
	for _, text := range j.notices(rows) {
		notice(text)
	}
	r.LogLikelihood += j.logDet + j.correction
	for k, f := range j.fields {
		column, logLikelihood := f.conclude()
		column.Converged = column.Converged && j.settled
		r.Columns, r.LogLikelihood = append(r.Columns, column), r.LogLikelihood+logLikelihood
		for _, text := range f.notices(column) {
			if len(j.variables) > 1 {
				text = fmt.Sprintf("latent column %d: %s", k+1, text)
			}
			notice(text)
		}
		trend := f.trend()
		latent := Latent{Covariance: f.cov, Trend: trend}
		if f.cov.Mean.IsFitted() {
			latent.MeanVariance = 1 / f.score.oo
		}
		columns = append(columns, latent)
	}
	return columns
}

func (j *joint) notices(rows int) (texts []string) {
	if j.repeats > 0 {
		texts = append(texts, fmt.Sprintf("the fit skips %d of the %d rows, which repeat an earlier sample; predictions use them", j.repeats, rows))
	}
	if text := j.layout.blindSpot(len(j.Coords)); text != "" && j.fields[0].cov.Structures[0].Range.IsFitted() {
		texts = append(texts, text)
	}
	for k := range j.Values {
		if least, share := j.Spike(k); share > 0 && !j.warping.Shape().Affine {
			text := fmt.Sprintf("%.0f%% of the values are tied at %g, which can make a warping's means far too low; make them an interval, with spike in the covariance or as <%[2]g", 100*share, least)
			if len(j.variables) > 1 {
				text = fmt.Sprintf("variable %d: %s", k+1, text)
			}
			texts = append(texts, text)
		}
	}
	if j.tape != nil {
		for _, p := range warp.OnBounds(j.warping) {
			texts = append(texts, fmt.Sprintf("the %s of %s ended on its bound", p.Name, p.Kind))
		}
	}
	return texts
}

const noStructure = "no spatial structure was found"

func (f *field) notices(r ColumnReport) (texts []string) {
	if r.Flat && f.basis != nil {
		return []string{noStructure + " beyond the covariates, so its map follows them alone"}
	}
	if r.Flat {
		return []string{noStructure + ", so its map is flat"}
	}
	if !r.Converged {
		texts = append(texts, "the fit stopped before it had converged; a simpler covariance or warping may do as well")
	}
	if r.Gain < -10 {
		texts = append(texts, "the stated covariance suits the samples worse than pure noise would; its sills, noise and mean are taken on the latent scale")
	}
	_, longest := f.bounds(rangeTerm)
	if slices.ContainsFunc(f.cov.fittedSlots(), func(at slot) bool {
		return at.term.isRange() && f.cov.param(at).value > 0.99*longest
	}) {
		texts = append(texts, "a range ended on its bound, ten times the extent of the samples; it acts as a trend")
	}
	return texts
}
