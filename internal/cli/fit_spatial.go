package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/validate"
	"github.com/anamorph/anamorph/warp"
)

// spatialFlags are those of a fit with coordinates.
type spatialFlags struct {
	Coords      []string `group:"Spatial model" placeholder:"X,Y[,Z]" help:"Columns of coordinates: east, north and up."`
	Covariance  string   `group:"Spatial model" default:"auto" placeholder:"COV" help:"Structures, noise and mean, joined by +. Numbers left out are fitted. The default, auto, picks the structures."`
	Groups      string   `group:"Spatial model" placeholder:"COL" help:"Column whose groups are held out whole. Without it, drill holes are recognized by their shape."`
	Covariates  []string `group:"Spatial model" placeholder:"COL" help:"Columns of numbers or categories that the mean depends on. The targets need them too."`
	sphereFlags `group:"Spatial model"`
}

// covariance checks the flags, and returns the stated covariance.
func (f *spatialFlags) covariance(vars []string) (c gp.Covariance, err error) {
	stated := !strings.EqualFold(strings.TrimSpace(f.Covariance), "auto")
	switch {
	case f.Coords == nil && (stated || f.Groups != ""):
		return c, usagef("--covariance and --groups need --coords")
	case f.Coords == nil && (f.Covariates != nil || f.LonLat != nil):
		return c, usagef("--covariates and --lonlat need --coords")
	case f.Coords == nil:
		return c, nil
	case len(f.Coords) > 3:
		return c, usagef("--coords takes at most three columns")
	}
	if err := cmp.Or(checkNames("--coords", f.Coords), f.settle(f.Coords)); err != nil {
		return c, err
	}
	if f.Covariates != nil {
		if err := cmp.Or(checkNames("--covariates", f.Covariates), checkNames("--covariates, with --vars,", slices.Concat(f.covariateNames(), vars))); err != nil {
			return c, err
		}
	}
	if err := checkNames("--coords, with --vars,", slices.Concat(f.Coords, vars)); err != nil || !stated {
		return c, err
	}
	if c, err = gp.ParseCovariance(f.Covariance); err != nil {
		return c, usagef("--covariance: %w", err)
	}
	return c, nil
}

// labels returns the groups of --groups, and of a few more columns that
// "validate --groups" may ask for later.
func (f spatialFlags) labels(b *table.Batch) (map[string][]int, error) {
	const spare = 8
	names, all := b.LabelColumns(), make(map[string][]int)
	if names = names[:min(len(names), spare)]; f.Groups != "" {
		names = append(slices.DeleteFunc(names, func(name string) bool { return strings.EqualFold(name, f.Groups) }), f.Groups)
	}
	for _, name := range names {
		labels, err := b.Labels(name)
		if err != nil {
			return nil, err
		}
		all[name] = labels
	}
	return all, nil
}

// leaveOut turns the values of some rows into gaps, and says so.
func (s *samples) leaveOut(why string, unwanted func(row int) bool) {
	count := 0
	for i := range s.batch.Rows() {
		if unwanted(i) && cols.HasValue(s.x, i) {
			count++
			for _, column := range s.x {
				column[i] = math.NaN()
			}
		}
	}
	if s.leftOut += count; count > 0 {
		s.notices = append(s.notices, fmt.Sprintf("left out %s %s", plural(count, "row"), why))
	}
}

func (f *fitFlags) fitSpatial(ctx context.Context, chain warp.Warping, c gp.Covariance, s samples) (*model, error) {
	labels, err := f.labels(s.batch)
	if err != nil {
		return nil, err
	}
	update, stop := startProgress("Fitting")
	process, rankings, err := validate.Auto(ctx, gp.Samples{Coords: s.coords, LonLat: *f.LonLat, Covariates: s.covariates, Values: s.x, Censored: s.censored, Weights: s.weights},
		validate.Options{Warping: chain, Covariance: c, NoTrain: f.NoTrain, Groups: labels[f.Groups], Progress: update})
	if stop(); err != nil {
		return nil, locatePlace(s.batch, len(f.Vars)+len(f.Coords), adviseFlat(err))
	}
	m := newModel(f.Vars, f.codes(), f.Warp, process.Warping())
	m.Spatial = &spatial{f.Coords, f.covariateNames(), f.Covariance, f.Groups, labels, rankings, newGrossErrors(process, f.Vars, s.batch), process.Spec(), process}
	m.Summary = summary{Weights: f.Weights, Trained: !f.NoTrain}
	s.x = m.Spatial.Outliers.without(f.Vars, s.x)
	if err := m.summarize(ctx, s, warp.Report{}); err != nil {
		return nil, locate(s.batch, err)
	}
	report := process.Report()
	m.Summary.Converged, m.Summary.Notices = report.Converged(), s.notices
	for _, n := range report.Notices {
		m.Summary.Notices = append(m.Summary.Notices, m.variableName(n.Variable)+": "+n.Text)
	}
	for j, name := range f.Vars {
		overshoots, err := process.Overshoots(ctx, j)
		if err != nil {
			return nil, err
		}
		if overshoots {
			m.Summary.Notices = append(m.Summary.Notices, name+": the warping's tail takes some means or deviations far beyond every sample; use the medians, or a simpler warping")
		}
	}
	m.Summary.Notices = append(m.Summary.Notices, m.unscreenedNotices(s.batch)...)
	return m, nil
}

// locatePlace is locate for an error from package gp.
func locatePlace(b *table.Batch, firstCovariate int, err error) error {
	if e, ok := errors.AsType[*gp.CovariateError](err); ok {
		return b.Fault(e.Row, firstCovariate+e.Covariate, e.Err)
	}
	if e, ok := errors.AsType[*gp.PlaceError](err); ok {
		return b.Fault(e.Row, -1, e.Err)
	}
	return locate(b, err)
}
