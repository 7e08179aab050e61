package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/anamorph/anamorph/internal/cli"
)

// testTimeout is far beyond what any machine needs, since no test waits for it.
const testTimeout = 5 * time.Minute

const endlessJob = "predict m.json --grid 1:260:0.05,1:300:0.05 --block 5 -o all.csv"

func newEnvironment(run func(context.Context, step) (reply, error)) *testsuite.TestWorkflowEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment().SetTestTimeout(testTimeout)
	env.SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: workerOptions.DeadlockDetectionTimeout})
	register(env, run)
	return env
}

// inProcess runs a job in the SDK's test environment, through all its runs.
func inProcess(t *testing.T, o order, run func(context.Context, step) (reply, error)) (p progress, runs int, _ error) {
	for s := (state{Order: o}); ; {
		env := newEnvironment(run)
		env.ExecuteWorkflow(workflowName, s)
		runs++
		next, continues := errors.AsType[*workflow.ContinueAsNewError](env.GetWorkflowError())
		if !continues {
			err := env.GetWorkflowResult(&p)
			return p, runs, explain(err)
		}
		must(t, converter.GetDefaultDataConverter().FromPayloads(next.Input, &s))
	}
}

func (f folder) runner() runner {
	program, err := exec.LookPath("anamorph-cluster")
	must(f.T, err)
	return runner{program, f.root, func(context.Context) error { return nil }}
}

// submit runs a job's real steps, and counts their attempts.
func (f folder) submit(shards int, line string) (_ progress, attempts int, _ error) {
	var count atomic.Int64
	w := f.runner()
	p, _, err := inProcess(f.T, order{strings.Fields(line), shards, testTimeout}, func(ctx context.Context, t step) (reply, error) {
		count.Add(1)
		return w.run(ctx, t)
	})
	return p, int(count.Load()), err
}

func TestSubmittingAgainRedoesOnlyWhatIsNotSound(t *testing.T) {
	f := newFolder(t)
	job := "simulate m.json --grid 10:250:20,10:290:20 --block 20 -n 3 --cutoffs 0,300 --density 2"
	submit := func(kept int) {
		t.Helper()
		notices, _ := f.anamorph(job + " -o one.csv --tonnage one-t.csv")
		p, _, err := f.submit(4, job+" -o all.csv --tonnage all-t.csv")
		if want := (progress{4, kept, notices}); err != nil || p != want {
			t.Fatalf("got %+v, %v, want %+v", p, err, want)
		}
		f.wantSame("one.csv", "all.csv")
		f.wantSame("one-t.csv", "all-t.csv")
	}
	submit(0)
	submit(4)

	must(t, os.Remove(f.path("all.csv.parts/1-of-4.part")))
	damaged := f.read("all.csv.parts/2-of-4.part")
	damaged[len(damaged)-100] ^= 1
	f.write("all.csv.parts/2-of-4.part", damaged)
	f.write("all.csv.parts/4-of-4.part", f.read("all.csv.parts/3-of-4.part"))
	submit(1)

	job += " --seed 2"
	submit(0)
}

func TestBadInputFailsAtOnceInTheWordsOfAnamorph(t *testing.T) {
	f := newFolder(t)
	f.write("text.csv", []byte("X,Y\n1,1\n2,two\n"))
	f.write("far.csv", []byte("X,Y\n1,1\n1e9,2\n"))
	f.write("clash.csv", []byte("X,Y,V_sim1\n1,1,1\n"))
	for line, steps := range map[string]int{
		"predict absent.json --grid 1,1 -o a.csv":      1,
		"predict m.json --grid 1:9:1 -o a.csv":         1,
		"predict m.json --grid 1,1 -o a.doc":           1,
		"predict m.json --grid 1,1 -o absent/a.csv":    1,
		"predict m.json --at text.csv -o a.csv":        1,
		"simulate m.json --at clash.csv -n 1 -o a.csv": 1,
		"predict m.json --at far.csv -o a.csv":         2,
		"simulate m.json --at far.csv -n 1 -o a.csv":   2,
	} {
		want, code := f.anamorph(line)
		_, attempts, err := f.submit(1, line)
		if !strings.HasPrefix(want, fmt.Sprintln("anamorph:", err)) || cli.IsUsage(err) != (code == 2) || attempts != steps {
			t.Errorf("%s: after %d attempts got %v, want %s", line, attempts, err, want)
		}
	}
}

func TestWorkerStaysInItsFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("symbolic links need a privilege on Windows")
	}
	f := newFolder(t)
	f.write("../outside/m.json", f.read("m.json"))
	f.write("../outside/sites.csv", []byte("X,Y\n1,1\n"))
	for link, target := range map[string]string{
		"door": "../outside", "far.json": f.path("../outside/m.json"), "dangling.csv": "../outside/new.csv",
		"linked.csv.parts": "../outside", "near.json": "m.json",
	} {
		must(t, os.Symlink(target, f.path(link)))
	}
	for _, line := range []string{
		"predict ../outside/m.json --grid 1,1 -o a.csv",
		"predict far.json --grid 1,1 -o a.csv",
		"predict m.json --at door/sites.csv -o a.csv",
		"predict m.json --at door/../outside/sites.csv -o a.csv",
		"predict m.json --grid 1,1 -o door/a.csv",
		"predict m.json --grid 1,1 -o dangling.csv",
		"predict m.json --grid 1,1 -o linked.csv",
		"simulate m.json --grid 1,1 -n 1 --block 1 --cutoffs 0 --density 1 -o a.csv --tonnage door/t.csv",
	} {
		if _, attempts, err := f.submit(1, line); err == nil || attempts != 1 || !strings.Contains(err.Error(), "within the workers' folder") {
			t.Errorf("%s: after %d attempts got %v", line, attempts, err)
		}
	}
	// A link may also appear after the job has been checked, or among its parts.
	must(t, os.Mkdir(f.path("late.csv.parts"), 0o777))
	must(t, os.Symlink("../../outside/sites.csv", f.path("late.csv.parts/1-of-1.part")))
	if _, _, err := f.submit(1, "predict m.json --grid 1,1 -o late.csv"); err == nil {
		t.Error("a part was written through a link")
	}
	if f.count("../outside/*") != 2 || string(f.read("../outside/sites.csv")) != "X,Y\n1,1\n" {
		t.Error("the worker wrote outside its folder")
	}
	if _, _, err := f.submit(1, "predict near.json --grid 1,1 -o a.csv"); err != nil {
		t.Errorf("a link within the folder gives %v", err)
	}
	must(t, os.MkdirAll(f.path("a/b"), 0o777))
	must(t, os.Symlink("a/b", f.path("deep")))
	if _, _, err := f.submit(1, "predict m.json --grid 1,1 -o deep/../up.csv"); err != nil || f.count("a/up.csv") != 1 {
		t.Errorf("the parent of a linked folder gives %v", err)
	}
}

