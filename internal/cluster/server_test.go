// The server and its workers are other processes, so one run of these tests is enough.

//go:build unix && !race && !purego

package cluster

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"google.golang.org/protobuf/proto"

	"github.com/anamorph/anamorph/internal/cluster/devserver"
)

const apiKey = "a-key-that-stays-secret"

// A rig is a folder and a real server of the test's own.
type rig struct {
	folder
	server *devserver.Server
	logs   string
}

// A process is one of anamorph-cluster.
type process struct {
	*exec.Cmd
	log string
}

func (p process) output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

// signalMachine reaches the process and its steps.
func (p process) signalMachine(signal syscall.Signal) error {
	return syscall.Kill(-p.Process.Pid, signal)
}

func (r rig) start(line string) process {
	r.Helper()
	log, err := os.CreateTemp(r.logs, "")
	must(r.T, err)
	defer log.Close()
	p := process{exec.CommandContext(r.Context(), "anamorph-cluster", strings.Fields(line)...), log.Name()}
	p.Env = append(r.server.Environ(), "TEMPORAL_API_KEY="+apiKey, "TEMPORAL_TLS=false", "GOMAXPROCS=1") // One thread makes a shard last on any machine.
	p.Dir, p.Stdout, p.Stderr = r.root, log, log
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.Cancel = func() error { return p.signalMachine(syscall.SIGKILL) }
	must(r.T, p.Start())
	r.Cleanup(func() {
		_ = p.Wait() // The context has killed it, if it still ran.
		if strings.Contains(p.output(), apiKey) {
			r.Errorf("%s printed the API key", line)
		}
		if r.Failed() {
			r.Logf("%s:\n%s", line, p.output())
		}
	})
	return p
}

// expect waits for a process, and checks its exit code and what it printed.
func (r rig) expect(p process, code int, pattern string) {
	r.Helper()
	defer time.AfterFunc(3*time.Minute, func() { _ = p.Process.Kill() }).Stop()
	_ = p.Wait() // The code says it.
	if p.ProcessState.ExitCode() != code || !regexp.MustCompile(pattern).MatchString(p.output()) {
		r.Fatalf("%v ended with %v, and should end with %d and print %s", p.Args, p.ProcessState, code, pattern)
	}
}

func (r rig) until(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("gave up waiting until ", what)
		}
	}
}

func (r rig) dial() client.Client {
	c, err := r.server.Dial(r.Context())
	must(r.T, err)
	r.Cleanup(c.Close)
	return c
}

func TestRealServer(t *testing.T) {
	program, err := exec.LookPath("temporal")
	if err != nil && os.Getenv("ANAMORPH_REQUIRE_TEMPORAL") == "" {
		t.Skip("needs the program temporal on the PATH")
	}
	must(t, err)
	server, err := devserver.New(program, t.TempDir())
	must(t, err)
	must(t, server.Start(t.Context()))
	t.Cleanup(server.Kill)
	for _, c := range []struct {
		name string
		test func(rig)
	}{{"crashes", testCrashes}, {"cancelling", testCancelling}, {"history", testHistory}} {
		// The server belongs to the whole test, and outlives each of these.
		t.Run(c.name, func(sub *testing.T) { c.test(rig{newFolder(sub), server, sub.TempDir()}) })
	}
}

// freezeInMidShard stops all workers at a moment when one of them has written a
// draft, and no more, of its shard's part. It returns that one's place, and its shard.
func (r rig) freezeInMidShard(workers []process) (victim int, shard string) {
	latest := regexp.MustCompile(`(?s).*: (shard (\d)/4): attempt`)
	r.until("a worker is in mid-shard", func() bool {
		r.signalMachines(workers, syscall.SIGSTOP)
		busy := 0
		for i, w := range workers {
			if m := latest.FindStringSubmatch(w.output()); m != nil && r.count("all.csv.parts/"+m[2]+"-of-4.part") == 0 {
				busy, victim, shard = busy+1, i, m[1]
			}
		}
		if busy > 0 && busy == r.count("all.csv.parts/.anamorph-*") {
			return true
		}
		r.signalMachines(workers, syscall.SIGCONT)
		return false
	})
	return victim, shard
}

func (r rig) signalMachines(workers []process, signal syscall.Signal) {
	for _, w := range workers {
		must(r.T, w.signalMachine(signal))
	}
}

