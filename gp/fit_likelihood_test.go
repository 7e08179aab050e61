package gp

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// everyForm has each kind, dimension and sort of parameter.
var everyForm = []struct {
	dim  int
	text string
}{
	{1, "matern52(sill=~2, range=~30) + noise(~0.1) + mean(1)"},
	{2, "exponential(sill=~2, range=~30) + noise(~0.3) + mean(1)"},
	{2, "spherical(sill=~2, range=~70, minor=~30, azimuth=~25) + noise(~0.2) + mean(-1)"},
	{2, "gaussian(sill=~1, range=~20) + matern32(sill=~2, range=~80, minor=40, azimuth=~110) + noise(~0.1) + mean(0)"},
	{3, "exponential(sill=~2, range=~90, vertical=~20) + noise(~0.1) + mean(0)"},
	{3, "matern32(sill=~2, range=~90, minor=~50, vertical=~30, azimuth=~40, dip=~-20, rake=~35) + spherical(sill=~1, range=~60) + noise(~0.1) + mean(0)"},
}

func denseLogLikelihood(c Covariance, coords [][]float64, z []float64) float64 {
	var factor mat.Cholesky
	factor.Factorize(denseCovariance(c, coords))
	mean := mat.NewVecDense(len(z), slices.Repeat([]float64{c.Mean.value}, len(z)))
	distance := stat.Mahalanobis(mat.NewVecDense(len(z), z), mean, &factor)
	return -(distance*distance + factor.LogDet() + float64(len(z))*math.Log(2*math.Pi)) / 2
}

func testField(t *testing.T, c Covariance, coords [][]float64, z []float64, neighbors int) *field {
	f := &field{sites: newSites(coords), neighbors: neighbors, progress: func() {}, cov: c, keepFactor: true}
	f.setValues(z)
	must(f.findNeighbourhoods(t.Context(), &c, len(z)))
	return f
}

func moved(c Covariance, slots []slot, steps []float64) Covariance {
	c = c.clone()
	for i, at := range slots {
		at.move(&c, steps[i])
	}
	return c
}

// denseInformation returns ½·tr(K⁻¹Kᵢ·K⁻¹Kⱼ), by finite differences.
func denseInformation(c Covariance, slots []slot, coords [][]float64) (information []float64) {
	const h = 1e-5
	changes := make([]mat.Dense, len(slots))
	for i := range slots {
		var d mat.Dense
		d.Sub(denseCovariance(moved(c, slots[i:i+1], []float64{h}), coords), denseCovariance(moved(c, slots[i:i+1], []float64{-h}), coords))
		if err := changes[i].Solve(denseCovariance(c, coords), &d); err != nil {
			panic(err)
		}
	}
	for i := range slots {
		for j := range slots {
			var product mat.Dense
			product.Mul(&changes[i], &changes[j])
			information = append(information, mat.Trace(&product)/(8*h*h))
		}
	}
	return information
}

func TestWithAllEarlierSamplesThePassIsDense(t *testing.T) {
	for _, path := range vec.Paths() {
		restore := vec.Use(path)
		for _, form := range everyForm {
			t.Run(path.String()+"/"+form.text, func(t *testing.T) {
				c, coords := covariance(form.text), scatter(random(1), 45, form.dim)
				z, slots := simulate(random(2), c, coords), c.fittedSlots()
				s := must(testField(t, c, coords, z, len(z)).evaluate(t.Context(), c, slots))
				within(t, "log-likelihood", s.logLikelihood(), denseLogLikelihood(c, coords, z), 1e-6)
				allWithin(t, "gradient", s.gradient, fd.Gradient(nil, func(steps []float64) float64 {
					return denseLogLikelihood(moved(c, slots, steps), coords, z)
				}, make([]float64, len(slots)), &fd.Settings{Formula: fd.Central}), 1e-5)
				allWithin(t, "information", s.information, denseInformation(c, slots, coords), 1e-5)
			})
		}
		restore()
	}
}

func TestFewNeighboursComeCloseToDense(t *testing.T) {
	c, coords := covariance(everyForm[1].text), scatter(random(1), 400, 2)
	z := simulate(random(2), c, coords)
	s := must(testField(t, c, coords, z, defaultFitNeighbors).evaluate(t.Context(), c, nil))
	within(t, "log-likelihood", s.logLikelihood(), denseLogLikelihood(c, coords, z), 0.3)
}

func TestReportedLikelihoodIsInTheDataUnits(t *testing.T) {
	s, o := lognormal(1, 60, 2, 2), options("boxcox", "")
	o.Neighbors = s.Len()
	m := fit(t, s, o)
	z, logDet, err := warp.Forward(m.Warping(), s.Values)
	if err != nil {
		t.Fatal(err)
	}
	want := floats.Sum(logDet)
	for k, c := range m.Covariances() {
		want += denseLogLikelihood(c, s.Coords, z[k])
	}
	within(t, "log-likelihood", m.Report().LogLikelihood, want, 1e-6)
}

func TestWarpingGradient(t *testing.T) {
	for _, chain := range []string{"boxcox | zscore | spline | zscore", "log | zscore | sinharcsinh"} {
		for _, cov := range []string{"exponential(sill=~1, range=~30) + noise(~0.1) + mean(~0.2)", "spherical(sill=1, range=30) + noise(~0.1) + mean(0.2)"} {
			s := lognormal(1, 75, 2, 2)
			j := &joint{group: s.group([]int{0, 1}), warping: options(chain, "").Warping}
			for _, z := range must(j.startWarping(t.Context(), false)) {
				j.fields = append(j.fields, testField(t, covariance(cov), s.Coords, z, 10))
			}
			l, u, got := must(j.newLoss(t.Context())), slices.Clone(j.u), make([]float64, len(j.u))
			for i := range u {
				u[i] = min(max(u[i]+0.05*math.Sin(float64(i+1)), j.tape.Lower[i]+0.01), j.tape.Upper[i]-0.01)
			}
			must(l.eval(t.Context(), u, got))
			value := func(u []float64) float64 { return must(l.eval(t.Context(), u, nil)) }
			allWithin(t, chain, got, fd.Gradient(nil, value, u, &fd.Settings{Formula: fd.Central}), 1e-6)
		}
	}
}

func TestBoxStepMeetsTheOptimalityConditions(t *testing.T) {
	const n = 6
	rng := random(1)
	for range 200 {
		draws := scatter(rng, n*n, 1)[0]
		floats.AddConst(-40, draws)
		var h mat.Dense
		h.Mul(mat.NewDense(n, n, draws).T(), mat.NewDense(n, n, draws))
		g := mapped(draws[:n], func(float64) float64 { return 3000 * rng.NormFloat64() })
		lo, hi := []float64{-1, -1, 0, -0.1, -3, -1}, []float64{1, 0, 1, 2, 3, 0.2}
		x, _ := boxStep(g, h.RawMatrix().Data, lo, hi)
		for i := range x {
			slope := g[i] - floats.Dot(h.RawRowView(i), x)
			within(t, "projected step", min(max(x[i]+slope/h.At(i, i), lo[i]), hi[i]), x[i], 1e-6)
		}
	}
}
