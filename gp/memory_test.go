package gp

import (
	"runtime"
	"testing"
)

func TestSimulationBytesIsWhatIsHeld(t *testing.T) {
	held := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // The second empties the pools.
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	const n = 20_000
	m, targets := fit(t, lognormal(1, 100, 2, 1), Options{}), scatter(random(1), n, 2)
	before := held()
	s := must(m.Simulate(t.Context(), targets, SimulationOptions{}))
	if ratio := (held() - before) / float64(must(m.SimulationBytes(n, Block{}))); ratio < 1 || ratio > 1.3 {
		t.Errorf("a simulation holds %.2f times the estimate", ratio)
	}
	runtime.KeepAlive([]any{s, targets})
}
