package warp

import (
	"strconv"
	"strings"
)

// An Option is an argument of a constructor. One that takes several values
// takes either one for all columns or one per column.
type Option struct{ name, text string }

// Shift states what [Log], [Softplus] and [BoxCox] add to the data, or the
// share of its range by which [Sigmoid] moves the bounds in.
func Shift(shift ...float64) Option { return numberOption("shift", shift...) }

// Mean states what [ZScore] or [Center] subtracts.
func Mean(mean ...float64) Option { return numberOption("mean", mean...) }

// Std states what [ZScore] divides by.
func Std(std ...float64) Option { return numberOption("std", std...) }

// Robust makes [ZScore] winsorize the data at the 1% and 99% quantiles before it
// takes their moments.
func Robust() Option { return Option{"robust", "true"} }

// ScaleBy states what [Scale] divides by, or the starting scale of [Arcsinh].
func ScaleBy(scale ...float64) Option { return numberOption("scale", scale...) }

// Exponent sets the starting exponent of [BoxCox] or [YeoJohnson].
func Exponent(exponent ...float64) Option { return numberOption("exponent", exponent...) }

// Skewness sets the starting skewness of [SinhArcsinh].
func Skewness(skewness ...float64) Option { return numberOption("skewness", skewness...) }

// TailWeight sets the starting tail weight of [SinhArcsinh].
func TailWeight(weight ...float64) Option { return numberOption("tailweight", weight...) }

// Lower states the least possible value, for [Sigmoid], [NormalScore] or [Identity].
func Lower(bound ...float64) Option { return numberOption("lower", bound...) }

// Upper states the greatest possible value, for [Sigmoid], [NormalScore] or [Identity].
func Upper(bound ...float64) Option { return numberOption("upper", bound...) }

// KnotsPerArm sets the number of knots on each side of a [Spline]'s centre.
func KnotsPerArm(knots int) Option { return Option{"knots_per_arm", strconv.Itoa(knots)} }

// Backbone sets a [Spline]'s interpolant: "cubic" or "rq".
func Backbone(name string) Option { return Option{"backbone", name} }

// Fixed freezes a link's parameters: a stated one keeps its value, and the
// others keep what Initialize gives them.
func Fixed() Option { return Option{"fixed", "true"} }

// FixedParam is [Fixed] for the named parameter alone.
func FixedParam(name string) Option { return Option{"fixed", name} }

func numberOption(name string, values ...float64) Option {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = strconv.FormatFloat(v, 'g', -1, 64)
	}
	if len(texts) == 1 {
		return Option{name, texts[0]}
	}
	return Option{name, joinList(texts)}
}

func joinList(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

// splitList returns the items of an option that is a list, or nil.
func splitList(text string) []string {
	inner, ok := strings.CutPrefix(text, "[")
	if !ok {
		return nil
	}
	items := strings.Split(strings.TrimSuffix(inner, "]"), ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}
