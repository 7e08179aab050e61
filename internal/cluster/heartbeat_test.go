package cluster

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"
)

func TestStepEndsWhenItIsNoLongerTheWorkers(t *testing.T) {
	const start, timeout, whole = 100 * time.Second, time.Minute, time.Hour
	refuse := func(err error) func(context.Context) error { return func(context.Context) error { return err } }
	hang := func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	for name, c := range map[string]struct {
		// After the start, heartbeats meet the trouble for as long as it lasts.
		trouble     func(context.Context) error
		lasts, want time.Duration
	}{
		"a short outage":        {refuse(serviceerror.NewUnavailable("")), timeout / 2, whole},
		"a long outage":         {refuse(serviceerror.NewUnavailable("")), whole, start + timeout},
		"no answer":             {hang, whole, start + timeout},
		"a cancellation":        {refuse(temporal.NewCanceledError()), whole, start + heartbeatInterval},
		"a step that has moved": {refuse(serviceerror.NewNotFound("")), whole, start + heartbeatInterval},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			ctx, cancel := context.WithTimeout(t.Context(), whole)
			defer cancel()
			err := keepAlive(ctx, timeout, func(ctx context.Context) error {
				if now := time.Since(began); now > start && now < start+c.lasts {
					return c.trouble(ctx)
				}
				return nil
			})
			if got := time.Since(began); got != c.want {
				t.Errorf("%s ends the step after %v with %v, want %v", name, got, err, c.want)
			}
		})
	}
}

func TestWorkerThatIsCutOffStopsItsStep(t *testing.T) {
	f := newFolder(t)
	w := f.runner()
	w.heartbeat = func(context.Context) error { return errors.New("no route") }
	_, _, err := inProcess(t, order{strings.Fields(endlessJob), 1, testTimeout}, func(ctx context.Context, s step) (reply, error) {
		if s.Kind == checkStep {
			return f.runner().run(ctx, s)
		}
		s.Order.Timeout = heartbeatInterval / 2
		_, err := w.run(ctx, s)
		return reply{}, temporal.NewNonRetryableApplicationError(err.Error(), badInput, nil)
	})
	if err == nil || !strings.Contains(err.Error(), "has not reached the server") || f.count("all.csv.parts/*.part") != 0 {
		t.Errorf("got %v", err)
	}
}
