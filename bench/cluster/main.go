// Command cluster measures what docs/cluster.md states: two workers against one,
// the cost of a shard and the rate of the merge, and from them the estimate for
// many machines. It starts a Temporal server of its own, so the program temporal
// must be on the PATH. It needs two idle cores and 5 GB in $TMPDIR. From the module's root:
//
//	go run ./bench/cluster
//	go run ./bench/cluster -size 0.05
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/signal"
	"runtime"
)

var size = flag.Float64("size", 1, "factor on the jobs' numbers of nodes")

// values is how many columns predict adds, by default, for one variable.
const values = 5

var formats = []string{".csv", ".parquet", ".tif"}

func main() {
	log.SetFlags(0)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	r, err := newRig(ctx)
	if err == nil {
		err = r.report()
	}
	err = errors.Join(err, r.close())
	if stop(); err != nil {
		log.Fatal(err)
	}
}

// grid returns a square grid over Walker Lake, of about so many nodes, and their number.
func grid(nodes float64) (spec string, count float64) {
	side := math.Ceil(math.Sqrt(nodes * *size))
	step := math.Round(1e3*260/side) / 1e3 // round, as a user's is, since its digits are written too
	return fmt.Sprintf("--grid 0:%[1]v:%[2]v,0:%[1]v:%[2]v", step*(side-0.5), step), side * side
}

func (r *rig) report() error {
	fmt.Printf("%s, %d cores.\n\n", runtime.Version(), runtime.NumCPU())
	if err := r.speedUps(); err != nil {
		return err
	}
	overhead, err := r.overhead()
	if err != nil {
		return err
	}
	fmt.Printf("\nA shard with no work takes a worker %.3f s.\n", overhead)
	return r.estimate(overhead)
}

// speedUps times whole jobs, from submit to the merged file, on workers of one thread.
func (r *rig) speedUps() error {
	blocks, blockCount := grid(900_000)
	points, pointCount := grid(28_000_000)
	fmt.Print("| Job, in 20 shards, to CSV | One worker | Two workers | Speed-up |\n|---|---|---|---|\n")
	for _, job := range []struct{ name, args string }{
		{fmt.Sprintf("`predict --block`, %.0f blocks", blockCount), "predict model.json --block 5 " + blocks},
		{fmt.Sprintf("`predict`, %.0f nodes", pointCount), "predict model.json " + points},
	} {
		one, first, err := r.submit(1, 20, job.args)
		if err != nil {
			return err
		}
		two, second, err := r.submit(2, 20, job.args)
		if err != nil {
			return err
		}
		if first != second {
			return fmt.Errorf("%s: the outputs of one worker and of two differ", job.name)
		}
		fmt.Printf("| %s | %.1f s | %.1f s | %.2f |\n", job.name, one, two, one/two)
	}
	return nil
}

// overhead returns the seconds that one more shard costs, with Temporal, its process, the model and its part.
func (r *rig) overhead() (float64, error) {
	const job, shards = "predict model.json --grid 1,1", 100
	few, _, fewErr := r.submit(1, 1, job)
	many, _, manyErr := r.submit(1, 1+shards, job)
	return (many - few) / shards, errors.Join(fewErr, manyErr)
}

// A cost is that of a job on one machine like this one, in seconds.
type cost struct {
	name string
	// fixed is paid by every shard, and work is shared among them.
	fixed, work float64
	values      float64
	// rates has the values that merge writes in a second, for each of the formats.
	rates []float64
}

// estimate times shards and merges on all cores, and scales them to large jobs.
func (r *rig) estimate(overhead float64) error {
	const machines = 100
	points, pointErr := r.predictionCost("`predict`, 10⁹ nodes", "", 5e6, 1e9)
	blocks, blockErr := r.predictionCost("`predict --block`, 10⁸ blocks", "--block 5", 1e5, 1e8)
	realizations, simulationErr := r.simulationCost()
	if err := errors.Join(pointErr, blockErr, simulationErr); err != nil {
		return err
	}
	blocks.rates = points.rates // The columns are the same, and the larger job times them better.
	fmt.Printf("\n| Job | s | W | V | r, for %v | One machine, .csv | %d machines, for %[1]v |\n|---|---|---|---|---|---|---|\n", formats, machines)
	for _, c := range []cost{points, blocks, realizations} {
		var rates, times []string
		for _, rate := range c.rates {
			rates = append(rates, fmt.Sprintf("%.3g", rate/1e6))
			times = append(times, fmt.Sprintf("%.0f", overhead+c.fixed+c.work/machines+c.values/rate))
		}
		fmt.Printf("| %s | %.2f s | %.0f s | %.2g | %v million/s | %.0f s | %v s |\n",
			c.name, overhead+c.fixed, c.work, c.values, rates, c.fixed+c.work+c.values/c.rates[0], times)
	}
	return nil
}

func (r *rig) predictionCost(name, flags string, timed, wanted float64) (cost, error) {
	spec, nodes := grid(timed)
	seconds, err := r.run("anamorph predict model.json --shard 1/1 -o job.part " + flags + " " + spec)
	rates, mergeErr := r.mergeRates(values * nodes)
	return cost{name: name, work: seconds * wanted / nodes, values: values * wanted, rates: rates}, errors.Join(err, mergeErr)
}

// simulationCost tells the factoring, which every shard repeats, from the drawing.
func (r *rig) simulationCost() (cost, error) {
	const few, many, wantedNodes, wanted = 16, 80, 1e7, 1600
	spec, nodes := grid(1e6)
	job := "anamorph simulate model.json --shard 1/1 -o job.part " + spec + " -n "
	short, shortErr := r.run(fmt.Sprint(job, few))
	long, longErr := r.run(fmt.Sprint(job, many))
	rates, mergeErr := r.mergeRates(many * nodes)
	each, scale := (long-short)/(many-few), wantedNodes/nodes
	return cost{"`simulate`, 1,600 of 10⁷ nodes", scale * (short - few*each), scale * wanted * each, wanted * wantedNodes, rates},
		errors.Join(shortErr, longErr, mergeErr)
}

func (r *rig) mergeRates(values float64) (rates []float64, _ error) {
	for _, format := range formats {
		seconds, err := r.run("anamorph merge job.part -o merged" + format)
		if err != nil {
			return nil, err
		}
		if err := os.Remove(r.path("merged" + format)); err != nil {
			return nil, err
		}
		rates = append(rates, values/seconds)
	}
	return rates, nil
}
