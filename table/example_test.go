package table_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/anamorph/anamorph/table"
)

func ExampleNewReader() {
	const assays = "hole;Au\nDH1;0,5\nDH2;<0,01\nDH3;-999\n"
	r, err := table.NewReader(strings.NewReader(assays), "assays.csv", table.Options{Columns: []table.Column{{Name: "Au", Limits: true}}})
	if err != nil {
		log.Fatal(err)
	}
	all, err := r.Numbers(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(all.Columns[0], all.Censored[0])
	// Output: [0.5 0.01 NaN] [0 -1 0]
}

// A table streams through, and gains a column. A name such as ratios.parquet in place
// of "-" would pick that format.
func ExampleDestination_Append() {
	const soil = "site,Cd,Zn\nmeadow,0.5,60\nforest,2,90\n"
	r, err := table.NewReader(strings.NewReader(soil), "soil.csv", table.Options{Columns: []table.Column{{Name: "Cd"}, {Name: "Zn"}}})
	if err != nil {
		log.Fatal(err)
	}
	to, err := table.NewDestination("-", table.Contents{Input: r, Names: []string{"Zn_over_Cd"}})
	if err != nil {
		log.Fatal(err)
	}
	err = to.Append(context.Background(), func(b *table.Batch) ([][]float64, error) {
		ratios := make([]float64, b.Rows())
		for i := range ratios {
			ratios[i] = b.Columns[1][i] / b.Columns[0][i]
		}
		return [][]float64{ratios}, nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// site,Cd,Zn,Zn_over_Cd
	// meadow,0.5,60,120
	// forest,2,90,45
}
