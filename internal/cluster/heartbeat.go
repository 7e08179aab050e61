package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"
)

// heartbeatInterval also bounds the wait for the news of a cancellation, which a heartbeat's answer brings.
const heartbeatInterval = 2 * time.Second

// keepAlive sends heartbeats until the context ends. It returns early, with the
// reason, if the step is no longer this worker's: the server says so, or has not
// been reached for the timeout and so gives the step to another.
//
// The SDK's own heartbeats let a worker that is cut off work on, and its merge
// could then replace the output of a later job.
func keepAlive(ctx context.Context, timeout time.Duration, send func(context.Context) error) error {
	deadline := time.Now().Add(timeout)
	for ticks := time.Tick(heartbeatInterval); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks:
		}
		limited, release := context.WithDeadline(ctx, deadline)
		err := send(limited)
		release()
		switch {
		case err == nil:
			deadline = time.Now().Add(timeout)
		case temporal.IsCanceledError(err) || errors.As(err, new(*serviceerror.NotFound)):
			return err
		case !time.Now().Before(deadline):
			return fmt.Errorf("the worker has not reached the server for %v: %w", timeout, err)
		}
	}
}
