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
	w := worker.New(server, c.Queue, worker.Options{
		MaxConcurrentActivityExecutionSize: 1,               // A step uses every core.
		MaxHeartbeatThrottleInterval:       2 * time.Second, // A heartbeat's answer brings the news of a cancellation.
	})
	register(w, runner{program, c.Folder}.run)
	log.Printf("taking work from the queue %s, in %s", c.Queue, c.Folder)
	stop := make(chan any)
	context.AfterFunc(ctx, func() { close(stop) })
	return w.Run(stop)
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
type runner struct{ program, folder string }

// run is the activity.
func (w runner) run(ctx context.Context, t step) (reply, error) {
	info, start := activity.GetInfo(ctx), time.Now()
	log.Printf("%s: %v: attempt %d", info.WorkflowExecution.ID, t, info.Attempt)
	defer beat(ctx)()
	r, err := w.execute(ctx, t)
	switch {
	case ctx.Err() != nil:
		return r, context.Cause(ctx)
	case err != nil:
		return r, temporal.NewApplicationError(err.Error(), machineFault)
	case r.Fault != "":
		return r, temporal.NewApplicationErrorWithOptions(r.Message, r.Fault, temporal.ApplicationErrorOptions{NonRetryable: r.Fault != machineFault})
	}
	outcome := "done"
	if r.Kept {
		outcome = "kept"
	}
	log.Printf("%s: %v: %s in %v", info.WorkflowExecution.ID, t, outcome, time.Since(start).Round(time.Millisecond))
	return r, nil
}

// beat sends heartbeats until it is stopped.
func beat(ctx context.Context) (stop func()) {
	done := make(chan any)
	go func() {
		for ticks := time.Tick(500 * time.Millisecond); ; {
			select {
			case <-ticks:
				activity.RecordHeartbeat(ctx)
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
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

// shorten keeps a text from swelling a job's history.
func shorten(text string) string {
	const most = 4000
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…\n"
	}
	return text
}
