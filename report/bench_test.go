package report

import (
	"io"
	"testing"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/shared"
	"github.com/anamorph/anamorph/validate"
	"github.com/anamorph/anamorph/warp"
)

// BenchmarkReport times what a report adds to a fit and its cross-validation.
func BenchmarkReport(b *testing.B) {
	for name, columns := range map[string][]string{"walker": {"X", "Y", "V"}, "heaton": {"x", "y", "temp"}} {
		b.Run(name, func(b *testing.B) {
			table := shared.Columns(b, shared.Path(b, "data/"+name+"_train.csv"), columns...)
			m := must(gp.Fit(b.Context(), gp.Samples{Coords: table[:2], Values: table[2:]}, gp.Options{Warping: warp.BoxCox()}))
			crossed := must(validate.CrossValidate(b.Context(), m, validate.CrossOptions{}))
			names := Names{Vars: columns[2:], Latents: []string{"z"}, Coords: columns[:2]}
			for b.Loop() {
				if err := must(Spatial(b.Context(), m, names, crossed)).WriteHTML(io.Discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
