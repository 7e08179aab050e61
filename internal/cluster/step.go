package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/anamorph/anamorph/internal/cli"
	"github.com/anamorph/anamorph/internal/disk"
	"github.com/anamorph/anamorph/internal/part"
)

// stepCommand is the process that a worker starts for each step. It reads the
// step from standard input and writes its reply to standard output. It stops when
// its input ends, so it does not outlive even a worker that is killed.
type stepCommand struct{}

func (stepCommand) Run(ctx context.Context) error {
	var t step
	if err := json.NewDecoder(os.Stdin).Decode(&t); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	if err := disk.Confine(); err != nil {
		return err
	}
	r, err := t.run(ctx)
	if errors.Is(err, fs.ErrNotExist) && t.Kind != checkStep {
		err = errors.New(onThisHost(err.Error()) + "; the job began with its files in place, so see that all workers share one folder")
	}
	if err != nil {
		r = reply{Fault: classify(ctx, err), Message: err.Error()}
	}
	return json.NewEncoder(os.Stdout).Encode(r)
}

// classify tells a fault of the job from one of the machine, such as a full or absent disk.
func classify(ctx context.Context, err error) string {
	errno, fromSystem := errors.AsType[syscall.Errno](err)
	wrongPath := errors.Is(errno, fs.ErrNotExist) || errors.Is(errno, fs.ErrExist) || errors.Is(errno, fs.ErrPermission) ||
		slices.Contains([]syscall.Errno{syscall.EISDIR, syscall.ENOTDIR, syscall.ELOOP, syscall.ENAMETOOLONG, syscall.EINVAL}, errno)
	switch {
	case ctx.Err() != nil || fromSystem && !wrongPath:
		return machineFault
	case cli.IsUsage(err):
		return badUsage
	}
	return badInput
}

func (t step) run(ctx context.Context) (r reply, err error) {
	job, err := cli.ParseJob(t.Order.Args)
	if err != nil {
		return r, err
	}
	folder := partsFolder(job.Name())
	path := func(index int) string {
		return filepath.Join(folder, fmt.Sprintf("%d-of-%d.part", index, t.Order.Shards))
	}
	switch t.Kind {
	case checkStep:
		if err := cli.CheckWithin(folder); err != nil {
			return r, err
		}
		described, err := job.Check(ctx)
		if err != nil {
			return r, err
		}
		return reply{Plan: planOf(described)}, disk.MkdirAll(folder, 0o777)
	case shardStep:
		if _, err := disk.Stat(folder); err != nil {
			return r, err
		}
		if h, err := part.Verify(ctx, path(t.Index)); err == nil && h.Shard == t.shard() && planOf(h.Job) == t.Plan {
			return reply{Kept: true}, nil
		}
		return r, job.Shard(ctx, t.shard(), path(t.Index), t.Plan.admit)
	case mergeStep:
		paths := make([]string, t.Order.Shards)
		for i := range paths {
			paths[i] = path(i + 1)
		}
		return r, job.Merge(ctx, paths)
	}
	return r, fmt.Errorf("there is no step %q", t.Kind)
}

func partsFolder(name string) string { return filepath.Clean(name) + ".parts" }

func planOf(job part.Job) plan { return plan{job.Digest(), job.Version, job.Arithmetic} }

// admit refuses to compute a part that the merge would refuse.
func (p plan) admit(job part.Job) error {
	host, _ := os.Hostname()
	switch {
	case job.Version != p.Version:
		return fmt.Errorf("the worker on %s has version %s, and the job began with %s; use one build on all machines", host, job.Version, p.Version)
	case job.Arithmetic != p.Arithmetic:
		return fmt.Errorf("the worker on %s cannot join the job: %s", host, part.OtherArithmetic(job.Arithmetic, p.Arithmetic))
	case job.Digest() != p.Digest:
		return fmt.Errorf("the worker on %s sees other inputs than the job began with; leave them as they are, and submit it again", host)
	}
	return nil
}
