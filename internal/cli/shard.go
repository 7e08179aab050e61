package cli

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/anamorph/anamorph/internal/disk"
	"github.com/anamorph/anamorph/internal/part"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/table"
)

type shardFlags struct {
	Shard part.Shard `json:"-" group:"Many machines" placeholder:"I/N" help:"Do share I of N of the work, and write it to -o as a part for merge."`
}

// runJob runs predict or simulate, whole or as the shard of its flag.
func runJob(ctx context.Context, command jobCommand, line *kong.Context) error {
	if err := command.check(); err != nil {
		return err
	}
	s := command.settings()
	switch {
	case s.shard.Count == 0:
		return command.write(ctx, nil)
	case *s.output == "" || *s.output == "-":
		return usagef("--shard needs -o with a file for the part")
	case filepath.Ext(*s.output) != ".part":
		notify(*s.output + " will be a part, which only merge can read")
	}
	return (&Job{command, line.Args}).Shard(ctx, s.shard, *s.output, func(part.Job) error { return nil })
}

// Shard writes one shard's part to a path, if admit accepts the job's description.
// The part appears whole or not at all, so two runs of one shard cannot spoil it.
func (j *Job) Shard(ctx context.Context, shard part.Shard, path string, admit func(part.Job) error) error {
	targets := j.command.settings().targets
	out, err := table.NewOutput(path, targets.Model, targets.At)
	if err != nil {
		return err
	}
	described, inputs, err := j.describe(ctx)
	if err != nil {
		return err
	}
	if err := admit(described); err != nil {
		return err
	}
	header := part.Header{Job: described, Shard: shard, Args: j.args}
	header.Folder, _ = os.Getwd() // It is only a hint.
	return out.Write(ctx, func(file io.Writer) error {
		return part.Write(file, header, func(add func([][]float64) error) error {
			if err := j.command.compute(ctx, shard, add); err != nil {
				return err
			}
			return checkUnchanged(inputs)
		})
	})
}

// describe returns all that settles the job's numbers, and the files that it has read for that.
func (j *Job) describe(ctx context.Context) (described part.Job, inputs []input, err error) {
	s := j.command.settings()
	described = part.Job{Command: s.name, Inputs: map[string]string{}, Arithmetic: arithmetic()}
	if described.Version, err = build(); err != nil {
		return described, nil, err
	}
	for _, file := range s.targets.files() {
		in, err := readInput(ctx, *file.path)
		if err != nil {
			return described, nil, err
		}
		described.Inputs[file.role], inputs = in.digest, append(inputs, in)
	}
	flags, err := json.Marshal(j.command)
	if err != nil {
		return described, nil, usagef("the flags' numbers must be finite")
	}
	return described, inputs, json.Unmarshal(flags, &described.Flags)
}

// An inputFlag names a file that a job reads.
type inputFlag struct {
	role, flag string
	path       *string
}

func (f *targetFlags) files() []inputFlag {
	files := []inputFlag{{"model", "--model", &f.Model}}
	if f.At != "" {
		files = append(files, inputFlag{"table of targets", "--at", &f.At})
	}
	return files
}

// arithmetic names what decides the last bits, given the source: the compiler,
// the instructions that it may use, and the kernels' path.
func arithmetic() string {
	words := []string{runtime.Version(), runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "GO"+strings.ToUpper(runtime.GOARCH) {
				words[1] += "/" + setting.Value
			}
		}
	}
	return strings.Join(append(words, "on the path", vec.Paths()[0].String()), " ")
}

// An input is a file as it was when its digest was taken.
type input struct {
	path, digest string
	info         fs.FileInfo
}

func readInput(ctx context.Context, path string) (in input, err error) {
	if info, err := disk.Stat(path); path == "-" || err == nil && !info.Mode().IsRegular() {
		return in, usagef("shards and merge each read %s, so it must be an ordinary file", path)
	}
	file, err := disk.Open(path)
	if err != nil {
		return in, err
	}
	defer file.Close()
	if in.info, err = file.Stat(); err != nil {
		return in, err
	}
	defer context.AfterFunc(ctx, func() { _ = file.Close() })() // That ends the copy.
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	in.path, in.digest = path, fmt.Sprintf("%x", sum.Sum(nil))
	return in, err
}

// checkUnchanged makes sure that the digests are of what the work has read.
func checkUnchanged(inputs []input) error {
	for _, in := range inputs {
		now, err := disk.Stat(in.path)
		if err != nil {
			return err
		}
		if now.Size() != in.info.Size() || !now.ModTime().Equal(in.info.ModTime()) {
			return fmt.Errorf("%s changed while it was read; run this again", in.path)
		}
	}
	return nil
}
