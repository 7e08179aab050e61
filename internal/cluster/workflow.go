package cluster

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/anamorph/anamorph/internal/part"
)

// Temporal allows a run 2,000 pending activities and advises at most 500. It
// warns of a history of 10,240 events or 10 MB, and takes messages up to 4 MB.
// A shard adds at most seven events, one of which holds the arguments.
const (
	maxPending   = 400
	shardsPerRun = 1000
	maxArgBytes  = 8000
)

const (
	workflowName = "anamorph-job"
	activityName = "anamorph-step"
	maxAttempts  = 10
	// These are the keys of a job's memo, which can be read while no worker runs.
	orderKey, progressKey = "order", "progress"
)

// An order is what a user submits.
type order struct {
	// Args is the command line of anamorph, from predict or simulate on.
	Args   []string
	Shards int
	// Timeout is how long a worker may be silent before its step goes to another.
	Timeout time.Duration
}

// progress counts the finished shards, and those of them whose part was there already.
type progress struct {
	Done, Kept int
	// Notices is what the merge printed.
	Notices string `json:",omitempty"`
}

// A state is what one run of the workflow hands to the next.
type state struct {
	Order    order
	Plan     plan
	Progress progress
}

// runJob is the workflow.
func runJob(ctx workflow.Context, s state) (progress, error) {
	var r reply
	if s.Plan == (plan{}) {
		if err := s.start(ctx, step{Kind: checkStep}).Get(ctx, &r); err != nil {
			return s.Progress, err
		}
		s.Plan = r.Plan
	}
	if err := s.runShards(ctx, min(s.Order.Shards, s.Progress.Done+shardsPerRun)); err != nil {
		return s.Progress, err
	}
	if ctx.Err() != nil { // It came with the last shard's result, and the next run would not hear of it.
		return s.Progress, ctx.Err()
	}
	if s.Progress.Done < s.Order.Shards {
		return s.Progress, workflow.NewContinueAsNewError(ctx, workflowName, s)
	}
	err := s.start(ctx, step{Kind: mergeStep}).Get(ctx, &r)
	s.Progress.Notices = r.Notices
	return s.Progress, err
}

// runShards finishes the shards up to last. A failure ends the workflow, which
// the shards that still run learn at their next heartbeat.
func (s *state) runShards(ctx workflow.Context, last int) (err error) {
	selector := workflow.NewSelector(ctx)
	finish := func(f workflow.Future) {
		var r reply
		if err = f.Get(ctx, &r); err != nil {
			return
		}
		if s.Progress.Done++; r.Kept {
			s.Progress.Kept++
		}
		err = workflow.UpsertMemo(ctx, map[string]any{progressKey: s.Progress})
	}
	for started := s.Progress.Done; s.Progress.Done < last && err == nil; selector.Select(ctx) {
		for started < min(last, s.Progress.Done+maxPending) {
			started++
			selector.AddFuture(s.start(ctx, step{Kind: shardStep, Index: started}), finish)
		}
	}
	return err
}

func (s *state) start(ctx workflow.Context, t step) workflow.Future {
	t.Order, t.Plan = s.Order, s.Plan
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		ActivityID:          t.String(),
		HeartbeatTimeout:    s.Order.Timeout,
		StartToCloseTimeout: 30 * 24 * time.Hour, // Temporal needs one, but it is heartbeats that show a step to be alive.
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: time.Minute, MaximumAttempts: maxAttempts},
	}), activityName, t)
}

const checkStep, shardStep, mergeStep = "check", "shard", "merge"

// A step is the work of one activity.
type step struct {
	Kind  string
	Index int // of a shard
	Order order
	Plan  plan
}

func (t step) shard() part.Shard { return part.Shard{Index: t.Index, Count: t.Order.Shards} }

func (t step) String() string {
	if t.Kind == shardStep {
		return fmt.Sprint(t.Kind, " ", t.shard())
	}
	return t.Kind
}

// A plan pins a job to the inputs and the program that its check met.
type plan struct{ Digest, Version, Arithmetic string }

// A reply is how a step ended.
type reply struct {
	Plan    plan   `json:",omitzero"`
	Kept    bool   `json:",omitempty"`
	Notices string `json:",omitempty"`
	// Fault is the kind of a failure, and Message its text.
	Fault   string `json:",omitempty"`
	Message string `json:",omitempty"`
}

// Only a fault of the machine is worth another attempt.
const badUsage, badInput, machineFault = "bad usage", "bad input", "machine fault"
