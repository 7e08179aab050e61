package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/anamorph/anamorph/internal/part"
	"github.com/anamorph/anamorph/table"
)

type mergeCommand struct {
	Parts   []string `arg:"" name:"part" help:"The files that all the shards wrote, in any order, or a folder that holds only them."`
	Output  string   `short:"o" placeholder:"FILE" help:"Table or grid to write, as for predict and simulate. It may be left out with --tonnage."`
	Tonnage string   `placeholder:"FILE" help:"Table for grade and tonnage, if the shards were given --tonnage."`
	Model   string   `placeholder:"FILE" help:"The shards' model, if it has moved."`
	At      string   `placeholder:"FILE" help:"The shards' table of targets, if it has moved."`
	crsFlags
}

func (mergeCommand) Help() string {
	return `The output is, byte for byte, what the shards' command writes without --shard. A part that is missing,
repeated, damaged or from another job is refused.

Examples:

	anamorph predict model.json --grid 1:260:1,1:300:1 --shard 1/2 -o 1.part
	anamorph predict model.json --grid 1:260:1,1:300:1 --shard 2/2 -o 2.part
	anamorph merge 1.part 2.part -o grid.csv`
}

func (c *mergeCommand) Run(ctx context.Context) error {
	if c.Output == "" && c.Tonnage == "" {
		return usagef("merge needs -o, --tonnage or both")
	}
	paths, err := listParts(c.Parts)
	if err != nil {
		return err
	}
	for _, path := range []string{c.Output, c.Tonnage} {
		if path != "" && err == nil {
			_, err = table.NewOutput(path, paths...)
		}
	}
	if err != nil {
		return err
	}
	parts, err := part.OpenSet(paths)
	if err != nil {
		return err
	}
	defer parts.Close()
	this, err := build()
	if err != nil {
		return err
	}
	if parts.Job.Version != this {
		return fmt.Errorf("%s is from anamorph %s, and this is %s; merge with the version that ran the shards", parts.Path, parts.Job.Version, this)
	}
	job, err := parseJob(parts.Args)
	if err != nil {
		return fmt.Errorf("%s is from another build of anamorph: %s", parts.Path, err.Error())
	}
	settings := job.command.settings()
	if err := cmp.Or(c.redirect(settings), job.command.check()); err != nil {
		return err
	}
	inputs, err := c.findInputs(ctx, settings.targets, parts)
	if err != nil {
		return err
	}
	return job.command.write(ctx, storedRows{parts, inputs})
}

// listParts puts a folder's files in its place, but for hidden ones such as a dead shard's draft.
func listParts(names []string) (paths []string, _ error) {
	for _, name := range names {
		if info, err := os.Stat(name); err != nil || !info.IsDir() {
			paths = append(paths, name)
			continue
		}
		entries, err := os.ReadDir(name)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), ".") {
				paths = append(paths, filepath.Join(name, entry.Name()))
			}
		}
	}
	return paths, nil
}

// redirect gives the shards' command the outputs of the merge. It never writes to a name that a part holds.
func (c *mergeCommand) redirect(s jobSettings) error {
	switch asked := s.tonnage.Tonnage != ""; {
	case c.Tonnage != "" && !asked:
		return usagef("--tonnage needs the parts of a simulate that was given --tonnage")
	case c.At != "" && s.targets.At == "":
		return usagef("the shards were given --grid, so leave out --at")
	case c.Tonnage == "" && asked:
		notify("add --tonnage FILE for the grade-tonnage table")
		*s.tonnage = tonnageFlags{}
	}
	*s.output, s.tonnage.Tonnage, *s.crs = c.Output, c.Tonnage, cmp.Or(c.crsFlags, *s.crs)
	return nil
}

// findInputs points the command at files with the content that the shards read.
// It looks where a flag says, or else from here and from where they ran.
func (c *mergeCommand) findInputs(ctx context.Context, targets *targetFlags, parts *part.Set) (inputs []input, _ error) {
	stated := map[string]string{"--model": c.Model, "--at": c.At}
	for _, file := range targets.files() {
		places := []string{*file.path}
		if stated[file.flag] != "" {
			places[0] = stated[file.flag]
		} else if !filepath.IsAbs(*file.path) {
			places = append(places, filepath.Join(parts.Folder, *file.path))
		}
		in, err := findInput(ctx, places, parts.Job.Inputs[file.role])
		if err != nil {
			return nil, fmt.Errorf("merge needs the %s that %s was computed from, but %w; name it with %s", file.role, parts.Path, err, file.flag)
		}
		*file.path, inputs = in.path, append(inputs, in)
	}
	return inputs, nil
}

func findInput(ctx context.Context, places []string, digest string) (_ input, first error) {
	for _, path := range places {
		in, err := readInput(ctx, path)
		switch {
		case err == nil && in.digest == digest:
			return in, nil
		case err == nil:
			err = fmt.Errorf("%s has other content", path)
		case os.IsNotExist(err):
			err = fmt.Errorf("there is no %s", path)
		}
		first = cmp.Or(first, err)
	}
	return input{}, first
}
