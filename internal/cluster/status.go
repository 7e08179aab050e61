package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/client"
)

// jobFlags name a job that has been submitted.
type jobFlags struct {
	Output string `arg:"" help:"The job's -o or, if it has none, its --tonnage."`
	serverFlags
}

// A report is what the server knows of a job.
type report struct {
	order    order
	progress progress
	running  bool
	pending  []*workflow.PendingActivityInfo
}

func (f serverFlags) describe(ctx context.Context, server client.Client, name string) (r report, _ error) {
	d, err := server.DescribeWorkflow(ctx, f.workflowID(name), "")
	if _, unknown := errors.AsType[*serviceerror.NotFound](err); unknown {
		return r, fmt.Errorf("the queue %s has no job that writes %s", f.Queue, name)
	}
	if err != nil {
		return r, err
	}
	r.running, r.pending = d.Status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING, d.RawResponse.GetPendingActivities()
	return r, errors.Join(d.GetMemoValue(orderKey, &r.order), d.GetMemoValue(progressKey, &r.progress))
}

// visit hands over the report of the job, with the server.
func (f jobFlags) visit(ctx context.Context, use func(client.Client, report) error) error {
	server, err := f.dial(ctx)
	if err != nil {
		return err
	}
	defer server.Close()
	r, err := f.describe(ctx, server, f.Output)
	if err != nil {
		return err
	}
	return use(server, r)
}

type statusCommand struct{ jobFlags }

func (c *statusCommand) Run(ctx context.Context) error {
	return c.visit(ctx, func(server client.Client, r report) error {
		outcome, steps := "finished", []string{}
		if r.running {
			outcome, steps = "running", activeSteps(r.pending)
		} else if _, err := await(ctx, server.GetWorkflow(ctx, c.workflowID(c.Output), "")); err != nil {
			outcome = "stopped: " + err.Error()
		}
		fmt.Printf("Job     %s\nState   %s\nShards  %d of %d done, %d of them kept from earlier\n%s",
			strings.Join(r.order.Args, " "), outcome, r.progress.Done, r.order.Shards, r.progress.Kept, strings.Join(steps, ""))
		return nil
	})
}

// activeSteps has a line for each step that a worker has, or that has failed before.
func activeSteps(pending []*workflow.PendingActivityInfo) (lines []string) {
	for _, a := range pending {
		line := fmt.Sprintf("  %s, attempt %d, ", a.GetActivityId(), a.GetAttempt())
		switch {
		case a.GetState() == enums.PENDING_ACTIVITY_STATE_STARTED:
			line += "on " + a.GetLastWorkerIdentity()
		case a.GetLastFailure() != nil:
			line += "waiting"
		default:
			continue
		}
		if a.GetLastFailure() != nil {
			line += ", after: " + a.GetLastFailure().GetMessage()
		}
		lines = append(lines, line+"\n")
	}
	slices.Sort(lines)
	return lines
}

type cancelCommand struct{ jobFlags }

func (c *cancelCommand) Run(ctx context.Context) error {
	return c.visit(ctx, func(server client.Client, r report) error {
		if !r.running {
			return fmt.Errorf("the job that writes %s has ended already", c.Output)
		}
		return server.CancelWorkflow(ctx, c.workflowID(c.Output), "")
	})
}
