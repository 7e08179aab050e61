package validate

import (
	"slices"
)

// plausible drops the entries that would do badly beyond a detection limit, where no
// score can look, unless they clearly lead within it. Those are the ones that put many
// of the censored values at zero, and of the rest, those whose likelihood is
// decisively lower than another's.
func (s *search) plausible(entries []*entry) []*entry {
	const mostAtZero, decisiveGain, stdErrors = 0.1, 5, 2
	known := windows(s.samples)[0]
	if len(s.samples.Values) > 1 || known == wideOpen {
		return entries
	}
	good := slices.Clone(entries)
	if slices.Min(s.samples.Values[0]) > 0 && known.lo > 0 {
		good = slices.DeleteFunc(good, func(e *entry) bool { return e.shareAtZero(known.lo) > mostAtZero })
	}
	if len(good) == 0 {
		return entries
	}
	likeliest := slices.MaxFunc(good, byAkaike)
	good = slices.DeleteFunc(good, func(e *entry) bool { return e.akaike() < likeliest.akaike()-decisiveGain })
	top := best(good)
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		return !slices.Contains(good, e) && top.score-e.score <= stdErrors*stdError(e, top)
	})
}

// shareAtZero returns the held-out predictions' chance of zero, as a share of the
// values that are at or under a limit.
func (e *entry) shareAtZero(limit float64) float64 {
	var zeros, censored float64
	for _, o := range e.outcomes {
		if zeros += o.atZero; o.value <= limit {
			censored++
		}
	}
	return zeros / max(1, censored)
}
