// Package cluster is the anamorph-cluster command. A Temporal workflow checks a
// job, runs its shards and merges their parts, each as an activity. Only names
// and messages pass through Temporal; the data stay in a folder that the workers share.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/alecthomas/kong"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/anamorph/anamorph/internal/cli"
)

type commands struct {
	Worker workerCommand `cmd:"" help:"Run shards in a shared folder, one at a time, until stopped."`
	Submit submitCommand `cmd:"" help:"Start a predict or simulate job, and wait for it."`
	Status statusCommand `cmd:"" help:"Say how far a job is."`
	Cancel cancelCommand `cmd:"" help:"Stop a job, and keep its finished parts."`
	Step   stepCommand   `cmd:"" hidden:""`

	Version kong.VersionFlag `help:"Print the version."`
}

const description = `Spread anamorph's predict and simulate over many machines, through a Temporal server.

Examples:

	anamorph-cluster worker /shared/mine
	anamorph-cluster submit --shards 25 simulate model.json --grid 1:260:1,1:300:1 -n 200 -o sims.csv
	anamorph-cluster status sims.csv`

// Main runs the command line in os.Args, and returns the exit code.
func Main() int { return cli.Run("anamorph-cluster", description, new(commands)) }

const defaultAddress = "127.0.0.1:7233"

// patience is how long a busy server may take over the first call, or a cancellation.
const patience = 30 * time.Second

// serverFlags say where Temporal is. TLS and API keys have no flags, which a
// list of processes would show: they come from Temporal's own settings.
type serverFlags struct {
	Address   string `group:"Temporal" placeholder:"HOST:PORT" help:"The server. The default is that of Temporal's settings, or else 127.0.0.1:7233."`
	Namespace string `group:"Temporal" placeholder:"NAME" help:"The default is that of Temporal's settings, or else default."`
	Queue     string `group:"Temporal" default:"anamorph" placeholder:"NAME" help:"Task queue, whose workers all share one folder. The default is anamorph."`
}

func (f serverFlags) options() (client.Options, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if e, ok := errors.AsType[toml.ParseError](err); ok { // Its own text may quote a key.
		return options, fmt.Errorf("line %d of Temporal's settings file is not valid TOML", e.Position.Line)
	}
	if err != nil {
		return options, fmt.Errorf("in Temporal's settings: %w", err)
	}
	options.HostPort = cmp.Or(f.Address, options.HostPort, defaultAddress)
	options.Namespace = cmp.Or(f.Namespace, options.Namespace)
	options.ConnectionOptions.GetSystemInfoTimeout = patience
	options.Logger = log.NewStructuredLogger(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	return options, nil
}

func (f serverFlags) dial(ctx context.Context) (client.Client, error) {
	options, err := f.options()
	if err != nil {
		return nil, err
	}
	server, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s (%w); start the server, or give its --address", options.HostPort, err)
	}
	return server, nil
}
