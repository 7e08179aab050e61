package draw

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/gp"
)

// histogram draws a distribution, under the Gaussian with its mean and variance.
func histogram(title string, d Distribution) *chart {
	s := d.Sketch
	x := steps(s.Bins.First, s.Bins.Edge(s.Bins.Count), 48)
	bell, percents := make([]float64, len(x)), make([]float64, len(s.Shares))
	for k := range x {
		bell[k] = 100 * s.Bins.Width * distuv.Normal{Mu: d.Mean, Sigma: d.Std}.Prob(x[k])
	}
	for k, share := range s.Shares {
		percents[k] = 100 * share
	}
	if d.Std < s.Bins.Width/2 || s.Censored != nil { // It would tower over the bars, or take limits as values.
		bell = nil
	}
	c := newChart(title, third, spanning(d.Name, x).padded(), spanning("% of samples", percents, bell).fromZero())
	bars := func(shares []float64) (p path) {
		for k, share := range shares {
			if share > 0 {
				left, top := c.at(s.Bins.Edge(k), 100*share)
				right, bottom := c.at(s.Bins.Edge(k+1), 0)
				top = min(top, bottom-1) // A lone outlier must show.
				p = p.rectangle(box{left + 0.3, top, right - left - 0.6, bottom - top})
			}
		}
		return p
	}
	c.add("bar", bars(s.Shares))
	if limits := bars(s.Censored); limits != nil {
		c.add("grey", limits)
		c.explain("grey", "censored, at its limit")
	}
	if bell != nil {
		c.line("ideal", x, bell)
	}
	return c
}

func quantilePlot(title string, d Distribution) *chart {
	s := d.Sketch
	if len(s.Quantiles) < 2 {
		return nil
	}
	scores := steps(s.FirstScore, s.FirstScore+float64(len(s.Quantiles)-1)*s.ScoreStep, len(s.Quantiles)-1)
	ends := []float64{scores[0], scores[len(scores)-1]}
	ideal := []float64{d.Mean + d.Std*ends[0], d.Mean + d.Std*ends[1]}
	if s.Censored != nil { // The moments take limits as values, so they give no line.
		ideal = nil
	}
	c := newChart(title, third, spanning("Gaussian quantile", ends).padded(), spanning(d.Name, s.Quantiles, ideal).padded())
	if ideal != nil {
		c.line("ideal", ends, ideal)
	} else {
		c.Caption = "Quantiles that censoring hides are left out."
	}
	c.dots("first", scores, s.Quantiles)
	return c
}

// shapeTable has a column for each distribution. Censoring hides their measures.
func shapeTable(header []string, all ...Distribution) *chart {
	rows := [][]string{{"Skewness"}, {"Excess kurtosis"}, {"Q-Q correlation"}}
	for _, d := range all {
		if d.isCensored() {
			return nil
		}
		for k, cell := range []string{toPlace(d.Skewness, 0.01), toPlace(d.Kurtosis, 0.01), fmt.Sprintf("%.4f", d.QQ)} {
			rows[k] = append(rows[k], cell)
		}
	}
	return aside(third, header, rows...)
}

func (d Distribution) isCensored() bool { return d.Sketch != nil && d.Sketch.Censored != nil }

func curvePlot(v Variable) *chart {
	c := newChart("The warping", third, spanning(v.Name, v.Curve.X).padded(), spanning(v.Latent.Name, v.Curve.Y).padded())
	c.line("line first", v.Curve.X, v.Curve.Y)
	return c
}

// variogramPlots draws the horizontal directions together, and the vertical apart.
func variogramPlots(l *Latent, unit string, width float64) (charts []*chart) {
	level := slices.DeleteFunc(slices.Clone(l.Variograms), func(v gp.Variogram) bool { return v.Direction == "vertical" })
	if len(level) > 0 {
		charts = append(charts, variogramPlot("Variogram of "+l.Name, "Distance"+unit, width, level, l.Variograms))
	}
	if upright := l.Variograms[len(level):]; len(upright) > 0 {
		charts = append(charts, variogramPlot("Vertical variogram of "+l.Name, "Vertical distance"+unit, width, upright, l.Variograms))
	}
	return charts
}

// covarianceTable spells out the structures, in so many dimensions.
func covarianceTable(c gp.Covariance, dim int, unit string, width float64) *chart {
	share := func(v float64) string { return percent(v / c.TotalSill()) }
	rows := [][]string{{"Total sill", Number(c.TotalSill(), 3)}, {"Noise (nugget)", share(c.Noise.Value())}}
	for _, s := range c.Structures {
		if s.Sill.Value() == 0 {
			continue
		}
		r, name := s.Ranges(), s.Kind.String()
		rows = append(rows, []string{strings.ToUpper(name[:1]) + name[1:] + " structure", share(s.Sill.Value())}, []string{"\u2003range" + unit, Number(r[0], 3)})
		if r[1] != r[0] {
			rows = append(rows, []string{"\u2003along azimuth", toPlace(s.Azimuth.Value(), 1) + "°"}, []string{"\u2003range across" + unit, Number(r[1], 3)})
		}
		if dim == 3 {
			rows = append(rows, []string{"\u2003vertical range" + unit, Number(r[2], 3)})
		}
	}
	return aside(width, nil, rows...)
}

// fewPairs is the count below which a lag is mostly chance.
const fewPairs = 30

