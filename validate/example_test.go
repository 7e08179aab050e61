package validate_test

import (
	"context"
	"fmt"
	"log"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/validate"
)

func Example() {
	ctx := context.Background()
	r, err := table.Open(ctx, "../examples/jura_train.csv", table.Options{Columns: []table.Column{{Name: "Xloc"}, {Name: "Yloc"}, {Name: "Cu"}}})
	if err != nil {
		log.Fatal(err)
	}
	soil, err := r.Numbers(ctx)
	if r.Close(); err != nil {
		log.Fatal(err)
	}
	model, _, err := validate.Auto(ctx, gp.Samples{Coords: soil.Columns[:2], Values: soil.Columns[2:]}, validate.Options{})
	if err != nil {
		log.Fatal(err)
	}
	report, err := validate.CrossValidate(ctx, model, validate.CrossOptions{})
	if err != nil {
		log.Fatal(err)
	}
	copper := report.Variables[0]
	fmt.Println("chain:", model.Warping().Spec())
	fmt.Println("better than no warping:", copper.Model.CRPS < copper.NoWarping.CRPS)
	// Output:
	// chain: log | zscore
	// better than no warping: true
}
