package vec

func init() {
	mappings = append(mappings,
		mapping{"Max", Max, func(_, x, y float64) float64 { return pick(x < y, y, x) }},
		mapping{"Min", Min, func(_, x, y float64) float64 { return pick(y < x, y, x) }},
		mapping{"MulScale", func(d, x, y []float64) { MulScale(d, x, y, 3) }, func(_, x, y float64) float64 { return x * y * 3 }},
		mapping{"ExpSub", ExpSub, func(_, x, y float64) float64 { return alone(Exp)(0, x-y, 0) }},
	)
}
