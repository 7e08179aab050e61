package anamorph

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/anamorph/anamorph/"

// mayImport lists the packages right below each one, as docs/architecture.md draws them.
// A package may import those, whatever they may, and the internal packages that are not listed.
var mayImport = map[string][]string{
	"cmd/anamorph":         {"internal/cli"},
	"cmd/anamorph-cluster": {"internal/cluster"},
	"internal/cluster":     {"internal/cli"},
	"internal/cli":         {"report", "table"},
	"report":               {"internal/draw"},
	"internal/draw":        {"validate"},
	"validate":             {"gp"},
	"gp":                   {"warp", "decluster"},
	"warp/warptest":        {"warp"},
	"warp":                 nil,
	"decluster":            nil,
	"table":                nil,
}

// libraryUsers confines the libraries for files, flags and clusters to some folders.
var libraryUsers = map[string][]string{
	"github.com/parquet-go/": {"table"},
	"github.com/alecthomas/": {"internal/cli", "internal/cluster"},
	"github.com/vbauerster/": {"internal/cli"},
	"go.temporal.io/":        {"internal/cluster", "internal/cluster/devserver"},
}

func isAbove(from, to string) bool {
	return slices.ContainsFunc(mayImport[from], func(next string) bool { return next == to || isAbove(next, to) })
}

func allowed(from, imported string) bool {
	if to, ours := strings.CutPrefix(imported, module); ours {
		_, listed := mayImport[to]
		return isAbove(from, to) || !listed && strings.HasPrefix(to, "internal/")
	}
	for library, users := range libraryUsers {
		if strings.HasPrefix(imported, library) {
			return slices.Contains(users, from)
		}
	}
	return true
}

// filesEndingIn lists those of the repository, without test data and hidden folders.
func filesEndingIn(t *testing.T, suffix string) (names []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case strings.HasSuffix(name, suffix):
			names = append(names, name)
		}
		return err
	})
	if err != nil || names == nil {
		t.Fatalf("found no %s files: %v", suffix, err)
	}
	return names
}

func TestImportsRunDownward(t *testing.T) {
	for _, name := range filesEndingIn(t, ".go") {
		if strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "bench/") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			if imported, _ := strconv.Unquote(spec.Path.Value); !allowed(path.Dir(name), imported) {
				t.Errorf("%s may not import %s", name, imported)
			}
		}
	}
}

func TestWrongImportsAreFound(t *testing.T) {
	for from, imported := range map[string]string{
		"warp": module + "gp", "gp": module + "table", "table": module + "warp", "internal/near": module + "warp",
		"validate": module + "internal/cli", "internal/cli": "go.temporal.io/sdk/client",
	} {
		if allowed(from, imported) {
			t.Errorf("%s may import %s", from, imported)
		}
	}
}
