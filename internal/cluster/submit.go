package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/anamorph/anamorph/internal/cli"
	"github.com/anamorph/anamorph/internal/part"
)

type submitCommand struct {
	Shards  int           `required:"" placeholder:"N" help:"Number of shards to cut the job into."`
	Detach  bool          `help:"Return once the job has started."`
	Timeout time.Duration `default:"1m" placeholder:"TIME" help:"How long a worker may be silent before its shard goes to another. The default is 1m."`
	serverFlags
	Job []string `arg:"" passthrough:"partial" help:"The arguments of anamorph, from predict or simulate on, with paths within the workers' folder."`
}

func (submitCommand) Help() string {
	return `The flags of submit come before the job. Parts are kept in a folder beside the output, so the same
command, given again, computes only those that are missing or unsound. Ctrl-C cancels the job.

Examples:

	anamorph-cluster submit --shards 200 predict holes.json --at blocks.csv --block 10,10,5 -o grades.csv
	anamorph-cluster submit --shards 25 --detach simulate model.json --grid 1:260:1,1:300:1 -n 200 -o sims.csv`
}

// order checks all that can be checked without the workers' folder, and returns the job's name.
func (c *submitCommand) order() (o order, name string, _ error) {
	o = order{c.Job, c.Shards, c.Timeout}
	if o.Args[0] == "--" {
		o.Args = o.Args[1:]
	}
	switch encoded, _ := json.Marshal(o.Args); {
	case o.Shards < 1 || o.Shards > part.MaxShards:
		return o, "", cli.Usage(fmt.Errorf("--shards must be from 1 to %d", part.MaxShards))
	case o.Timeout < 2*heartbeatInterval:
		return o, "", cli.Usage(errors.New("--timeout must be at least 4s, which is two heartbeats"))
	case len(encoded) > maxArgBytes:
		return o, "", cli.Usage(fmt.Errorf("the job's arguments are longer than the limit of %d bytes", maxArgBytes))
	}
	job, err := cli.ParseJob(o.Args)
	if err != nil {
		return o, "", err
	}
	return o, job.Name(), nil
}

func (c *submitCommand) Run(ctx context.Context) error {
	o, name, err := c.order()
	if err != nil {
		return err
	}
	server, err := c.dial(ctx)
	if err != nil {
		return err
	}
	defer server.Close()
	run, err := c.start(ctx, server, o, name)
	if err != nil {
		return err
	}
	if queue, err := server.DescribeTaskQueue(ctx, c.Queue, enums.TASK_QUEUE_TYPE_WORKFLOW); err == nil && len(queue.GetPollers()) == 0 {
		fmt.Fprintf(os.Stderr, "notice: the queue %s has no worker yet, so the job waits for one\n", c.Queue)
	}
	if c.Detach {
		fmt.Printf("Started %s.\n", name)
		return nil
	}
	p, err := await(ctx, run)
	if ctx.Err() != nil {
		return cancelOnInterrupt(server, run.GetID())
	}
	if err != nil {
		return err
	}
	fmt.Fprint(os.Stderr, p.Notices)
	fmt.Printf("Wrote %s. Of the parts in %s, %d were computed and %d kept.\n", name, partsFolder(name), p.Done-p.Kept, p.Kept)
	return nil
}

// workflowID makes an output the name of its job, so that two jobs cannot write it at once.
func (f serverFlags) workflowID(name string) string {
	return f.Queue + ":" + filepath.ToSlash(filepath.Clean(name))
}

// start starts a job, or joins the same one if it is running.
func (c *submitCommand) start(ctx context.Context, server client.Client, o order, name string) (client.WorkflowRun, error) {
	id := c.workflowID(name)
	run, err := server.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: id, TaskQueue: c.Queue, Memo: map[string]any{orderKey: o, progressKey: progress{}},
		WorkflowExecutionErrorWhenAlreadyStarted: true,
	}, workflowName, state{Order: o})
	if _, running := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); !running {
		return run, err
	}
	other, err := c.describe(ctx, server, name)
	if err != nil {
		return nil, err
	}
	if other.order.Shards != o.Shards || !slices.Equal(other.order.Args, o.Args) {
		return nil, fmt.Errorf("another job is writing %s; wait for it, cancel it, or choose another name", name)
	}
	fmt.Fprintln(os.Stderr, "notice: this job is running already")
	return server.GetWorkflow(ctx, id, ""), nil
}

// await returns a job's result, however long the server is away meanwhile.
func await(ctx context.Context, run client.WorkflowRun) (p progress, err error) {
	for {
		err = run.Get(ctx, &p)
		if _, failed := errors.AsType[*temporal.WorkflowExecutionError](err); failed {
			return p, explain(err)
		}
		away := errors.As(err, new(*serviceerror.Unavailable)) || errors.As(err, new(*serviceerror.DeadlineExceeded)) || errors.Is(err, context.DeadlineExceeded)
		if !away || ctx.Err() != nil {
			return p, err
		}
		time.Sleep(time.Second)
	}
}

// explain gives a job's failure in the words, and with the exit code, of anamorph.
func explain(err error) error {
	fault, hasFault := errors.AsType[*temporal.ApplicationError](err)
	failed, inStep := errors.AsType[*temporal.ActivityError](err)
	switch {
	case temporal.IsCanceledError(err):
		return errors.New("the job was cancelled")
	case inStep && temporal.IsTimeoutError(err):
		return fmt.Errorf("%s failed %d times, the last time because its worker fell silent", failed.ActivityID(), maxAttempts)
	case !inStep || !hasFault:
		return err
	case fault.Type() == badUsage:
		return cli.Usage(errors.New(fault.Message()))
	case fault.Type() == badInput:
		return errors.New(fault.Message())
	}
	return fmt.Errorf("%s failed %d times, the last time with: %s", failed.ActivityID(), maxAttempts, fault.Message())
}

func cancelOnInterrupt(server client.Client, id string) error {
	ctx, stop := context.WithTimeout(context.Background(), patience)
	defer stop()
	if err := server.CancelWorkflow(ctx, id, ""); err != nil {
		fmt.Fprintf(os.Stderr, "notice: the job may still be running, since it could not be cancelled: %v\n", err)
	}
	return context.Canceled
}
