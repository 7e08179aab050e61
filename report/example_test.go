package report_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/report"
	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/validate"
	"github.com/anamorph/anamorph/warp"
)

func ExampleSpatial() {
	ctx := context.Background()
	r, err := table.Open(ctx, "../examples/jura_train.csv", table.Options{Columns: []table.Column{{Name: "Xloc"}, {Name: "Yloc"}, {Name: "Ni"}}})
	if err != nil {
		log.Fatal(err)
	}
	soil, err := r.Numbers(ctx)
	if r.Close(); err != nil {
		log.Fatal(err)
	}
	model, err := gp.Fit(ctx, gp.Samples{Coords: soil.Columns[:2], Values: soil.Columns[2:]}, gp.Options{Warping: warp.Log()})
	if err != nil {
		log.Fatal(err)
	}
	crossed, err := validate.CrossValidate(ctx, model, validate.CrossOptions{})
	if err != nil {
		log.Fatal(err)
	}
	names := report.Names{Vars: []string{"Ni (ppm)"}, Latents: []string{"log Ni"}, Coords: []string{"East", "North"}}
	page, err := report.Spatial(ctx, model, names, crossed)
	if err != nil {
		log.Fatal(err)
	}
	var html strings.Builder // or a file
	if err := page.WriteHTML(&html); err != nil {
		log.Fatal(err)
	}
	fmt.Println(page.Rows, "samples; plots:", strings.Contains(html.String(), "<svg"))
	// Output: 259 samples; plots: true
}
