package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
)

// A survey describes synthetic samples of skewed, correlated variables, V1, V2 and so on.
type survey struct {
	holes      bool // drill holes in 3D, or else points in plan
	variables  int
	covariates bool // a rock type and a height, which shift the variables
	flaw       flaw
}

// A flaw writes a value as the laboratory reports it, given a uniform random number.
type flaw int

const (
	sound  flaw = iota
	ties        // about 20 distinct values
	limits      // a quarter are below a detection limit
	zeros       // a quarter are 0
	gross       // 2% are a hundred times too large
	gaps        // a fifth are missing
)

func (f flaw) text(v, chance float64) string {
	const lowerQuartile = 0.55
	switch {
	case f == ties:
		v = math.Ceil(2*v) / 2
	case f == limits && v < lowerQuartile:
		return fmt.Sprint("<", lowerQuartile)
	case f == zeros:
		v = max(v-lowerQuartile, 0)
	case f == gross && chance < 0.02:
		v *= 100
	case f == gaps && chance < 0.2:
		return ""
	}
	return fmt.Sprintf("%.4g", v)
}

// A wave is one term of a random field, drawn by the spectral method.
type wave struct {
	frequency [3]float64
	phase     float64
}

// A field has unit variance and an exponential correlation.
type field []wave

func newField(seed uint64, practicalRange float64) field {
	rng, f := rand.New(rand.NewPCG(seed, 0)), make(field, 200)
	for i := range f {
		spread := 3 / math.Abs(rng.NormFloat64()) / practicalRange
		f[i].phase = 2 * math.Pi * rng.Float64()
		for axis := range f[i].frequency {
			f[i].frequency[axis] = spread * rng.NormFloat64()
		}
	}
	return f
}

func (f field) at(x, y, z float64) (sum float64) {
	for _, w := range f {
		sum += math.Cos(w.frequency[0]*x + w.frequency[1]*y + w.frequency[2]*z + w.phase)
	}
	return sum * math.Sqrt(2/float64(len(f)))
}

func (s survey) coords() string {
	if s.holes {
		return "X,Y,Z"
	}
	return "X,Y"
}

func (s survey) names() string {
	names := make([]string, s.variables)
	for j := range names {
		names[j] = fmt.Sprint("V", j+1)
	}
	return strings.Join(names, ",")
}

// side is the width of the area of n samples, which grows with them.
func (s survey) side(n int) float64 {
	if s.holes {
		return 60 * math.Sqrt(float64(n)/holeLength)
	}
	return 30 * math.Sqrt(float64(n))
}

const holeLength = 20 // samples

// places returns n places, of which half lie in clusters.
func (s survey) places(rng *rand.Rand, n int) (places [][3]float64) {
	var centre [2]float64
	for site := 0; len(places) < n; site++ {
		x, y := s.side(n)*rng.Float64(), s.side(n)*rng.Float64()
		if site%20 == 0 {
			centre = [2]float64{x, y}
		} else if site%2 == 1 {
			x, y = centre[0]+15*rng.NormFloat64(), centre[1]+15*rng.NormFloat64()
		}
		if !s.holes {
			places = append(places, [3]float64{x, y})
			continue
		}
		east, north := 0.5*rng.NormFloat64(), 0.5*rng.NormFloat64()
		for i := 0.0; i < holeLength; i++ {
			places = append(places, [3]float64{x + east*i, y + north*i, -2 * i})
		}
	}
	return places[:n]
}

// write writes n samples to one file, and five times as many targets, evenly
// scattered, to another. Of three variables, the targets have the last two.
func (s survey) write(samples, targets string, n int) error {
	rng, scattered := rand.New(rand.NewPCG(uint64(n), 1)), make([][3]float64, 5*n)
	if err := os.WriteFile(samples, s.table(rng, s.places(rng, n), 0), 0o600); err != nil {
		return err
	}
	for i := range scattered {
		scattered[i] = [3]float64{s.side(n) * rng.Float64(), s.side(n) * rng.Float64()}
		if s.holes {
			scattered[i][2] = -2 * holeLength * rng.Float64()
		}
	}
	first := s.variables
	if s.variables == 3 && s.flaw == sound {
		first = 1
	}
	return os.WriteFile(targets, s.table(rng, scattered, first), 0o600)
}

// table returns CSV text with the variables from first on. Each is the exponential
// of a field that all share, one of five others, and noise.
func (s survey) table(rng *rand.Rand, places [][3]float64, first int) []byte {
	header := strings.Split(s.coords(), ",")
	if s.covariates {
		header = append(header, "rock", "height")
	}
	text := []byte(strings.Join(append(header, strings.Split(s.names(), ",")[first:]...), ",") + "\n")
	var fields []field
	for k := 0; first < s.variables && k <= min(s.variables, 5); k++ {
		fields = append(fields, newField(uint64(k), 300/float64(1+k%2)))
	}
	here := make([]float64, len(fields))
	for _, p := range places {
		text = fmt.Appendf(text, "%.3f,%.3f", p[0], p[1])
		if s.holes {
			text = fmt.Appendf(text, ",%.3f", p[2])
		}
		shift := 0.0
		if s.covariates {
			rock, height := rng.IntN(3), math.Sin(p[0]/200)+rng.Float64()
			text, shift = fmt.Appendf(text, ",%c,%.3f", 'a'+rock, height), 0.3*float64(rock)+0.4*height
		}
		for k, f := range fields {
			here[k] = f.at(p[0], p[1], 3*p[2])
		}
		for j := first; j < s.variables; j++ {
			v := math.Exp(shift + 0.6*here[0] + 0.5*here[1+j%5] + 0.3*rng.NormFloat64())
			text = append(append(text, ','), s.flaw.text(v, rng.Float64())...)
		}
		text = append(text, '\n')
	}
	return text
}
