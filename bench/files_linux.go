package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/anamorph/anamorph/table"
)

var fileRows = flag.Int("rows", 10_000_000, "rows of the tables in the files group; a sheet has a fiftieth of them")

// filePackages are large, so they have an environment of their own beside the other peers'.
var filePackages = []string{"pandas", "scikit-learn", "polars", "fastexcel", "xlsxwriter", "gdal", "vtk-base"}

func init() { groups["files"] = group{jobs: fileJobs} }

// A fileShop is a workshop with a model, and tables to take through it.
type fileShop struct {
	*workshop
	python string
}

func fileJobs(b *bench) error {
	environment := filepath.Clean(b.environment) + "-files"
	if err := install(environment, filePackages); err != nil {
		return err
	}
	return inWorkshop(b, func(w *workshop) (err error) {
		f := fileShop{w, filepath.Join(environment, "bin", "python")}
		if err := f.prepare(); err != nil {
			return err
		}
		b.report.tableHead("Job", "Time", "Peak memory", "Peer", "Ratio", "Target")
		run := func(name string, job func(name string) error) {
			if b.filter.MatchString(name) {
				err = errors.Join(err, job(name))
			}
		}
		run("forward, against pandas", func(name string) error { return f.forward(name, "pandas", 5, "csv", "csv") })
		for _, pair := range [][2]string{
			{"csv", "csv"}, {"dat", "csv"}, {"csv", "dat"}, {"parquet", "csv"}, {"csv", "parquet"}, {"xlsx", "csv"}, {"csv", "xlsx"},
		} {
			run("forward, "+pair[0]+" to "+pair[1], func(name string) error { return f.forward(name, "polars", 2, pair[0], pair[1]) })
		}
		run("a grid to GeoTIFF", func(name string) error { return f.grid(name, "gdal", "tif") })
		run("a grid to VTK", func(name string) error { return f.grid(name, "vtk", "vti") })
		return err
	})
}

func (f fileShop) prepare() error {
	err := errors.Join(writeAssays(f.path("samples.csv"), 2000), writeAssays(f.path("long.csv"), *fileRows), writeAssays(f.path("short.csv"), *fileRows/50))
	if err == nil {
		_, err = runProcesses([]string{f.path("anamorph"), "fit", f.path("samples.csv"), "--vars", "V", "--warp", "log | zscore", "-o", f.path("model.json")})
	}
	return err
}

func writeAssays(path string, rows int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, rng := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	_, _ = fmt.Fprintln(out, "hole,X,Y,V") // Flush reports any error
	for i := range rows {
		_, _ = fmt.Fprintf(out, "DH%d,%.2f,%.2f,%.4f\n", i/200, 1e4*rng.Float64(), 1e4*rng.Float64(), 0.01+math.Exp(rng.NormFloat64()))
	}
	return errors.Join(out.Flush(), file.Close())
}

func (f fileShop) peer(args ...string) []string {
	return append([]string{f.python, "bench/peers/files.py"}, args...)
}

// forward times the command from one format to another, and a peer that does the same.
func (f fileShop) forward(name, peer string, target float64, from, to string) error {
	size := "long"
	if from == "xlsx" || to == "xlsx" {
		size = "short"
	}
	samples, input, ourFile, theirFile := f.path("samples.csv"), f.path(size+"."+from), f.path("ours."+to), f.path("theirs."+to)
	if from != "csv" { // Both sides read what polars wrote.
		if _, err := runProcesses(f.peer("convert", "", f.path(size+".csv"), input)); err != nil {
			return err
		}
	}
	ours, ourErr := leastCost([]string{f.path("anamorph"), "forward", f.path("model.json"), input, "-o", ourFile})
	theirs, theirErr := leastCost(f.peer(peer, samples, input, theirFile))
	if err := errors.Join(ourErr, theirErr); err != nil {
		return err
	}
	for _, column := range []string{"V_z", "log_det"} {
		ourValues, theirValues, err := readBoth(ourFile, column, theirFile, column)
		if err := errors.Join(err, within(1e-6)(ourValues, theirValues)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	const mostMegabytes = 200
	f.row(name, ours.seconds, f.report.marked(fmt.Sprintf("%.0f MB", ours.megabytes), ours.megabytes <= mostMegabytes), baseline{peer, theirs.seconds, target})
	return errors.Join(os.Remove(ourFile), os.Remove(theirFile))
}

func (f fileShop) row(name string, seconds float64, memory string, against baseline) {
	ratio := against.seconds / seconds
	f.report.tableRow(name, duration(seconds, 0), memory, against.peer+" "+duration(against.seconds, 0),
		f.report.marked(fmt.Sprintf("%.2f×", ratio), ratio >= against.target), fmt.Sprintf("%g×", against.target))
}

// grid times five bands from memory to the disk. That is a copy, so the target is to keep up.
func (f fileShop) grid(name, peer, extension string) error {
	const bands = 5
	side := int(math.Sqrt(float64(*fileRows / 2)))
	words := f.peer(peer, fmt.Sprint(side), fmt.Sprint(bands), f.path("theirs."+extension))
	output, err := exec.Command(words[0], words[1:]...).CombinedOutput()
	var theirs float64
	if _, scanErr := fmt.Sscan(string(output), &theirs); err != nil || scanErr != nil {
		return fmt.Errorf("%v: %w\n%s", words, errors.Join(err, scanErr), output)
	}
	contents := table.Contents{Grid: slices.Repeat(table.Grid{{Step: 1, Count: side}}, 2), Axes: []string{"X", "Y"}}
	var columns [][]float64
	for j := range bands {
		column := make([]float64, side*side)
		for i := range column {
			column[i] = rand.Float64()
		}
		contents.Names, columns = append(contents.Names, fmt.Sprint("band", j)), append(columns, column)
	}
	to, err := table.NewDestination(f.path("ours."+extension), contents)
	if err != nil {
		return err
	}
	seconds, err := bestTime(f.budget, func() error {
		return to.Write(context.Background(), func(w *table.Writer) error { return w.Write(nil, columns) })
	})
	f.row(name, seconds, "", baseline{peer, theirs, 1})
	return err
}
