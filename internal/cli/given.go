package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/warp"
)

// givenFlags name the variables that are known at the targets.
type givenFlags struct {
	Given []string `json:",omitempty" placeholder:"A[,B...]" help:"Variables of the model that are known at the targets. They inform the others, and may have gaps and limits."`
}

// give tells a model which of its variables are known.
func (f givenFlags) give(m *model) error {
	if f.Given == nil {
		return nil
	}
	if err := checkNames("--given", f.Given); err != nil {
		return err
	}
	for _, name := range f.Given {
		j := slices.Index(m.Vars, name)
		if j < 0 {
			j = slices.IndexFunc(m.Vars, func(v string) bool { return strings.EqualFold(v, name) })
		}
		if j < 0 {
			return usagef("--given: the model has %s, and not %s; fit it with %[2]s among --vars", strings.Join(m.Vars, ", "), name)
		}
		m.given = append(m.given, j)
	}
	slices.Sort(m.given)
	if m.given = slices.Compact(m.given); len(m.given) == len(m.Vars) {
		return usagef("--given names every variable of the model, which leaves none to predict")
	}
	for _, name := range m.varNames(m.given) {
		if m.Spatial.Outliers != nil && m.Spatial.Outliers.Chances[name] != nil {
			notify(name + " has mixture noise, so a given value that is likelier wrong than right counts as a gap")
		}
	}
	return nil
}

func (m *model) varNames(variables []int) (names []string) {
	for _, j := range variables {
		names = append(names, m.Vars[j])
	}
	return names
}

// predicted returns the names of the variables that are not given.
func (m *model) predicted() []string {
	given := m.varNames(m.given)
	return slices.DeleteFunc(slices.Clone(m.Vars), func(name string) bool { return slices.Contains(given, name) })
}

// known returns the given variables, which are a batch's last columns.
func (m *model) known(b *table.Batch) (k gp.Known) {
	if m.given == nil {
		return k
	}
	k = gp.Known{Values: make([][]float64, len(m.Vars)), Censored: make([][]int8, len(m.Vars))}
	for a, j := range m.given {
		column := len(b.Columns) - len(m.given) + a
		k.Values[j], k.Censored[j] = append([]float64{}, b.Columns[column]...), b.Censored[column]
	}
	return k
}

// checkParts refuses a row whose given parts exceed their whole by more than an assay
// would. It would leave nothing for the other parts.
func (m *model) checkParts(k gp.Known) error {
	const most = 1.05
	c := m.Spatial.process.Coupling()
	if m.given == nil || c == nil || c.Whole == nil {
		return nil
	}
	for i := range k.Values[m.given[0]] {
		sum := 0.0
		for _, j := range c.Whole.Parts {
			if k.Values[j] == nil || math.IsNaN(k.Values[j][i]) || cols.Side(k.Censored, j, i) < 0 {
				continue
			}
			if sum += k.Values[j][i]; sum > most*c.Whole.Total {
				return &warp.DataError{Row: i, Column: j, Err: fmt.Errorf("the given parts sum to %.6g of a total of %.0f; check their unit", sum, c.Whole.Total)}
			}
		}
	}
	return nil
}

// locateKnown gives a fault in a given value the batch's own line and column.
func (m *model) locateKnown(b *table.Batch, err error) error {
	if e, ok := errors.AsType[*warp.DataError](err); ok && m.given != nil {
		column := slices.Index(m.given, e.Column)
		if column >= 0 {
			column += len(b.Columns) - len(m.given)
		}
		return b.Fault(e.Row, column, e.Err)
	}
	return locatePlace(b, len(m.Spatial.Coords), err)
}
