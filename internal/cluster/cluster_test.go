package cluster

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/anamorph/anamorph/internal/cli"
)

func TestMain(m *testing.M) {
	// The race detector would otherwise hold every command for a second.
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0"); err != nil {
		panic(err)
	}
	testscript.Main(m, map[string]func(){
		"anamorph":         func() { os.Exit(cli.Main()) },
		"anamorph-cluster": func() { os.Exit(Main()) },
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A folder is one that workers share. It starts with a model, m.json.
type folder struct {
	*testing.T
	root string
}

func newFolder(t *testing.T) folder {
	f := folder{t, t.TempDir()}
	samples, err := filepath.Abs("../../examples/walker_train.csv")
	must(t, err)
	must(t, os.Mkdir(f.path("outside"), 0o777))
	f.root = f.path("shared")
	must(t, os.Mkdir(f.root, 0o777))
	fit := exec.CommandContext(t.Context(), "anamorph", "fit", samples, "--coords", "X,Y", "--vars", "V",
		"--warp", "boxcox", "--covariance", "spherical", "-o", f.path("m.json"))
	must(t, fit.Run())
	return f
}

func (f folder) path(name string) string { return filepath.Join(f.root, name) }

// anamorph does a single run, and returns its standard error and exit code.
func (f folder) anamorph(line string) (string, int) {
	command := exec.CommandContext(f.Context(), "anamorph", strings.Fields(line)...)
	command.Dir = f.root
	output, _ := command.CombinedOutput()
	return string(output), command.ProcessState.ExitCode()
}

func (f folder) read(name string) []byte {
	f.Helper()
	content, err := os.ReadFile(f.path(name))
	must(f.T, err)
	return content
}

func (f folder) write(name string, content []byte) {
	f.Helper()
	must(f.T, os.WriteFile(f.path(name), content, 0o666))
}

func (f folder) wantSame(a, b string) {
	f.Helper()
	if !bytes.Equal(f.read(a), f.read(b)) {
		f.Errorf("%s and %s differ", a, b)
	}
}

func (f folder) count(pattern string) int {
	matches, _ := filepath.Glob(f.path(pattern))
	return len(matches)
}

func TestAnamorphDoesNotLinkTemporal(t *testing.T) {
	for command, want := range map[string]bool{"anamorph": false, "anamorph-cluster": true} {
		packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../cmd/"+command).Output()
		must(t, err)
		for _, module := range []string{"go.temporal.io/", "google.golang.org/grpc"} {
			if got := bytes.Contains(packages, []byte(module)); got != want {
				t.Errorf("%s links %s: %v", command, module, got)
			}
		}
	}
}

// withoutSettings hides the user's own settings for Temporal, and returns the path of an absent file of them.
func withoutSettings(t *testing.T) string {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "TEMPORAL_") {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	file := filepath.Join(t.TempDir(), "temporal.toml")
	t.Setenv("TEMPORAL_CONFIG_FILE", file)
	return file
}

func TestSettings(t *testing.T) {
	file := withoutSettings(t)
	o, err := serverFlags{}.options()
	if err != nil || o.HostPort != "127.0.0.1:7233" || o.Credentials != nil {
		t.Errorf("the default is %q, %v", o.HostPort, err)
	}
	must(t, os.WriteFile(file, []byte("[profile.default]\naddress = 'stated.invalid:1'\napi_key = 'secret'\n"), 0o600))
	o, err = serverFlags{}.options()
	if err != nil || o.HostPort != "stated.invalid:1" || o.Credentials == nil || o.ConnectionOptions.TLS == nil {
		t.Errorf("a key must give credentials and TLS, and gives %+v, %v", o.ConnectionOptions, err)
	}
	if o, _ = (serverFlags{Address: "flag.invalid:2"}).options(); o.HostPort != "flag.invalid:2" {
		t.Errorf("the flag gives %q", o.HostPort)
	}
	must(t, os.WriteFile(file, []byte("[profile.default]\napi_key = secret\n"), 0o600))
	if _, err = (serverFlags{}).options(); err == nil || strings.Contains(err.Error(), "secret") || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("a key without quotes gives %v", err)
	}
}

func TestSubmitRefusesBadUsageBeforeItConnects(t *testing.T) {
	const job = "predict m.json --grid 1,1 "
	for line, want := range map[string]string{
		"fit a.csv":                    "unexpected argument fit",
		job:                            "missing flags: --output",
		job + "-o a.csv --quantiles 2": "--quantiles must lie",
		job + "-o a.csv --shard 1/2":   "without --shard",
		job + "-o -":                   "- is not a file within",
		job + "-o ../a.csv":            "../a.csv is not a file within",
		job + "-o " + strings.Repeat("a", maxArgBytes): "longer than the limit",
	} {
		c := submitCommand{Shards: 2, Timeout: testTimeout, Job: strings.Fields(line)}
		if _, _, err := c.order(); !cli.IsUsage(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
