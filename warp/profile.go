package warp

import (
	"context"
	"maps"
	"math"
	"slices"
)

// profile returns the values that make a column most Gaussian: those that
// maximize the likelihood with the mean and variance profiled out (Box and Cox,
// 1964). The search begins at the best of the guesses, each laid over the
// curve's defaults. A parameter that is both stated and fixed keeps its value.
func (c column) profile(ctx context.Context, params []string, guesses ...Values) (Values, error) {
	s := c.sample()
	if err := s.checkSpread(); err != nil {
		return nil, err
	}
	var t trainer
	if c.rough && !c.stated("fixed") {
		s, t.search = s.thinned(), roughSearch
	}
	spec, kept := c.searchSpec(params)
	var best []Warping
	var failure error
	least := math.Inf(1)
	for _, guess := range guesses {
		values := maps.Clone(c.used)
		maps.Copy(values, guess)
		for _, name := range kept {
			values[name] = c.used[name]
		}
		if len(kept) == len(params) {
			return values, nil
		}
		links, err := closed(ctx, []Warping{build(spec.with(values))}, s)
		loss := 0.0
		if err == nil && len(guesses) > 1 {
			loss, err = startingLoss(ctx, links, s)
		}
		if err != nil {
			failure = err
		} else if best == nil || loss < least {
			best, least = links, loss
		}
	}
	if best == nil {
		return nil, failure
	}
	w, _, err := t.maximize(ctx, best, s)
	if err != nil {
		return nil, err
	}
	return Links(w)[0].Spec().Learned[0], nil
}

// thinned returns a few thousand rows, which place an exponent to a hundredth or so.
func (s sample) thinned() sample {
	if rows := spreadRows(len(s.weights)); rows != nil {
		if part := s.subset(rows); part.checkSpread() == nil {
			return part
		}
	}
	return s
}

// spreadRows returns a few thousand of many rows, or nil if there are not many. They
// are taken by the golden ratio, which no period in a table matches.
func spreadRows(count int) []int32 {
	const enough = 4096
	if count < 2*enough {
		return nil
	}
	rows := make([]int32, enough)
	for i := range rows {
		_, place := math.Modf(float64(i) * math.Phi)
		rows[i] = int32(place * float64(count))
	}
	return rows
}

// searchSpec returns the column's spec with only the kept parameters frozen.
func (c column) searchSpec(params []string) (spec Spec, kept []string) {
	choice := c.choice("fixed", append([]string{"false", "true"}, params...)...)
	kept = slices.DeleteFunc(slices.Clone(params), func(name string) bool {
		return !c.stated(name) || choice != "true" && choice != name
	})
	spec = c.spec.clone()
	delete(spec.Options, "fixed")
	if len(kept) == 1 {
		spec.Options["fixed"] = kept[0]
	}
	return spec, kept
}

func startingLoss(ctx context.Context, links []Warping, s sample) (float64, error) {
	tape, err := s.tape(0, links)
	if err != nil {
		return 0, err
	}
	if s.sides != nil {
		u := slices.Concat(tape.Start, []float64{0, 0})
		return tape.censoredLoss(ctx, s)(u, make([]float64, len(u)))
	}
	return tape.gaussianLoss(ctx)(tape.Start, nil)
}
