package main

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/anamorph/anamorph/internal/vec"
)

// A job is one piece of work, done by us and by the peers.
type job struct {
	name string
	// task names the function in the group's script, and inputs are its
	// arguments: tables, as slices of columns.
	task   string
	inputs map[string][][]float64
	// run does our side and returns its outputs, in the peers' order.
	run func() ([][]float64, error)
	// fresh, if not nil, is run with newly allocated outputs. It is timed too.
	fresh func() error
	// agree checks a peer's outputs against ours, each laid end to end.
	agree func(ours, theirs []float64) error
	// values, if not 0, is the count that times are divided by.
	values int
	// target is how many times faster than the fastest peer we mean to be, or
	// than rival if that is named.
	target float64
	rival  string
	// baselines are further comparisons, with peers that cannot run here.
	baselines []baseline
	// widestOnly skips the narrower vector paths, for a job that takes long.
	widestOnly bool
}

// A baseline is a time that was measured elsewhere.
type baseline struct {
	peer            string
	seconds, target float64
}

// A bench runs jobs and reports on them.
type bench struct {
	environment string
	filter      *regexp.Regexp
	budget      time.Duration
	report      *report
	peers       *script
	failures    error
}

func (b *bench) runGroup(name string, g group) (err error) {
	if g.script == "" {
		b.report.heading(name)
		return g.jobs(b)
	}
	if b.peers, err = startScript(b.environment, g.script, b.budget); err != nil {
		return err
	}
	b.failures = nil
	b.report.heading(name)
	err = g.jobs(b)
	return errors.Join(err, b.failures, b.peers.stop())
}

// run times a job, unless it is filtered out. A failure is kept for the end, so
// that the other jobs still run.
func (b *bench) run(j job) {
	if !b.filter.MatchString(j.name) {
		return
	}
	if err := b.measure(j); err != nil {
		b.failures = errors.Join(b.failures, fmt.Errorf("%s: %w", j.name, err))
	}
}

func (b *bench) measure(j job) error {
	peers, err := b.peers.run(j.task, j.inputs)
	if err != nil {
		return err
	}
	rivals := slices.DeleteFunc(slices.Clone(peers), func(p result) bool { return j.rival != "" && p.name != j.rival })
	if len(rivals) == 0 {
		return errors.New("the script gave no peer to compare with")
	}
	paths := vec.Paths()
	if j.widestOnly {
		paths = paths[:1]
	}
	ours := map[string]float64{}
	for _, path := range paths {
		if ours[path.String()], err = b.timePath(j, path, peers); err != nil {
			return fmt.Errorf("on %s: %w", path, err)
		}
	}
	if j.fresh != nil {
		if ours[freshColumn], err = bestTime(b.budget, j.fresh); err != nil {
			return err
		}
	}
	b.report.job(j, ours, fastest(rivals), peers)
	return nil
}

// timePath returns our time on one path, if our outputs agree with every peer's.
func (b *bench) timePath(j job, path vec.Path, peers []result) (float64, error) {
	defer vec.Use(path)()
	var outputs [][]float64
	seconds, err := bestTime(b.budget, func() (err error) {
		outputs, err = j.run()
		return err
	})
	if err != nil {
		return 0, err
	}
	ours := slices.Concat(outputs...)
	for _, peer := range peers {
		if err := j.agree(ours, peer.output); err != nil {
			return 0, fmt.Errorf("%s disagrees: %w", peer.name, err)
		}
	}
	return seconds, nil
}

// bestTime returns the least time of one call, in seconds. It takes at least
// three batches of calls, unless they have taken two seconds, and doubles a
// batch until it lasts a millisecond. The scripts follow the same rule.
func bestTime(budget time.Duration, call func() error) (float64, error) {
	runtime.GC()
	best, calls := math.Inf(1), 1
	for batch, spent := 0, time.Duration(0); spent < budget || batch < 3 && spent < 2*time.Second; batch++ {
		start := time.Now()
		for range calls {
			if err := call(); err != nil {
				return 0, err
			}
		}
		took := time.Since(start)
		best, spent = min(best, took.Seconds()/float64(calls)), spent+took
		if took < time.Millisecond {
			calls *= 2
		}
	}
	return best, nil
}

// within demands |ours − theirs| ≤ tolerance·(1 + |theirs|) of every value.
func within(tolerance float64) func(ours, theirs []float64) error { return mostlyWithin(tolerance, 0) }

// mostlyWithin lets a share of the values differ by more.
func mostlyWithin(tolerance, share float64) func(ours, theirs []float64) error {
	return func(ours, theirs []float64) error {
		if len(ours) != len(theirs) {
			return fmt.Errorf("it gave %d values, and we %d", len(theirs), len(ours))
		}
		excused := int(share * float64(len(theirs)))
		for i, want := range theirs {
			if !math.IsInf(want, 0) && math.Abs(ours[i]-want) <= tolerance*(1+math.Abs(want)) {
				continue
			}
			if excused--; excused < 0 {
				return fmt.Errorf("its value %d is %v, and ours %v", i, want, ours[i])
			}
		}
		return nil
	}
}
