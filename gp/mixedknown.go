package gp

import (
	"context"
	"errors"
)

func (p *part) predictMixed(context.Context, [][]float64, Query) ([]Prediction, error) {
	return nil, errors.New("a mixing chain cannot use values known at the targets")
}