func TestWorkerNeedsNoTemporaryFolder(t *testing.T) {
	f := newFolder(t)
	f.write("sites.csv", []byte("id,X,Y\na,1,1\nb,5,9\n"))
	t.Setenv("TMPDIR", f.path("../absent"))
	for _, line := range []string{
		"simulate m.json -n 2 --at sites.csv -o a.xlsx", "predict m.json --at a.xlsx -o a.parquet", "predict m.json --at sites.csv -o a.dat",
		"simulate m.json -n 2 --grid 1:9:1,1:9:1 -o a.tif", "predict m.json --grid 1:9:1,1:9:1 -o a.vti",
	} {
		if _, _, err := f.submit(2, line); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestShardRefusesInputsThatChangedSinceTheCheck(t *testing.T) {
	f := newFolder(t)
	f.write("sites.csv", []byte("X,Y\n1,1\n"))
	w := f.runner()
	_, _, err := inProcess(t, order{strings.Fields("predict m.json --at sites.csv -o a.csv"), 1, testTimeout}, func(ctx context.Context, s step) (reply, error) {
		defer f.write("sites.csv", []byte("X,Y\n2,2\n"))
		return w.run(ctx, s)
	})
	if err == nil || !strings.Contains(err.Error(), "other inputs than the job began with") {
		t.Errorf("got %v", err)
	}
}

func TestFaultsOfOneWorkerNameIt(t *testing.T) {
	f := newFolder(t)
	host, err := os.Hostname()
	must(t, err)
	// The first is a mount point without its disk.
	for _, folder := range []string{"../outside", "../absent"} {
		_, _, err := inProcess(t, order{strings.Fields("predict m.json --grid 1,1 -o a.csv"), 1, testTimeout}, func(ctx context.Context, s step) (reply, error) {
			w := f.runner()
			if s.Kind == shardStep {
				w.folder = f.path(folder)
			}
			return w.run(ctx, s)
		})
		if err == nil || !strings.Contains(err.Error(), "(on "+host+")") {
			t.Errorf("%s: got %v", folder, err)
		}
	}
}

func TestCancellingBetweenTwoRuns(t *testing.T) {
	env := newEnvironment(func(context.Context, step) (reply, error) { return reply{}, nil })
	// The request comes with the result of the run's last shard.
	env.ExecuteWorkflow(func(ctx workflow.Context) (progress, error) {
		ctx, cancel := workflow.WithCancel(ctx)
		done := 0
		env.SetOnActivityCompletedListener(func(*activity.Info, converter.EncodedValue, error) {
			if done++; done == shardsPerRun {
				cancel()
			}
		})
		return runJob(ctx, state{Order: order{Shards: shardsPerRun + 1, Timeout: testTimeout}, Plan: plan{Digest: "d"}})
	})
	if err := env.GetWorkflowError(); !temporal.IsCanceledError(err) {
		t.Errorf("got %v", err)
	}
}

func TestTwoAttemptsAtOneShardLeaveASoundPart(t *testing.T) {
	f := newFolder(t)
	const job = "predict m.json --grid 1:260:3,1:300:3 -o "
	w := f.runner()
	_, _, err := inProcess(t, order{strings.Fields(job + "all.csv"), 1, testTimeout}, func(ctx context.Context, s step) (reply, error) {
		var twin sync.WaitGroup
		defer twin.Wait()
		twin.Go(func() {
			if _, err := w.run(ctx, s); err != nil {
				t.Error(err)
			}
		})
		return w.run(ctx, s)
	})
	must(t, err)
	f.anamorph(job + "one.csv")
	f.wantSame("one.csv", "all.csv")
}

func TestOnlyTheMachinesFaultsAreRetried(t *testing.T) {
	for errno, want := range map[syscall.Errno]string{syscall.ENOSPC: machineFault, syscall.EIO: machineFault, syscall.ENOENT: badInput} {
		if got := classify(t.Context(), fmt.Errorf("cannot write: %w", errno)); got != want {
			t.Errorf("%v is a %s", errno, got)
		}
	}
	attempts := 0
	_, _, err := inProcess(t, order{Shards: 1, Timeout: testTimeout}, func(context.Context, step) (reply, error) {
		attempts++
		return reply{}, temporal.NewApplicationError("the disk is full", machineFault)
	})
	if attempts != maxAttempts || err == nil || !strings.HasSuffix(err.Error(), "failed 10 times, the last time with: the disk is full") {
		t.Errorf("after %d attempts got %v", attempts, err)
	}
}

func TestManyShardsStayWithinTemporalsLimits(t *testing.T) {
	const shards = 2*shardsPerRun + 1
	var (
		mu            sync.Mutex
		pending, peak int
		seen          = map[string]int{}
		gate          = make(chan any)
	)
	p, runs, err := inProcess(t, order{Shards: shards, Timeout: testTimeout}, func(_ context.Context, s step) (reply, error) {
		mu.Lock()
		seen[s.String()]++
		if pending++; pending > peak {
			// The first shards are held, for long enough that any beyond the limit would start.
			if peak = pending; peak == maxPending {
				time.AfterFunc(200*time.Millisecond, func() { close(gate) })
			}
		}
		mu.Unlock()
		if s.Kind == shardStep {
			<-gate
		}
		mu.Lock()
		defer mu.Unlock()
		pending--
		return reply{Plan: plan{Digest: "d"}, Kept: s.Index%2 == 1}, nil
	})
	if err != nil || p.Done != shards || p.Kept != (shards+1)/2 || runs != 3 || peak > 500 {
		t.Errorf("got %+v and %v, in %d runs with up to %d pending", p, err, runs, peak)
	}
	for name, count := range seen {
		if count != 1 || len(seen) != shards+2 {
			t.Fatalf("of %d steps, %s ran %d times", len(seen), name, count)
		}
	}
}
