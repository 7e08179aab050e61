package cli

import (
	"fmt"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// memoryLimit returns the bytes that this process may use: the machine's, or less in a
// container or a batch job.
func memoryLimit() uint64 {
	limit := uint64(math.MaxUint64)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := provider(); err == nil {
			limit = min(limit, bytes)
		}
	}
	return limit
}

// checkMemory refuses a simulation that the system would kill midway, without a word.
func checkMemory(needed, limit uint64) error {
	if needed <= limit {
		return nil
	}
	return fmt.Errorf("the simulation needs over %.1f GB of memory, and there are %.1f GB; take fewer targets, variables or points in a block",
		float64(needed)/1e9, float64(limit)/1e9)
}
