package normal

import (
	"math"
	"testing"
)

var inf = math.Inf(1)

// The expected values are mpmath's, at 120 digits.
func TestTruncatedMatchesHighPrecision(t *testing.T) {
	for _, c := range [][5]float64{
		{0, inf, -0.6931471805599453, 0.7978845608028654, 0.3633802276324187},
		{-3, inf, -0.0013508099647481938, 0.004437839042125664, 0.9866667884582592},
		{-12, inf, -1.776482112077679e-33, 2.1463837356630605e-32, 1.0},
		{4.9, inf, -14.551182689355313, 5.089828600129883, 0.03380496193630075},
		{5, inf, -15.064998393988725, 5.186503967125842, 0.032696434617112226},
		{40, inf, -804.6084420137538, 40.02496884720726, 0.0006226683785913888},
		{10000.0, inf, -50000010.12927891, 10000.000099999997, 9.99999940000005e-09},
		{-inf, -7.5, -31.075890902890002, -7.6289663911037655, 0.01611973668742611},
		{-1, 2, -0.2001662943244626, 0.22963717909132897, 0.5197625392115339},
		{-0.3, 0.6, -1.0681074163089195, 0.14014854856298245, 0.0656384363149205},
		{-6, 6.5, -1.0267476514033947e-09, 5.808927194311303e-09, 0.999999961809491},
		{1, 1.7, -2.170769498747048, 1.2965371013613918, 0.03848881211703332},
		{3, 3.0000001, -21.537034335799568, 3.0000000499999975, 8.333333306056978e-16},
		{4.5, 5.5, -12.598024402955911, 4.6988844068726445, 0.033589551515176674},
		{50, 50.01, -1255.7637282945766, 50.004585019396366, 8.230143869585982e-06},
		{50, 50.05, -1254.9168107778826, 50.01552547470628, 0.0001563963821802101},
		{-300, -299, -44707.11939329184, -299.0033444067898, 1.1184806578358838e-05},
	} {
		logMass, mean, variance := Truncated(c[0], c[1])
		for k, got := range []float64{logMass, mean, variance} {
			if want := c[2+k]; !(math.Abs(got-want) <= 1e-10*math.Abs(want)+1e-15*float64(k%2)) {
				t.Errorf("result %d on (%v, %v) is %v, want %v", k, c[0], c[1], got, want)
			}
		}
		if got := LogCDF(-c[0]); c[1] == inf && got != logMass {
			t.Errorf("LogCDF(%v) = %v, want %v", -c[0], got, logMass)
		}
	}
}

func TestTruncatedAtTheExtremes(t *testing.T) {
	for _, c := range [][5]float64{{-inf, inf, 0, 0, 1}, {2, 2, -inf, 2, 0}, {-inf, -inf, -inf, -inf, 0}, {1e200, inf, -inf, 1e200, 0}, {-1e200, inf, 0, 0, 1}} {
		if logMass, mean, variance := Truncated(c[0], c[1]); [3]float64{logMass, mean, variance} != [3]float64(c[2:]) {
			t.Errorf("(%v, %v) gives %v, %v, %v, want %v", c[0], c[1], logMass, mean, variance, c[2:])
		}
	}
	if LogCDF(inf) != 0 || LogCDF(-inf) != -inf || !math.IsNaN(LogMass(1, 0)) || !math.IsNaN(LogCDF(math.NaN())) {
		t.Error("wrong result at an infinite, reversed or NaN end")
	}
}

func TestTruncatedQuantileSplitsTheMass(t *testing.T) {
	for _, c := range [][3]float64{{-inf, inf, 1e-12}, {-inf, -1, 1e-12}, {20, inf, 1e-9}, {-1, 3, 1e-12}, {60, 60.02, 1e-3}, {-inf, -100, 1e-3}} {
		for _, p := range []float64{0.01, 0.5, 0.9} {
			q, logMass := TruncatedDraw(c[0], c[1], p)
			if got := math.Exp(LogMass(c[0], q) - logMass); !(math.Abs(got-p) < c[2]) {
				t.Errorf("the %v quantile of (%v, %v) is %v, which has %v below it", p, c[0], c[1], q, got)
			}
		}
	}
}
