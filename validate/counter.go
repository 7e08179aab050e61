package validate

import "sync"

// A counter passes on the progress of several goroutines, one call at a time.
type counter struct {
	mu          sync.Mutex
	report      func(done, total int)
	done, total int
}

// newCounter takes a nil report to mean that nobody is told.
func newCounter(report func(done, total int), total int) *counter {
	c := &counter{report: report, total: total}
	c.add(0)
	return c
}

func (c *counter) add(steps int) {
	if c.report != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.done = min(c.done+steps, c.total)
		c.report(c.done, c.total)
	}
}
