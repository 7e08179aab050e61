//go:build unix

package cli_test

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/anamorph/anamorph/table"
)

// A victim is a command, in which @ stands for a folder, and the files that it writes there.
type victim struct {
	line  string
	files []string
}

// victims returns a command for each format, and map, on a grid of the given step.
func victims(t *testing.T, step string) (all []victim) {
	t.Helper()
	const fit = " ../../examples/walker_train.csv --coords X,Y --vars V --warp identity --covariance exponential"
	model, grid := filepath.Join(t.TempDir(), "m.json"), " --grid 1:250:"+step+",1:250:"+step
	if output, err := exec.CommandContext(t.Context(), "anamorph", append(strings.Fields("fit"+fit+" -o"), model)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, extension := range slices.Concat(table.Extensions()) {
		name := "a" + extension
		all = append(all, victim{"predict " + model + grid + " -o @/" + name, []string{name}})
	}
	return append(all, victim{"map" + fit + grid + " -o @", []string{"grid.csv", "grid.tif", "model.json", "report.html", "scores.json"}})
}

// prepare fills a folder with an earlier run's files, and returns the command, after any words of a shell.
func (v victim) prepare(t *testing.T, shell string) (command *exec.Cmd, folder string) {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs a POSIX shell")
	}
	folder = t.TempDir()
	for _, name := range v.files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("earlier"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return exec.CommandContext(t.Context(), "sh", "-c", shell+"exec anamorph "+strings.ReplaceAll(v.line, "@", folder)), folder
}

// drafts checks that the earlier files are untouched, and returns the names of any others.
func (v victim) drafts(t *testing.T, folder string) (others []string) {
	t.Helper()
	for _, name := range v.files {
		if content, err := os.ReadFile(filepath.Join(folder, name)); string(content) != "earlier" {
			t.Fatalf("%s changed %s: %v", v.line, name, err)
		}
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !slices.Contains(v.files, entry.Name()) {
			others = append(others, entry.Name())
		}
	}
	return others
}

func (v victim) awaitDraft(t *testing.T, folder string) {
	t.Helper()
	for wait := 0; v.drafts(t, folder) == nil; wait++ {
		if time.Sleep(time.Millisecond); wait > 60_000 {
			t.Fatalf("%s wrote nothing", v.line)
		}
	}
}

// A limit on the size of files fails a write midway, as a full disk does. On the
// coarse grid map's grids fit, and only a later file fails.
func TestFullDiskLeavesEarlierOutputs(t *testing.T) {
	for _, v := range append(victims(t, "5"), victims(t, "100")[6]) {
		command, folder := v.prepare(t, "ulimit -f 8; ")
		output, _ := command.CombinedOutput()
		if left := v.drafts(t, folder); command.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), "cannot write "+folder) || left != nil {
			t.Errorf("%s left %v, and said %s", v.line, left, output)
		}
	}
}

func TestKillLeavesEarlierOutputs(t *testing.T) {
	for _, v := range victims(t, "0.25") {
		command, folder := v.prepare(t, "")
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		v.awaitDraft(t, folder)
		_, _ = command.Process.Kill(), command.Wait()
		left := v.drafts(t, folder)
		if left == nil || slices.ContainsFunc(left, func(name string) bool { return !strings.HasPrefix(name, ".anamorph-") }) {
			t.Errorf("%s left %v", v.line, left)
		}
	}
}

// signalMidway signals a command that waits for more input with its output half written.
func signalMidway(t *testing.T, shell string, sign os.Signal) (command *exec.Cmd, input io.Closer, left func() []string) {
	t.Helper()
	v := victim{line: "forward testdata/version1.json - -o @/out.csv"}
	command, folder := v.prepare(t, shell)
	pipe, err := command.StdinPipe()
	if err := errors.Join(err, command.Start()); err != nil {
		t.Fatal(err)
	}
	_, err = io.WriteString(pipe, "Cd,Zn,Cu\n"+strings.Repeat("1,50,20\n", 100_000))
	v.awaitDraft(t, folder)
	if err := errors.Join(err, command.Process.Signal(sign)); err != nil {
		t.Fatal(err)
	}
	return command, pipe, func() []string { return v.drafts(t, folder) }
}

func TestInterruptLeavesNoFile(t *testing.T) {
	for _, sign := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if sign == syscall.SIGHUP && signal.Ignored(sign) {
			continue
		}
		command, _, left := signalMidway(t, "", sign)
		if err := command.Wait(); command.ProcessState.ExitCode() != 130 || left() != nil {
			t.Errorf("%v: ended with %v and left %v", sign, err, left())
		}
	}
}

func TestIgnoredHangUpStopsNothing(t *testing.T) {
	command, input, left := signalMidway(t, "trap '' HUP; ", syscall.SIGHUP)
	if err := errors.Join(input.Close(), command.Wait()); err != nil || !slices.Equal(left(), []string{"out.csv"}) {
		t.Errorf("ended with %v and left %v", err, left())
	}
}

func TestClosedPipeLeavesEarlierOutputs(t *testing.T) {
	for _, v := range append(victims(t, "50"), victim{line: "predict --help"}) {
		if rest, ok := strings.CutPrefix(v.line, "predict"); ok && v.files != nil {
			v.line = "simulate" + rest + " -n 1 --block 50 --tonnage - --cutoffs 0 --density 1"
		}
		command, folder := v.prepare(t, "")
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		command.Stdout = writer
		_, _, _ = reader.Close(), command.Run(), writer.Close()
		if diff := cmp.Diff([]any{141, []string(nil)}, []any{command.ProcessState.ExitCode(), v.drafts(t, folder)}); diff != "" {
			t.Errorf("%s: %s", v.line, diff)
		}
	}
}
