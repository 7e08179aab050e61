package cli_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/anamorph/anamorph/internal/cli"
	"github.com/anamorph/anamorph/table"
)

func TestMain(m *testing.M) {
	// The race detector would otherwise hold every command for a second.
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0"); err != nil {
		panic(err)
	}
	testscript.Main(m, map[string]func(){"anamorph": func() { os.Exit(cli.Main()) }})
}

func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", filepath.Join(root, "examples"))
			env.Setenv("TESTDATA", filepath.Join(root, "internal", "cli", "testdata"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "agree": agree},
	})
}

// exits is the script command "exits CODE ARG…", which runs anamorph.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec("anamorph", args[1:]...)
	if fmt.Sprint(err) != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// agree is the script command "agree FILE A B TOLERANCE", which compares two columns.
func agree(ts *testscript.TestScript, _ bool, args []string) {
	tolerance, err := strconv.ParseFloat(args[3], 64)
	ts.Check(err)
	options := table.Options{Columns: []table.Column{{Name: args[1]}, {Name: args[2]}}}
	r, err := table.NewReader(strings.NewReader(ts.ReadFile(args[0])), args[0], options)
	ts.Check(err)
	b, err := r.Next()
	ts.Check(err)
	for i, want := range b.Columns[0] {
		if got := b.Columns[1][i]; math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > tolerance*(1+math.Abs(want)) {
			ts.Fatalf("row %d: %s is %v, and %s is %v", i+1, args[1], want, args[2], got)
		}
	}
}

func TestReadme(t *testing.T) { runPage(t, "README.md") }

func TestTutorial(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(runPage(t, "docs/tutorial.md"), "jura", "report.html"))
	if err != nil {
		t.Fatal(err)
	}
	for _, verdict := range []string{"<b>With care</b> for Cd.", "<b>Yes</b> for Ni and Zn."} {
		if !strings.Contains(string(page), verdict) {
			t.Errorf("the tutorial expects %s", verdict)
		}
	}
}

func TestMigrating(t *testing.T) { runPage(t, "docs/migrating.md") }

// runPage runs every anamorph command in a page of the manual, in order, in a
// folder that has the examples. It returns that folder.
func runPage(t *testing.T, path string) string {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs a POSIX shell")
	}
	text, err := os.ReadFile(filepath.Join("../..", path))
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	count := 0
	for line := range strings.Lines(strings.ReplaceAll(string(text), "\\\n", "")) {
		// This test binary is the same program, already built.
		line = strings.ReplaceAll(strings.TrimSpace(line), "go run ./cmd/anamorph ", "anamorph ")
		if !strings.HasPrefix(line, "anamorph ") || !strings.Contains(line, " -") && !strings.Contains(line, ".json") {
			continue
		}
		command := exec.CommandContext(t.Context(), "sh", "-c", line)
		command.Dir = folder
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
		count++
	}
	if count == 0 {
		t.Errorf("%s has no command", path)
	}
	return folder
}
