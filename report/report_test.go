package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/validate"
)

// slope returns samples in a box of the given sides. Their value is 100 + x + 2y + 3z,
// with a little noise.
func slope(n int, sides ...float64) gp.Samples {
	rng := rand.New(rand.NewPCG(1, 0))
	s := gp.Samples{Coords: make([][]float64, len(sides)), Values: [][]float64{make([]float64, n)}}
	for i := range n {
		s.Values[0][i] = 100 + 0.5*rng.NormFloat64()
		for a, side := range sides {
			s.Coords[a] = append(s.Coords[a], side*rng.Float64())
			s.Values[0][i] += float64(a+1) * s.Coords[a][i]
		}
	}
	return s
}

func reportOn(t *testing.T, s gp.Samples, covariance string, tested bool) (*Page, string) {
	t.Helper()
	m := must(gp.Fit(t.Context(), s, gp.Options{Covariances: []gp.Covariance{must(gp.ParseCovariance(covariance))}}))
	var crossed validate.Report
	if tested {
		crossed = must(validate.CrossValidate(t.Context(), m, validate.CrossOptions{}))
	}
	names := Names{Coords: []string{"x", "y", "z"}[:len(s.Coords)]}
	for j := range s.Values {
		names.Vars, names.Latents = append(names.Vars, fmt.Sprint("v", j)), append(names.Latents, fmt.Sprint("z", j))
	}
	r := must(Spatial(t.Context(), m, names, crossed))
	var page strings.Builder
	if err := r.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	text := regexp.MustCompile(`base64,[^"]*`).ReplaceAllString(page.String(), "")
	if fault := regexp.MustCompile(`.{0,40}(NaN|Inf|ZgotmplZ|%!)`).FindString(text); fault != "" {
		t.Errorf("the page has %s", fault)
	}
	return r, page.String()
}

const smooth = "gaussian(sill=1e5, range=500, vertical=500) + noise(0.25)"

func TestSlicesShowTheFieldWhereTheirTitlesSay(t *testing.T) {
	for _, c := range []struct {
		sides  []float64
		slices int
	}{{[]float64{100}, 1}, {[]float64{100, 40}, 1}, {[]float64{0, 40}, 1}, {[]float64{100, 0, 10}, 1}, {[]float64{50, 100, 10}, 3}} {
		covariance := smooth
		if len(c.sides) < 3 {
			covariance = strings.Replace(smooth, ", vertical=500", "", 1)
		}
		r, _ := reportOn(t, slope(60, c.sides...), covariance, true)
		if got := len(r.Variables[0].Maps); got != c.slices {
			t.Fatalf("%v has %d slices", c.sides, got)
		}
		gradient := map[string]float64{"x": 1, "y": 2, "z": 3}
		for _, s := range r.Variables[0].Maps {
			var normal string
			var at float64
			if _, err := fmt.Sscanf(s.Title, " at %s = %g", &normal, &at); err != nil && c.slices > 1 {
				t.Fatal(err)
			}
			x, y, rows := s.Frame.X, s.Frame.Y, len(s.Mean)/s.Columns
			for i, mean := range s.Mean {
				want := 100 + gradient[normal]*at + gradient[x.Name]*(x.From+(x.To-x.From)*(float64(i%s.Columns)+0.5)/float64(s.Columns))
				if s.Aspect > 0 {
					want += gradient[y.Name] * (y.From + (y.To-y.From)*(float64(i/s.Columns)+0.5)/float64(rows))
				}
				if math.Abs(mean-want) > 2 {
					t.Fatalf("%v%s: cell %d has %g, want %g", c.sides, s.Title, i, mean, want)
				}
			}
		}
	}
}

func TestEachVariableIsBlankFarFromItsOwnSamples(t *testing.T) {
	s := slope(200, 100, 100)
	s.Values = append(s.Values, slices.Clone(s.Values[0]))
	for i, x := range s.Coords[0] {
		if x > 50 {
			s.Values[1][i] = math.NaN()
		}
	}
	r, _ := reportOn(t, s, "exponential", false)
	for j, want := range []float64{0.97, 0.55} {
		mean := r.Variables[j].Maps[0].Mean
		if got := float64(len(slices.DeleteFunc(slices.Clone(mean), math.IsNaN))) / float64(len(mean)); math.Abs(got-want) > 0.07 {
			t.Errorf("variable %d covers %.2f of the map, want %.2f", j, got, want)
		}
	}
}

// At 60° a degree of longitude is half a degree of latitude.
func TestLongitudesCrossTheDateLine(t *testing.T) {
	s := slope(60, 4, 2)
	for i := range s.Len() {
		s.Coords[0][i], s.Coords[1][i] = math.Remainder(178+s.Coords[0][i], 360), 59+s.Coords[1][i]
	}
	s.LonLat = true
	r, page := reportOn(t, s, "exponential", true)
	if f := r.Variables[0].Maps[0].Frame; f.X.To-f.X.From > 5 || math.Abs(f.Aspect-2) > 0.02 || !strings.Contains(page, "Distance, km") {
		t.Errorf("the frame is %+v", f)
	}
}

func TestAGrossErrorIsListed(t *testing.T) {
	s := slope(150, 10, 10)
	s.Values[0][41] = 987
	r, _ := reportOn(t, s, "exponential + outliers", true)
	if v := r.Variables[0]; len(v.Tables) != 1 || !slices.Equal(v.Survey.Views[0].Ringed, []int{41}) || v.Tables[0].Rows[0].Cells[0] != "42" ||
		v.Verdict.Grade() == validate.Pass {
		t.Errorf("got the tables %+v", v.Tables)
	}
}

func TestOddSamples(t *testing.T) {
	for name, s := range map[string]gp.Samples{
		"one":       {Coords: [][]float64{{5}, {7}}, Values: [][]float64{{3}}},
		"one place": {Coords: [][]float64{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}, Values: [][]float64{{1, 2, 4}}},
		"huge":      {Coords: [][]float64{{0, 1e9, 3e9}, {0, 1e-3, 0}}, Values: [][]float64{{1e30, -2e30, 0}}},
	} {
		if _, page := reportOn(t, s, "exponential(sill=1, range=10) + noise(0.1) + mean(0)", false); !strings.Contains(page, "<b>No.</b>") {
			t.Errorf("%s is trusted", name)
		}
	}
}

func TestTooFewNamesAreAnError(t *testing.T) {
	m := must(gp.Fit(t.Context(), slope(30, 10, 10), gp.Options{}))
	if _, err := Spatial(t.Context(), m, Names{Vars: []string{"v"}}, validate.Report{}); err == nil || !strings.Contains(err.Error(), "2 coordinates") {
		t.Errorf("got %v", err)
	}
}
