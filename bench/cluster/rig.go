package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/anamorph/anamorph/internal/cluster/devserver"
)

// A rig is a folder with the built commands and a model, and a running server.
type rig struct {
	ctx    context.Context
	folder string
	server *devserver.Server
}

// newRig returns a rig that must be closed, even after an error.
func newRig(ctx context.Context) (r *rig, err error) {
	r = &rig{ctx: ctx}
	if r.folder, err = os.MkdirTemp("", "anamorph-bench"); err != nil {
		return r, err
	}
	for _, args := range [][]string{
		{"go", "build", "-o", r.folder, "./cmd/anamorph", "./cmd/anamorph-cluster"},
		{r.path("anamorph"), "fit", "examples/walker_train.csv", "--coords", "X,Y", "--vars", "V", "-o", r.path("model.json")},
	} {
		if output, err := exec.CommandContext(ctx, args[0], args[1:]...).CombinedOutput(); err != nil {
			return r, fmt.Errorf("%v: %w\n%s", args, err, output)
		}
	}
	server, err := devserver.New("temporal", r.folder)
	if err == nil {
		err = server.Start(ctx)
	}
	if err == nil {
		r.server = server
	}
	return r, err
}

func (r *rig) close() error {
	if r.server != nil {
		r.server.Kill()
	}
	return os.RemoveAll(r.folder)
}

func (r *rig) path(name string) string { return filepath.Join(r.folder, name) }

func (r *rig) command(line string) *exec.Cmd {
	args := strings.Fields(line)
	command := exec.CommandContext(r.ctx, r.path(args[0]), args[1:]...)
	command.Dir, command.Env = r.folder, r.server.Environ()
	return command
}

// run returns the seconds that a command takes.
func (r *rig) run(line string) (float64, error) {
	start := time.Now()
	if output, err := r.command(line).CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", line, err, output)
	}
	return time.Since(start).Seconds(), nil
}

// submit times a job on new workers of one thread, and returns the checksum of its output too.
func (r *rig) submit(workers, shards int, job string) (seconds float64, checksum uint32, err error) {
	queue := rand.Text()
	for range workers {
		worker := r.command("anamorph-cluster worker . --queue " + queue)
		worker.Env = append(worker.Env, "GOMAXPROCS=1")
		if err := worker.Start(); err != nil {
			return 0, 0, err
		}
		defer func() { _, _ = worker.Process.Kill(), worker.Wait() }()
	}
	if seconds, err = r.run(fmt.Sprintf("anamorph-cluster submit --queue %s --shards %d %s -o out.csv", queue, shards, job)); err != nil {
		return 0, 0, err
	}
	output, err := os.Open(r.path("out.csv"))
	if err != nil {
		return 0, 0, err
	}
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, output)
	return seconds, sum.Sum32(), errors.Join(err, output.Close(), os.Remove(r.path("out.csv")), os.RemoveAll(r.path("out.csv.parts")))
}
