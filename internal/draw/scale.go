package draw

import (
	"math"
	"unicode/utf8"

	"github.com/anamorph/anamorph/internal/round"
	"github.com/anamorph/anamorph/internal/vec"
)

// A scale takes values from lo to hi to shares from 0 to 1. With u the linear
// share, a bent scale gives log(1 + bend·u)/log(1 + bend).
type scale struct {
	name         string
	lo, hi, bend float64
}

// spanning returns the linear scale that just holds the values, gaps apart.
func spanning(name string, columns ...[]float64) scale {
	s := scale{name: name, lo: math.Inf(1), hi: math.Inf(-1)}
	for _, column := range columns {
		lo, hi := vec.MinMax(column)
		s.lo, s.hi = max(min(s.lo, lo), -1e300), min(max(s.hi, hi), 1e300)
	}
	switch size := math.Abs(s.lo); {
	case s.lo > s.hi:
		s.lo, s.hi = 0, 1
	case s.hi == 0 && s.lo == 0:
		s.hi = 1
	case s.hi-s.lo <= 1e-12*size:
		s.lo, s.hi = s.lo-size/10, s.hi+size/10
	}
	return s
}

func (s Span) scale() scale { return spanning(s.Name, []float64{s.From, s.To}) }

// padded leaves room for the marks at both ends.
func (s scale) padded() scale {
	room := (s.hi - s.lo) / 25
	s.lo, s.hi = s.lo-room, s.hi+room
	return s
}

// fromZero is for what cannot be negative, and leaves room at the top.
func (s scale) fromZero() scale {
	s.lo, s.hi = 0, 1.08*s.hi
	return s
}

// centredOn bends the scale so that a value lies in its middle, if it would
// otherwise be within a given share of an end.
func (s scale) centredOn(middle, margin float64) scale {
	if u := min(max(s.share(middle), 0.02), 0.98); min(u, 1-u) < margin {
		s.bend = (1 - 2*u) / (u * u)
	}
	return s
}

func (s scale) share(v float64) float64 {
	u := min(max((v-s.lo)/(s.hi-s.lo), 0), 1)
	if s.bend == 0 {
		return u
	}
	return math.Log1p(s.bend*u) / math.Log1p(s.bend)
}

// bentValue is the inverse of share, on a bent scale.
func (s scale) bentValue(share float64) float64 {
	return s.lo + (s.hi-s.lo)*math.Expm1(share*math.Log1p(s.bend))/s.bend
}

type tick struct {
	share float64
	label string
}

// ticks returns round values, about a share of the scale apart.
func (s scale) ticks(apart float64) (ticks []tick) {
	if s.bend != 0 {
		return s.bentTicks(apart)
	}
	step := round.Step((s.hi - s.lo) * min(apart, 0.4))
	first := math.Ceil(s.lo/step - 1e-9)
	for k := range 20 {
		if v := (first + float64(k)) * step; v <= s.hi+1e-9*step {
			ticks = append(ticks, tick{s.share(v), toPlace(v, step)})
		}
	}
	return ticks
}

// bentTicks takes the roundest value from each of some stretches of the scale.
func (s scale) bentTicks(apart float64) (ticks []tick) {
	for at := 0.0; at < 1; {
		lo, hi := s.bentValue(at), s.bentValue(min(at+apart*0.6, 1))
		step := round.Step(10 * (hi - lo))
		for math.Ceil(lo/step)*step > hi {
			step = round.Step(step / 2.2)
		}
		v := math.Ceil(lo/step) * step
		if at += apart; at < 1+apart*0.8 { // The last stretch may be too short to hold a round value.
			ticks, at = append(ticks, tick{s.share(v), toPlace(v, step)}), s.share(v)+apart*0.8
		}
	}
	return ticks
}

// ticksAcross returns ticks whose labels fit side by side in a width.
func (s scale) ticksAcross(width float64) []tick {
	ticks := s.ticks(55 / width)
	if s.bend != 0 {
		return s.ticks(max(45, (labelWidth(ticks)+8)/0.8) / width)
	}
	for apart := 70 / width; apart < 0.5; apart *= 1.3 {
		if len(ticks) < 3 || (ticks[1].share-ticks[0].share)*width > labelWidth(ticks)+14 {
			break
		}
		ticks = s.ticks(apart)
	}
	return ticks
}

func labelWidth(ticks []tick) (widest float64) {
	for _, t := range ticks {
		widest = max(widest, letterWidth*float64(utf8.RuneCountInString(t.label)))
	}
	return widest
}
