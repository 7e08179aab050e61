package cli

import (
	"strings"

	"github.com/anamorph/anamorph/internal/grid"
)

// targetFlags name a spatial model, and where to apply it.
type targetFlags struct {
	Model  string   `json:"-" arg:"" help:"Model file that fit --coords or map wrote."`
	At     string   `json:"-" xor:"targets" required:"" placeholder:"FILE" help:"Table of places, or - for standard input."`
	Grid   string   `xor:"targets" required:"" placeholder:"SPEC" help:"Cell centres, as first:last:step for each axis."`
	Coords []string `placeholder:"X,Y[,Z]" help:"The targets' columns of coordinates, if they differ from the samples'."`
}

// load returns the model, with the targets' names for its coordinates.
func (f targetFlags) load() (*model, error) {
	m, err := loadSpatialModel(f.Model)
	if err != nil {
		return nil, err
	}
	if f.At == "" && m.Spatial.Covariates != nil {
		return nil, errGridLacks(m.Spatial.Covariates)
	}
	if f.Coords != nil {
		if len(f.Coords) != len(m.Spatial.Coords) {
			return nil, usagef("--coords needs a column for each of %s", strings.Join(m.Spatial.Coords, ", "))
		}
		if err := checkNames("--coords", f.Coords); err != nil {
			return nil, err
		}
		m.Spatial.Coords = f.Coords
	}
	return m, nil
}

func parseGrid(spec string, coords []string) (grid.Grid, error) {
	g, err := grid.Parse(spec)
	if err != nil {
		return nil, usagef("--grid: %w", err)
	}
	if len(g) != len(coords) {
		return nil, usagef("--grid needs first:last:step for each of %s", strings.Join(coords, ", "))
	}
	return g, nil
}
