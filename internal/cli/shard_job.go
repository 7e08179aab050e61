package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/anamorph/anamorph/internal/disk"
	"github.com/anamorph/anamorph/internal/part"
)

// A Job is a command line of predict or simulate, whose work is done in shards.
type Job struct {
	command jobCommand
	args    []string
}

// A jobCommand can give its numbers without its outputs, and write its outputs
// from such numbers. A merge is therefore the single run, but for the computing.
type jobCommand interface {
	check() error
	// compute hands one shard's numbers to add.
	compute(ctx context.Context, shard part.Shard, add func(columns [][]float64) error) error
	// write writes the outputs. If the source is nil, it computes the numbers.
	write(ctx context.Context, from source) error
	settings() jobSettings
}

// jobSettings are the flags that a shard or a merge may set in its own way.
// The JSON of all the others identifies a job.
type jobSettings struct {
	name    string
	targets *targetFlags
	output  *string
	tonnage *tonnageFlags
	crs     *crsFlags
	shard   part.Shard
}

// A source gives the rows that compute gave, from the first shard to the last.
type source interface {
	Read(columns [][]float64) error
	// Finish is called after the last row, and before any output gets its name.
	Finish() error
}

func parseJob(args []string) (*Job, error) {
	var grammar struct {
		Predict  predictCommand  `cmd:""`
		Simulate simulateCommand `cmd:""`
	}
	parsed, err := newParser("anamorph", &grammar).Parse(args)
	if err != nil {
		return nil, usageError{err}
	}
	j := &Job{parsed.Selected().Target.Addr().Interface().(jobCommand), args}
	return j, j.command.check()
}

// ParseJob reads the arguments of a single run, whose files must all be within the working folder.
func ParseJob(args []string) (*Job, error) {
	j, err := parseJob(args)
	if err != nil {
		return nil, err
	}
	if j.command.settings().shard.Count > 0 {
		return nil, usagef("give the job without --shard")
	}
	for _, path := range j.paths() {
		if err := CheckWithin(path); err != nil {
			return nil, err
		}
	}
	return j, nil
}

// CheckWithin gives a clear message for a path that [disk.Confine] would refuse.
func CheckWithin(path string) error {
	if path == "-" || !filepath.IsLocal(path) || disk.Outside(path) {
		return usagef("%s is not a file within the workers' folder; give a path that starts there, and does not leave it", path)
	}
	return nil
}

func (j *Job) paths() (paths []string) {
	s := j.command.settings()
	for _, path := range []string{*s.output, s.tonnage.Tonnage, s.targets.Model, s.targets.At} {
		if path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// Name returns the path of the first output.
func (j *Job) Name() string { return j.paths()[0] }

// Check finds the faults that the single run finds before it computes, and describes the job.
func (j *Job) Check(ctx context.Context) (part.Job, error) {
	if err := j.command.write(ctx, rehearsal{}); !errors.Is(err, errRehearsed) {
		return part.Job{}, err
	}
	described, _, err := j.describe(ctx)
	return described, err
}

// A rehearsal is a source that ends a command when it first needs numbers.
type rehearsal struct{}

var errRehearsed = errors.New("the rehearsal is over")

func (rehearsal) Read([][]float64) error { return errRehearsed }
func (rehearsal) Finish() error          { return errRehearsed }

// Merge writes the outputs from the job's parts.
func (j *Job) Merge(ctx context.Context, paths []string) error {
	parts, err := part.OpenSet(paths)
	if err != nil {
		return err
	}
	defer parts.Close()
	described, inputs, err := j.describe(ctx)
	if err != nil {
		return err
	}
	// A merge computes no numbers, so any machine will do.
	if described.Arithmetic = parts.Job.Arithmetic; described.Digest() != parts.Job.Digest() {
		return fmt.Errorf("%s is not a part of the job as it is now: %s", parts.Path, parts.Job.Difference(described))
	}
	return j.command.write(ctx, storedRows{parts, inputs})
}

// finish ends the reading of a source, if there is one and all went well.
func finish(from source, err error) error {
	if from == nil || err != nil {
		return err
	}
	return from.Finish()
}

// storedRows is the source of a merge.
type storedRows struct {
	*part.Set
	inputs []input
}

func (s storedRows) Finish() error { return errors.Join(s.Set.Finish(), checkUnchanged(s.inputs)) }
