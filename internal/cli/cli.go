// Package cli is the anamorph command: flags, model files, messages and exit
// codes. Each command has a file with its name. The mathematics is elsewhere.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/anamorph/anamorph/table"
)

const (
	exitBadInput    = 1
	exitBadUsage    = 2
	exitInterrupted = 130
	exitClosedPipe  = 141
)

type commands struct {
	Map       mapCommand       `cmd:"" help:"Fit a spatial model, validate it, and predict on a grid."`
	Fit       fitCommand       `cmd:"" help:"Train a warping, alone or with a spatial model, and save it."`
	Predict   predictCommand   `cmd:"" help:"Predict at places or on a grid, in the data's units."`
	Simulate  simulateCommand  `cmd:"" help:"Draw conditional realizations, and tabulate grade and tonnage."`
	Merge     mergeCommand     `cmd:"" help:"Join the parts that predict or simulate wrote with --shard."`
	Validate  validateCommand  `cmd:"" help:"Score a spatial model on values that it has not seen."`
	Report    reportCommand    `cmd:"" help:"Write a page with a verdict, maps and plots."`
	Forward   forwardCommand   `cmd:"" help:"Take a table to the latent Gaussian scale."`
	Backward  backwardCommand  `cmd:"" help:"Take latent values back to the data's units."`
	Decluster declusterCommand `cmd:"" help:"Weight samples so that clusters do not dominate."`
	Show      showCommand      `cmd:"" help:"Print what a model learned."`

	Version kong.VersionFlag `help:"Print the version."`
}

const description = `Warp skewed, bounded or correlated data to a Gaussian scale, and map it in its own units.

Examples:

	anamorph map soil.csv --coords X,Y --vars Cd,Zn -o soil
	anamorph fit soil.csv --vars Cd,Zn -o model.json
	anamorph forward model.json soil.csv -o latent.csv
	anamorph backward model.json latent.csv -o back.csv`

// Main runs the command line in os.Args, and returns the exit code.
func Main() int { return Run("anamorph", description, new(commands)) }

// Run is [Main] for a program with any commands, declared as kong reads them.
func Run(name, description string, grammar any) int {
	ctx, stop := signal.NotifyContext(context.Background(), interrupts()...)
	defer stop()
	context.AfterFunc(ctx, stop)   // a second Ctrl-C ends the process at once
	signal.Ignore(syscall.SIGPIPE) // a closed pipe is then an error, after which drafts are removed

	parser := newParser(name, grammar, kong.Description(description), kong.BindTo(ctx, (*context.Context)(nil)))
	command, err := parser.Parse(os.Args[1:])
	if err == nil {
		err = command.Run()
	} else if !errors.Is(err, syscall.EPIPE) { // Parse prints the help too.
		err = usageError{err}
	}
	return exitCode(ctx, name, err)
}

// interrupts lists the signals that end a command, after its drafts are removed.
// A hang-up is one unless it is ignored, as under nohup.
func interrupts() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

func newParser(name string, grammar any, options ...kong.Option) *kong.Kong {
	tables, rasters := table.Extensions()
	return kong.Must(grammar, append(options,
		kong.Name(name),
		kong.Vars{"version": name + " " + version(), "tables": alternatives(tables), "rasters": alternatives(rasters)},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.WithHyphenPrefixedParameters(true),
	)...)
}

// unlessInterrupted returns what work does or, at once, the context's error. The
// work then runs on until the process ends, so it must not write any file.
func unlessInterrupted[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// exitCode reports how a command ended.
func exitCode(ctx context.Context, name string, err error) int {
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "anamorph: interrupted")
		return exitInterrupted
	case errors.Is(err, syscall.EPIPE): // The reader, such as head, has had enough.
		return exitClosedPipe
	}
	fmt.Fprintln(os.Stderr, "anamorph:", err)
	if IsUsage(err) {
		fmt.Fprintf(os.Stderr, "Run \"%s --help\" or \"%[1]s COMMAND --help\" for usage and examples.\n", name)
		return exitBadUsage
	}
	return exitBadInput
}

// A usageError is a fault in the command line, whatever the files hold.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Usage marks an error as a fault in the command line.
func Usage(err error) error { return usageError{err} }

// IsUsage reports whether an error is a fault in the command line.
func IsUsage(err error) bool { return errors.As(err, new(usageError)) }

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// notify prints notices on standard error.
func notify(notices ...string) {
	for _, notice := range notices {
		fmt.Fprintln(os.Stderr, "notice:", notice)
	}
}

// resultsTo returns where a command prints its summary, given its -o.
func resultsTo(output string) io.Writer {
	if output == "-" {
		return os.Stderr
	}
	return os.Stdout
}

// plural gives "1 row" and "2 rows".
func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

// alternatives lists two or more words, as in "a, b or c".
func alternatives(words []string) string {
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
