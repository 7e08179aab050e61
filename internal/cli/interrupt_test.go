package cli

import (
	"context"
	"errors"
	"testing"
)

func TestAnInterruptDoesNotWaitForTheWork(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := unlessInterrupted(ctx, func() (int, error) {
		interrupt()
		<-t.Context().Done()
		return 1, nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
