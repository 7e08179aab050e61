package warp

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/anamorph/anamorph/internal/vec"
)

// settings reads and checks the spec of a mixing link, or of one column of an
// elementwise link. After a fault its methods return harmless values, and err
// holds the first one.
type settings struct {
	spec Spec
	used Values // every learnable value that was read, defaults included
	err  error
}

func newSettings(spec Spec) *settings {
	s := &settings{spec: spec, used: Values{}}
	s.require(len(spec.Learned) <= 1, "has %d sets of learned values", len(spec.Learned))
	return s
}

// require records a fault unless ok.
func (s *settings) require(ok bool, format string, args ...any) {
	if !ok && s.err == nil {
		s.err = fmt.Errorf("%s: %s", s.spec.Kind, fmt.Sprintf(format, args...))
	}
}

func (s *settings) initialized() bool { return len(s.spec.Learned) > 0 }

func (s *settings) stated(name string) bool {
	_, ok := s.spec.Options[name]
	return ok
}

// number returns an option, which may be infinite.
func (s *settings) number(name string, otherwise float64) float64 {
	text, ok := s.spec.Options[name]
	if !ok {
		return otherwise
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(v) {
		s.require(false, "%s must be a number, not %q", name, text)
		return otherwise
	}
	return v
}

// integer returns an option that lies in [lo, hi].
func (s *settings) integer(name string, otherwise, lo, hi int) int {
	v := s.number(name, float64(otherwise))
	if s.stated(name) && (v != math.Trunc(v) || v < float64(lo) || v > float64(hi)) {
		s.require(false, "%s must be a whole number from %d to %d, not %g", name, lo, hi, v)
		return otherwise
	}
	return int(v)
}

// choice returns an option that is one of the choices, the first by default.
func (s *settings) choice(name string, choices ...string) string {
	text, ok := s.spec.Options[name]
	if !ok {
		return choices[0]
	}
	if text = strings.ToLower(text); slices.Contains(choices, text) {
		return text
	}
	s.require(false, "%s must be one of %s, not %q", name, strings.Join(choices, ", "), text)
	return choices[0]
}

func (s *settings) flag(name string) bool { return s.choice(name, "false", "true") == "true" }

// fixed reports whether the option "fixed" freezes the first of a link's
// parameters. It is true, false, or the name of one of them.
func (s *settings) fixed(params ...string) bool {
	choice := s.choice("fixed", append([]string{"false", "true"}, params...)...)
	return choice == "true" || choice == params[0]
}

// value returns a learnable number: as learned, else as stated, else the default.
func (s *settings) value(name string, otherwise float64) float64 {
	v := s.number(name, otherwise)
	s.require(!math.IsInf(v, 0), "%s must be finite", name)
	return s.values(name, []float64{v})[0]
}

// values returns learnable numbers: as learned, else the default, whose length they have.
func (s *settings) values(name string, otherwise []float64) []float64 {
	if learned := s.learned(name); learned != nil {
		if len(learned) == len(otherwise) {
			return learned
		}
		s.require(false, "%s has %d values, not %d", name, len(learned), len(otherwise))
	}
	s.used[name] = otherwise
	return otherwise
}

// learned returns learned numbers, however many, or nil before Initialize.
func (s *settings) learned(name string) []float64 {
	if !s.initialized() {
		return nil
	}
	values := s.spec.Learned[0][name]
	if len(values) == 0 || firstNonFinite(values) >= 0 {
		s.require(false, "the learned %s is missing or not finite", name)
		return nil
	}
	s.used[name] = values
	return values
}

// firstNonFinite returns the index of the first NaN or infinity, or -1.
func firstNonFinite(x []float64) int { return vec.Outside(x, -math.MaxFloat64, math.MaxFloat64) }
