package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

type workerCommand struct {
	Folder string `arg:"" type:"existingdir" help:"The shared folder. Jobs' paths start there, and cannot leave it."`
	serverFlags
}

func (c *workerCommand) Run(ctx context.Context) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	server, err := c.dial(ctx)
	if err != nil {
		return err
	}
	defer server.Close()
	w := worker.New(server, c.Queue, workerOptions)
	register(w, runner{program, c.Folder, func(ctx context.Context) error {
		return server.RecordActivityHeartbeat(ctx, activity.GetInfo(ctx).TaskToken)
	}}.run)
	log.Printf("taking work from the queue %s, in %s", c.Queue, c.Folder)
	stop := make(chan any)
	context.AfterFunc(ctx, func() { close(stop) })
	return w.Run(stop)
}

var workerOptions = worker.Options{
	MaxConcurrentActivityExecutionSize: 1, // A step uses every core.
	// On so busy a machine, starting hundreds of shards may take more than the default second.
	DeadlockDetectionTimeout: time.Minute,
}

// A registry is a worker, or the SDK's test environment.
type registry interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
	RegisterActivityWithOptions(any, activity.RegisterOptions)
}

func register(r registry, run func(context.Context, step) (reply, error)) {
	r.RegisterWorkflowWithOptions(runJob, workflow.RegisterOptions{Name: workflowName})
	r.RegisterActivityWithOptions(run, activity.RegisterOptions{Name: activityName})
}

// A runner gives each step a process of its own, which is confined to the folder,
// returns all its memory, and can run out of it without ending the worker.
type runner struct {
	program, folder string
	heartbeat       func(context.Context) error
}

// run is the activity.
func (w runner) run(ctx context.Context, t step) (reply, error) {
	info, start := activity.GetInfo(ctx), time.Now()
	log.Printf("%s: %v: attempt %d", info.WorkflowExecution.ID, t, info.Attempt)
	ctx, stop := context.WithCancelCause(ctx)
	var heart sync.WaitGroup
	heart.Go(func() { stop(keepAlive(ctx, t.Order.Timeout, w.heartbeat)) })
	defer heart.Wait()
	defer stop(nil)
	r, err := w.execute(ctx, t)
	switch {
	case ctx.Err() != nil:
		return r, context.Cause(ctx)
	case err != nil:
		return r, temporal.NewApplicationError(onThisHost(err.Error()), machineFault)
	case r.Fault == machineFault:
		return r, temporal.NewApplicationError(onThisHost(r.Message), machineFault)
	case r.Fault != "":
		return r, temporal.NewNonRetryableApplicationError(r.Message, r.Fault, nil)
	}
	outcome := "done"
	if r.Kept {
		outcome = "kept"
	}
	log.Printf("%s: %v: %s in %v", info.WorkflowExecution.ID, t, outcome, time.Since(start).Round(time.Millisecond))
	return r, nil
}

func (w runner) execute(ctx context.Context, t step) (r reply, _ error) {
	var out, notices bytes.Buffer
	process := exec.CommandContext(ctx, w.program, "step")
	process.Dir, process.Stdout, process.Stderr = w.folder, &out, &notices
	process.Env = slices.DeleteFunc(process.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "TEMPORAL_") })
	in, err := process.StdinPipe()
	if err != nil {
		return r, err
	}
	// The end of its input lets the process remove its draft. It is killed only if it lingers.
	process.Cancel, process.WaitDelay = in.Close, 10*time.Second
	if err := process.Start(); err != nil {
		return r, err
	}
	if err := errors.Join(json.NewEncoder(in).Encode(t), process.Wait()); err != nil {
		return r, fmt.Errorf("the process of %v ended: %w\n%s", t, err, shorten(notices.String()))
	}
	err = json.Unmarshal(out.Bytes(), &r)
	if r.Message = shorten(r.Message); t.Kind == mergeStep {
		r.Notices = shorten(notices.String())
	}
	return r, err
}

// onThisHost says which of many machines has a fault.
func onThisHost(message string) string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s (on %s)", strings.TrimSpace(message), host)
}

// shorten keeps a text from swelling a job's history.
func shorten(text string) string {
	const most = 4000
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…\n"
	}
	return text
}
