// Package report gathers what there is to say about a model on one HTML page: a
// verdict, maps and plots.
//
// [Spatial] takes a spatial model with its cross-validation, and [Warping] a warping
// alone. The statistics are those of packages warp, gp and validate.
//
// The page holds its own plots, as SVG, and its own images, as PNG. It has no
// script, and loads nothing. Names and notices are always shown as text.
package report

import (
	"fmt"

	"github.com/anamorph/anamorph/internal/draw"
)

// A Page is a report, which its method WriteHTML(io.Writer) error writes. Before
// that, its Program may be set to the name of what made it, and its Method and
// Notices to paragraphs of text.
type Page = draw.Report

// Names are those of a model's columns and samples.
type Names struct {
	// Each has a name for each such column. A warping alone needs only the first two.
	Vars, Latents, Coords, Covariates []string
	// Lines holds each sample's line in its table. Nil numbers them from 1.
	Lines []int
}

func (n Names) check(vars, latents, coords, covariates int) error {
	if len(n.Vars) != vars || len(n.Latents) != latents || len(n.Coords) != coords || len(n.Covariates) != covariates {
		return fmt.Errorf("the report needs names for %d variables, %d latent columns, %d coordinates and %d covariates", vars, latents, coords, covariates)
	}
	return nil
}
