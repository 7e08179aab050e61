package cli

import (
	"strings"
	"testing"
)

func TestASimulationMustFitInMemory(t *testing.T) {
	if err := checkMemory(1<<20, memoryLimit()); err != nil {
		t.Error(err)
	}
	if checkMemory(1<<60, memoryLimit()) == nil {
		t.Error("no limit was found")
	}
	if err := checkMemory(17.4e9, 8e9); err == nil || !strings.Contains(err.Error(), "over 17.4 GB of memory, and there are 8.0 GB") {
		t.Errorf("got %v", err)
	}
}
