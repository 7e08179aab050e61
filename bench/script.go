package main

import (
	"bufio"
	"cmp"
	"embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

//go:embed peers/*.*
var scripts embed.FS

var condaPackages = []string{"numpy", "scipy", "scikit-learn", "jax", "matplotlib-base", "r-gstat", "r-sp"}

func defaultEnvironment() string {
	cache, _ := os.UserCacheDir() // Without one, the folder is made here.
	return cmp.Or(os.Getenv("ANAMORPH_PEERS"), filepath.Join(cache, "anamorph-peers"))
}

// install makes the peers' environment, unless it is there.
func install(environment string, packages []string) error {
	if _, err := os.Stat(filepath.Join(environment, "bin", "python")); err == nil {
		return nil
	}
	args := []string{"create", "--yes", "--prefix", environment, "--override-channels", "--channel", "conda-forge"}
	cmd := exec.Command("micromamba", append(args, packages...)...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("installing the peers needs micromamba (https://mamba.readthedocs.io): %w", err)
	}
	return nil
}

// A script is a running process that times the peers of one group. Its
// arguments are a folder and the seconds to spend on a measurement.
//
// For each job it reads a line "TASK NAME:COLUMNS …", and finds each input in
// the folder as NAME.in: little-endian float64 values, column after column. For
// each peer it writes the outputs likewise to PEER.out, and prints a line
// "PEER SECONDS". Then it prints "done". peers/harness.py does this for Python.
type script struct {
	cmd      *exec.Cmd
	folder   string
	requests io.WriteCloser
	replies  *bufio.Scanner
}

// A result is what one peer made of a job.
type result struct {
	name    string
	seconds float64
	output  []float64
}

func fastest(results []result) result {
	return slices.MinFunc(results, func(a, b result) int { return cmp.Compare(a.seconds, b.seconds) })
}

func interpreter(environment, script string) string {
	return filepath.Join(environment, "bin", map[string]string{".py": "python", ".R": "Rscript"}[filepath.Ext(script)])
}

func startScript(environment, name string, budget time.Duration) (s *script, err error) {
	folder, err := os.MkdirTemp("", "anamorph-bench")
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(interpreter(environment, name), filepath.Join(folder, "peers", name), folder, fmt.Sprint(budget.Seconds()))
	// glibc keeps freed arrays for reuse, so that no peer pays for page faults.
	cmd.Env = append(os.Environ(), "MALLOC_MMAP_THRESHOLD_=33554432", "MALLOC_TRIM_THRESHOLD_=2147483648")
	cmd.Env = append(cmd.Env, "JAX_ENABLE_X64=1")
	cmd.Stderr = os.Stderr
	requests, inErr := cmd.StdinPipe()
	replies, outErr := cmd.StdoutPipe()
	if err = errors.Join(inErr, outErr, os.CopyFS(folder, scripts)); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return &script{cmd, folder, requests, bufio.NewScanner(replies)}, nil
}

func (s *script) stop() error {
	return errors.Join(s.requests.Close(), s.cmd.Wait(), os.RemoveAll(s.folder))
}

func (s *script) run(task string, inputs map[string][][]float64) ([]result, error) {
	request := []string{task}
	for name, table := range inputs {
		if err := writeFloats(filepath.Join(s.folder, name+".in"), slices.Concat(table...)); err != nil {
			return nil, err
		}
		request = append(request, fmt.Sprintf("%s:%d", name, len(table)))
	}
	if _, err := fmt.Fprintln(s.requests, strings.Join(request, " ")); err != nil {
		return nil, err
	}
	var results []result
	for s.replies.Scan() {
		if s.replies.Text() == "done" {
			return results, nil
		}
		var r result
		_, err := fmt.Sscan(s.replies.Text(), &r.name, &r.seconds)
		if err == nil {
			r.output, err = readFloats(filepath.Join(s.folder, r.name+".out"))
		}
		if err != nil {
			return nil, fmt.Errorf("the script said %q: %w", s.replies.Text(), err)
		}
		results = append(results, r)
	}
	return nil, errors.New("the script stopped")
}

func writeFloats(path string, values []float64) error {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func readFloats(path string) ([]float64, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	values := make([]float64, len(data)/8)
	_, err = binary.Decode(data, binary.LittleEndian, values)
	return values, err
}
