package validate

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/warp"
)

// GaussianVerdict says whether a latent column can be treated as Gaussian, given
// its measures and its sketch, which may be nil.
func GaussianVerdict(latent warp.Normality, sketch *warp.Sketch) Verdict {
	evidence := Check{"Evidence", Pass, "There are enough values.", fmt.Sprintf("They are the %d that were fitted, which flatters a flexible chain.", latent.Count)}
	if latent.Count < enoughValues {
		evidence = Check{"Evidence", Caution, "There are too few values to be sure.", fmt.Sprintf("%d cannot show the shape of a distribution.", latent.Count)}
	}
	if sketch == nil {
		return Verdict{[]Check{checkShape(latent.QQ, latent.Count, ""), evidence}, math.NaN()}
	}
	shape := checkShape(latent.QQ, latent.Count, "")
	if sketch.Censored != nil {
		shape = checkUncensoredShape(sketch, latent.Count)
	}
	return Verdict{[]Check{shape, checkTies(sketch.Tied, latent.Count), evidence}, math.NaN()}
}

func checkShape(qq float64, count int, where string) Check {
	const name, good, poor = "Shape", 0.99, 0.97
	// One Gaussian sample in about a hundred has a lower Q-Q correlation than this.
	chance := 1 - math.Pow(float64(count), -0.87)
	text := fmt.Sprintf("The Q-Q correlation%s is %.4f, and a Gaussian’s is 1.", where, qq)
	switch {
	case !(qq >= min(poor, chance)):
		return Check{name, Fail, "The warped values are far from Gaussian.", text}
	case qq < min(good, chance):
		return Check{name, Caution, "The warped values are only roughly Gaussian.", text}
	}
	return Check{name, Pass, "The warped values are close to Gaussian.", text}
}

// checkUncensoredShape judges the quantiles that censoring leaves in view.
func checkUncensoredShape(s *warp.Sketch, count int) Check {
	const fewest = 5
	if len(s.Quantiles) < fewest {
		return Check{"Shape", Caution, "The shape cannot be judged.", "Censoring hides too much of the distribution."}
	}
	scores, densities := make([]float64, len(s.Quantiles)), make([]float64, len(s.Quantiles))
	for k := range scores {
		scores[k] = s.FirstScore + float64(k)*s.ScoreStep
		densities[k] = float64(count) * distuv.UnitNormal.Prob(scores[k])
	}
	return checkShape(stat.Correlation(scores, s.Quantiles, densities), count, " of the uncensored part")
}

func checkTies(share float64, count int) Check {
	const name, some, many = "Ties", 0.1, 0.3
	text := fmt.Sprintf("%.0f%% are one number, and no warping can spread them out.", 100*share)
	switch {
	case share <= max(some, 2/float64(count)):
		return Check{name, Pass, "Few values are equal.", ""}
	case share <= many:
		return Check{name, Caution, "Some values are equal.", text}
	}
	return Check{name, Fail, "Many values are equal.", text}
}