func variogramPlot(title, axis string, width float64, shown, all []gp.Variogram) *chart {
	var reach, heights []float64
	for _, v := range all {
		heights = append(heights, v.Model...)
		for _, lag := range v.Lags {
			if lag.Pairs >= fewPairs {
				heights = append(heights, lag.Semivariance)
			}
		}
	}
	for _, v := range shown {
		reach = append(reach, 0, v.Reach)
	}
	c := newChart(title, width, spanning(axis, reach), spanning("Semivariance", heights).fromZero())
	for k, v := range shown {
		colour := []string{"first", "second"}[k%2]
		c.line("line "+colour, steps(0, v.Reach, len(v.Model)-1), v.Model)
		var firm, weak path
		for _, lag := range v.Lags {
			if lag.Pairs >= fewPairs {
				firm = c.dot(firm, lag.Distance, lag.Semivariance)
			} else {
				weak, c.Caption = c.dot(weak, lag.Distance, lag.Semivariance), fmt.Sprintf("Small dots have under %d pairs.", fewPairs)
			}
		}
		c.add("dot "+colour, firm)
		if c.add("dot small "+colour, weak); len(shown) > 1 {
			c.explain("line "+colour, fmt.Sprintf("azimuth %.0f°", v.Azimuth))
		}
	}
	c.Caption = "Dots are the samples, and lines the model. " + c.Caption
	return c
}

func (p painter) testPlots(v Variable) []*chart {
	t := v.Test
	both := spanning("", t.Scatter.X, t.Scatter.Y)
	if both = both.centredOn(v.Survey.Median, 0.08); both.bend == 0 {
		both = both.padded()
	}
	x, y := both, both
	x.name, y.name = "Predicted "+v.Name, "Measured "+v.Name
	scatter := newChart("Measured against predicted", third, x, y)
	p.scatter(scatter, t.Scatter)
	scatter.diagonal()
	if both.bend != 0 {
		scatter.Caption = "Both axes are stretched where most values lie."
	}
	charts := []*chart{scatter, calibrationPlot(t.Calibration), t.table()}
	for _, s := range t.Swaths {
		charts = append(charts, swathPlot(v.Name, s, []float64{whole, half, third}[min(len(t.Swaths), 3)-1]))
	}
	return charts
}

func (t *Test) table() *chart {
	m, plain := t.Model, t.NoWarping
	return aside(third, []string{"", "This model", "With no warping"},
		[]string{"RMSE", Number(m.RMSE, 4), Number(plain.RMSE, 4)},
		[]string{"MAE", Number(m.MAE, 4), Number(plain.MAE, 4)},
		[]string{"Bias", Number(m.Bias, 3), Number(plain.Bias, 3)},
		[]string{"CRPS", Number(m.CRPS, 4), Number(plain.CRPS, 4)},
		[]string{"In 50%", percent(m.Cover50), percent(plain.Cover50)},
		[]string{"In 90%", percent(m.Cover90), percent(plain.Cover90)})
}

func calibrationPlot(l Line) *chart {
	c := newChart("Calibration", third, scale{name: "Interval, %", hi: 100}, scale{name: "Values inside it, %", hi: 100})
	c.diagonal()
	c.x.hi, c.y.hi = 1, 1
	c.line("line first", l.X, l.Y)
	c.dots("first", l.X, l.Y)
	c.Caption = "Under the line, intervals are too narrow."
	return c
}

func swathPlot(name string, s Swath, width float64) *chart {
	var at, measured, predicted []float64
	for _, b := range s.Bands {
		at, measured, predicted = append(at, b.At), append(measured, b.Measured), append(predicted, b.Predicted)
	}
	c := newChart("Swath along "+s.Axis, width, spanning(s.Axis, at).padded(), spanning("Mean "+name, measured, predicted).padded())
	c.line("line first", at, measured)
	c.dots("first", at, measured)
	c.line("line second", at, predicted)
	c.explain("line first", "measured")
	c.explain("line second", "predicted")
	return c
}

func (p painter) pairPlot(pair Pair) (c *chart) {
	title := pair.Names[1] + " against " + pair.Names[0]
	if pair.Points != nil {
		c = newChart(title, third, spanning(pair.Names[0], pair.Points.X).padded(), spanning(pair.Names[1], pair.Points.Y).padded())
		p.scatter(c, *pair.Points)
	} else {
		x, y := pair.Bins[0], pair.Bins[1]
		c = newChart(title, third, Span{pair.Names[0], x.First, x.Edge(x.Count)}.scale(), Span{pair.Names[1], y.First, y.Edge(y.Count)}.scale())
		most, width, height := slices.Max(pair.Shares), c.area.Width/float64(x.Count), c.area.Height/float64(y.Count)
		var byShade [shades + 1]path
		for k, share := range pair.Shares {
			if share > 0 {
				left, top := c.at(x.Edge(k%x.Count), y.Edge(k/x.Count+1))
				shade := shadeAt(math.Pow(share/most, 0.7))
				byShade[shade] = byShade[shade].rectangle(box{left, top, width, height})
			}
		}
		for shade, cells := range byShade {
			if cells != nil {
				c.Marks = append(c.Marks, mark{"solid", blues.text(uint8(shade)), cells})
			}
		}
		c.explain("bar", "darker where there are more")
	}
	c.Caption = "Correlation " + Correlation(pair.Correlation) + "."
	return c
}
