package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/anamorph/anamorph/table"
)

// A cost is that of some whole processes, run one after another.
type cost struct {
	seconds, megabytes float64
	processor          float64 // seconds, summed over the cores
	output             string
}

func (c cost) String() string { return fmt.Sprintf("%s, %.0f MB", duration(c.seconds, 0), c.megabytes) }

// A workshop is a folder with the built command in it.
type workshop struct {
	*bench
	folder string
	gstat  cost
}

func (w *workshop) path(name string) string { return filepath.Join(w.folder, name) }

// script returns the command that runs a Python or R file in peers/.
func (w *workshop) script(name string, args ...string) []string {
	return append([]string{interpreter(w.environment, name), filepath.Join("bench", "peers", name)}, args...)
}

// inWorkshop builds the command in a folder that lasts as long as the work.
func inWorkshop(b *bench, work func(*workshop) error) (err error) {
	w := &workshop{bench: b}
	if w.folder, err = os.MkdirTemp("", "anamorph-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(w.folder)) }()
	if _, err := runProcesses([]string{"go", "build", "-o", w.path("anamorph"), "./cmd/anamorph"}); err != nil {
		return err
	}
	return work(w)
}

func readColumn(path, name string) ([]float64, error) {
	r, err := table.Open(context.Background(), path, table.Options{Columns: []table.Column{{Name: name}}})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	b, err := r.Numbers(context.Background())
	if err != nil {
		return nil, err
	}
	return b.Columns[0], nil
}

// readBoth returns a column of our output, and one of a peer's.
func readBoth(ourFile, ourName, theirFile, theirName string) (ours, theirs []float64, _ error) {
	ours, ourErr := readColumn(ourFile, ourName)
	theirs, theirErr := readColumn(theirFile, theirName)
	return ours, theirs, errors.Join(ourErr, theirErr)
}

// leastCost takes the quickest of five runs, or of as many as start within ten seconds.
func leastCost(commands ...[]string) (cost, error) {
	least, start := cost{seconds: math.Inf(1)}, time.Now()
	for run := 0; run < 5 && time.Since(start) < 10*time.Second; run++ {
		c, err := runProcesses(commands...)
		if err != nil {
			return c, err
		}
		if c.seconds < least.seconds {
			least = c
		}
	}
	return least, nil
}

// runProcesses returns their total time, and the greatest resident memory of any.
func runProcesses(commands ...[]string) (c cost, err error) {
	// Linux starts a child's peak at its parent's, so ours is brought down first: proc(5).
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		return c, err
	}
	for _, words := range commands {
		cmd, start := exec.Command(words[0], words[1:]...), time.Now()
		var output, notices strings.Builder
		cmd.Stdout, cmd.Stderr = &output, &notices
		if err := cmd.Run(); err != nil {
			return c, fmt.Errorf("%v: %w\n%s", words, err, &notices)
		}
		c.output += output.String()
		c.processor += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
		c.seconds += time.Since(start).Seconds()
		c.megabytes = max(c.megabytes, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6)
	}
	return c, nil
}
