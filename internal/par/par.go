// Package par runs numbered tasks on all cores.
//
// Callers cut their work into tasks by its size alone and add up partial
// results in task order. That keeps every result the same, bit for bit,
// whatever the number of threads.
package par

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls task(i) for every i in [0, n). After a failure it starts no more
// tasks, and it returns the error of the lowest-numbered task that failed.
func For(n int, task func(i int) error) error {
	if n == 1 {
		return task(0)
	}
	var (
		next   atomic.Int64
		mu     sync.Mutex
		failed = n
		first  error
	)
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if err := task(i); err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < failed {
					failed, first = i, err
				}
				mu.Unlock()
			}
		}
	}
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	return first
}

// Do runs some tasks as [For] does.
func Do(tasks ...func() error) error {
	return For(len(tasks), func(i int) error { return tasks[i]() })
}

// Count returns how many spans of the given size cover n items.
func Count(n, size int) int { return (n + size - 1) / size }

// Spans cuts [0, n) into spans of the given size, the last one shorter, and
// runs them as the tasks of [For].
func Spans(n, size int, task func(i, lo, hi int) error) error {
	return For(Count(n, size), func(i int) error {
		return task(i, i*size, min(n, (i+1)*size))
	})
}