// testCrashes kills one of three workers in the middle of a shard, and then the server.
func testCrashes(r rig) {
	const job = "predict m.json --grid 1:260:2.5,1:300:3 --block 2 --points 4 -o "
	var workers []process
	for range 3 {
		workers = append(workers, r.start("worker ."))
	}
	server := r.dial()
	r.until("all three ask for work", func() bool {
		queue, err := server.DescribeTaskQueue(r.Context(), "anamorph", enums.TASK_QUEUE_TYPE_ACTIVITY)
		return err == nil && len(queue.GetPollers()) == 3
	})
	submit := r.start("submit --shards 4 --timeout 10s " + job + "all.csv")
	victim, lost := r.freezeInMidShard(workers)
	must(r.T, workers[victim].signalMachine(syscall.SIGKILL))
	workers = slices.Delete(workers, victim, victim+1)
	r.server.Kill()
	r.signalMachines(workers, syscall.SIGCONT)
	if r.count("all.csv") != 0 {
		r.Fatal("the job ended before the crashes")
	}
	must(r.T, r.server.Start(context.WithoutCancel(r.Context())))
	r.anamorph(job + "one.csv")
	r.expect(submit, 0, "Wrote all.csv")
	r.wantSame("one.csv", "all.csv")

	if !strings.Contains(workers[0].output()+workers[1].output(), lost+": attempt") {
		r.Errorf("no other worker took over %s", lost)
	}
	r.expect(r.start("status ./all.csv"), 0, "finished\nShards  4 of 4 done")
	if _, _, text := r.history("anamorph:all.csv"); !strings.Contains(text, "m.json") || strings.Contains(text, apiKey) || len(text) > 50_000 {
		r.Errorf("the history should have the arguments, but no key and no data, and has %d bytes", len(text))
	}

	must(r.T, os.Remove(r.path("all.csv.parts/2-of-4.part")))
	r.expect(r.start("submit --shards 4 "+job+"all.csv"), 0, "1 were computed and 3 kept")
	r.wantSame("one.csv", "all.csv")
	r.expect(r.start("submit --shards 4 predict m.json --grid 1:9:1 -o a.csv"), 2, "^anamorph: --grid needs first:last:step for each of X, Y\n")
	r.expect(r.start("status a.csv"), 0, "stopped: --grid needs")
	r.expect(r.start("status absent.csv"), 1, "no job that writes absent.csv")
	for _, w := range workers {
		must(r.T, w.Process.Signal(os.Interrupt))
		r.expect(w, 0, "")
	}
}

func testCancelling(r rig) {
	const endless = "--queue cancelling " + endlessJob
	drafts := func(count int) func() bool {
		return func() bool { return r.count("all.csv.parts/.anamorph-*") == count }
	}
	r.expect(r.start("submit --shards 2 --detach "+endless), 0, "has no worker yet")
	r.expect(r.start("submit --shards 3 "+endless), 1, "another job is writing all.csv")
	joined := r.start("submit --shards 2 " + endless)
	worker := r.start("worker . --queue cancelling")
	r.until("a shard runs", drafts(1))
	r.until("the second submit has joined", func() bool { return strings.Contains(joined.output(), "running already") })
	r.expect(r.start("status all.csv --queue cancelling"), 0, `running\nShards  0 of 2 .*\n  shard \d/2, attempt \d+, on `)
	r.expect(r.start("cancel all.csv --queue cancelling"), 0, "")
	r.expect(joined, 1, "the job was cancelled")
	r.until("the shard has stopped", drafts(0))

	submit := r.start("submit --shards 2 " + endless)
	r.until("a shard runs again", drafts(1))
	must(r.T, submit.Process.Signal(os.Interrupt))
	r.expect(submit, 130, "interrupted")
	r.until("the shard has stopped again", drafts(0))
	r.expect(r.start("status all.csv --queue cancelling"), 0, "stopped: the job was cancelled")

	r.expect(r.start("submit --shards 2 --detach "+endless), 0, "Started")
	r.until("a shard runs a third time", drafts(1))
	must(r.T, worker.Process.Kill())
	r.until("the shard has followed its worker, and removed its draft", drafts(0))
}

// testHistory measures what a shard adds to a history, at its worst: with the
// longest arguments, and with a workflow task for each shard.
func testHistory(r rig) {
	const shards = 30
	server := r.dial()
	w := worker.New(server, "history", worker.Options{MaxConcurrentActivityExecutionSize: 1})
	register(w, func(context.Context, step) (reply, error) {
		time.Sleep(20 * time.Millisecond)
		return reply{Plan: plan{strings.Repeat("d", 64), strings.Repeat("v", 50), strings.Repeat("a", 50)}}, nil
	})
	must(r.T, w.Start())
	defer w.Stop()
	c := submitCommand{serverFlags: serverFlags{Queue: "history"}}
	run, err := c.start(r.Context(), server, order{[]string{strings.Repeat("a", maxArgBytes)}, shards, testTimeout}, "long")
	must(r.T, err)
	_, err = await(r.Context(), run)
	must(r.T, err)
	events, largest, text := r.history(run.GetID())
	const others = 4 // The check and the merge, and the order twice at the start.
	if events*shardsPerRun/shards > 10_240 || len(text)*shardsPerRun/(shards+others) > 10<<20 || largest*maxPending > 4<<20 {
		r.Errorf("%d shards make %d events, of %d bytes in all and up to %d for a shard", shards, events, len(text), largest)
	}
}

// history returns a job's count of events, the size of the largest that starts a step, and all their bytes.
func (r rig) history(id string) (events, largest int, text string) {
	for all := r.dial().GetWorkflowHistory(r.Context(), id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); all.HasNext(); events++ {
		event, err := all.Next()
		must(r.T, err)
		encoded, err := proto.Marshal(event)
		must(r.T, err)
		if text += string(encoded); event.GetEventType() == enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED {
			largest = max(largest, len(encoded))
		}
	}
	return events, largest, text
}
