package warp

// Coordinates lays the parameters of a warping that are not frozen out as one
// vector u in a box, for an optimizer.
type Coordinates struct {
	// Start is u at the warping's own parameters, or at the nearest that their
	// domains allow. Lower and Upper are the box.
	Start, Lower, Upper []float64

	warping Warping
	params  []Param
	free    []freeParam
}

// freeParam places a parameter among all the values, and in u.
type freeParam struct {
	Param
	valueAt, uAt, uEnd int
}

func (p freeParam) valueIn(values []float64) []float64 {
	return values[p.valueAt : p.valueAt+len(p.Value)]
}

// NewCoordinates returns the coordinates of w.
func NewCoordinates(w Warping) *Coordinates {
	return newCoordinates(w, func(p Param) bool { return !p.Frozen })
}

func newCoordinates(w Warping, isFree func(Param) bool) *Coordinates {
	c := &Coordinates{warping: w, params: w.Params()}
	valueAt := 0
	for _, p := range c.params {
		if isFree(p) {
			u := p.Domain.coordinates(p.Value)
			c.free = append(c.free, freeParam{p, valueAt, len(c.Start), len(c.Start) + len(u)})
			c.Start = append(c.Start, u...)
			lo, hi := p.Domain.box()
			for range u {
				c.Lower, c.Upper = append(c.Lower, lo), append(c.Upper, hi)
			}
		}
		valueAt += len(p.Value)
	}
	return c
}

// values returns all the parameters at u, end to end.
func (c *Coordinates) values(u []float64) []float64 {
	values := paramValues(c.params)
	for _, p := range c.free {
		p.Domain.value(p.valueIn(values), p.Value, u[p.uAt:p.uEnd])
	}
	return values
}

// At returns the warping at u.
func (c *Coordinates) At(u []float64) Warping {
	if len(c.free) == 0 {
		return c.warping
	}
	return c.warping.WithParams(c.values(u))
}

// Pullback writes the gradient at u, given the dParams of [Warping.Pullback].
func (c *Coordinates) Pullback(du, u, dParams []float64) {
	for _, p := range c.free {
		p.Domain.pullback(du[p.uAt:p.uEnd], p.Value, u[p.uAt:p.uEnd], p.valueIn(dParams))
	}
}

// penalty returns the negative log prior at u, and its gradient in the parameters.
func (c *Coordinates) penalty(u []float64) (total float64, dParams []float64) {
	values := c.values(u)
	dParams = make([]float64, len(values))
	for _, p := range c.free {
		if p.Prior != nil {
			total += p.Prior(p.valueIn(dParams), p.valueIn(values))
		}
	}
	return total, dParams
}
