// Command bench times anamorph beside its peers, on the same inputs and in one
// run, checks that their outputs agree, and prints the ratios and the targets.
// It installs the peers from conda-forge with micromamba. From the module's root:
//
//	go run ./bench
//	go run ./bench -groups warpings -jobs 'spline.*forward'
//
// A group of jobs is one Go file here, which registers it, and one script in
// peers/. docs/performance.md gives the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A group is a set of jobs whose peers live in one script.
type group struct {
	// script is a Python or R file in peers/, or empty if the jobs run their
	// peers as whole processes.
	script string
	// jobs hands each job to b.run, which times it at once.
	jobs func(b *bench) error
}

var groups = map[string]group{}

func main() {
	log.SetFlags(0)
	all := strings.Join(slices.Sorted(maps.Keys(groups)), ",")
	var (
		names  = flag.String("groups", all, "groups to run, separated by commas")
		jobs   = flag.String("jobs", "", "run only the jobs that match this regular expression")
		peers  = flag.String("peers", defaultEnvironment(), "folder of the peers' conda environment (or set ANAMORPH_PEERS)")
		budget = flag.Duration("time", 200*time.Millisecond, "time to spend on each measurement")
	)
	flag.Parse()
	filter, err := regexp.Compile(*jobs)
	if err != nil {
		log.Fatal(err)
	}
	selected := strings.Split(*names, ",")
	for _, name := range selected {
		if _, ok := groups[name]; !ok {
			log.Fatalf("no group %q: the groups are %s", name, all)
		}
	}
	if err := install(*peers, condaPackages); err != nil {
		log.Fatal(err)
	}
	b := &bench{environment: *peers, filter: filter, budget: *budget, report: newReport(os.Stdout)}
	for _, name := range selected {
		if failure := b.runGroup(name, groups[name]); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, failure))
		}
	}
	b.report.summary()
	if err != nil {
		log.Fatal(err)
	}
}
