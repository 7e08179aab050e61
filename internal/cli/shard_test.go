package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/table"
)

// A shardFolder is where a test runs the command.
type shardFolder struct {
	*testing.T
	root string
}

func newShardFolder(t *testing.T, fit string) shardFolder {
	f := shardFolder{t, t.TempDir()}
	if err := os.CopyFS(f.root, os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	f.run("fit " + fit + " -o m.json")
	return f
}

func (f shardFolder) try(line string, env ...string) (string, error) {
	command := exec.CommandContext(f.Context(), "anamorph", strings.Fields(line)...)
	command.Dir, command.Env = f.root, append(os.Environ(), env...)
	output, err := command.CombinedOutput()
	return string(output), err
}

func (f shardFolder) run(line string, env ...string) {
	f.Helper()
	if output, err := f.try(line, env...); err != nil {
		f.Fatalf("%s: %v\n%s", line, err, output)
	}
}

func (f shardFolder) wantSame(a, b string) {
	f.Helper()
	first, firstErr := os.ReadFile(filepath.Join(f.root, a))
	second, secondErr := os.ReadFile(filepath.Join(f.root, b))
	if firstErr != nil || secondErr != nil || len(first) == 0 || !bytes.Equal(first, second) {
		f.Errorf("%s and %s differ: %v, %v", a, b, firstErr, secondErr)
	}
}

// wantMergeToMatch runs a job whole and in shards, each on other threads, and returns the command that merges them.
func (f shardFolder) wantMergeToMatch(job string, shards int, formats ...string) (merge string) {
	f.Helper()
	merge = "merge"
	for i := shards; i >= 1; i-- {
		f.run(fmt.Sprintf("%s --shard %d/%d -o %[2]d.part", job, i, shards), fmt.Sprint("GOMAXPROCS=", i))
		merge += fmt.Sprintf(" %d.part", i)
	}
	for _, format := range formats {
		f.run(job + " -o one" + format)
		f.run(merge + " -o all" + format)
		f.wantSame("one"+format, "all"+format)
	}
	return merge
}

// writeSites writes a table of places over Jura, with text and some gaps.
func (f shardFolder) writeSites(name string, rows int) {
	text := []byte("id,Xloc,Yloc,share\n")
	for i := range rows {
		x := fmt.Sprint(1 + float64(i%173)/50)
		if i%97 == 5 {
			x = "NA"
		}
		text = fmt.Appendf(text, "\"s, %03d\",%s,%v,%v\n", i, x, 1+float64(i%181)/50, float64(i%3)/2)
	}
	if err := os.WriteFile(filepath.Join(f.root, name), text, 0o666); err != nil {
		f.Fatal(err)
	}
}

func TestMergeEqualsTheSingleRun(t *testing.T) {
	const grid = " --grid 1:4:0.25,1:5:0.25"
	tables, rasters := table.Extensions()
	grids := slices.Concat(rasters, tables)
	for _, c := range []struct {
		job     string
		shards  int
		formats []string
	}{
		{"predict m.json --cutoffs 1 --crs EPSG:32632" + grid, 3, grids},
		{"predict m.json --block 0.25 --points 2" + grid, 4, []string{".csv"}},
		{"predict m.json --grid 1:2:1,1 --ground", 5, []string{".csv"}},
		{"predict m.json --at few.csv", 3, tables},
		{"predict m.json --at few.csv --block 0.1 --points 2", 2, []string{".csv"}},
		{"predict m.json --at jura_test.csv --given Ni", 7, []string{".csv"}},
		{"predict m.json --at none.csv", 2, []string{".csv"}},
		{"predict m.json --at many.csv --quantiles 0.5", 3, []string{".csv"}}, // The reader gives it in two batches.
		{"simulate m.json -n 19 --seed 5" + grid, 3, grids},
		{"simulate m.json -n 2 --at few.csv", 4, tables},
		{"simulate m.json -n 11 --at few.csv --block 0.001 --points 2 --tonnage one-t.csv --cutoffs 1,20 --density 2 --mask share", 3, []string{".csv"}},
	} {
		t.Run(c.job, func(t *testing.T) {
			t.Parallel()
			f := newShardFolder(t, "jura_train.csv --coords Xloc,Yloc --vars Cd,Ni --warp log|pca --covariance spherical")
			for name, rows := range map[string]int{"none.csv": 0, "few.csv": 110, "many.csv": 34_000} {
				if strings.Contains(c.job, name) {
					f.writeSites(name, rows)
				}
			}
			merge := f.wantMergeToMatch(c.job, c.shards, c.formats...)
			if strings.Contains(c.job, "--tonnage") {
				f.run(merge + " --tonnage all-t.csv")
				f.wantSame("one-t.csv", "all-t.csv")
			}
		})
	}
}

func TestMergeUnderCovariatesAndDegrees(t *testing.T) {
	f := newShardFolder(t, "jura_train.csv --coords long,lat --lonlat --covariates Co --vars Cd --warp boxcox --covariance spherical")
	for _, table := range []string{"jura_test.csv", "sites.parquet", "sites.xlsx"} {
		if table != "jura_test.csv" {
			f.run("decluster jura_test.csv --coords Xloc,Yloc --vars Cd -o " + table)
		}
		f.wantMergeToMatch("predict m.json --at "+table, 3, filepath.Ext(table))
	}
	f.wantMergeToMatch("simulate m.json --at jura_test.csv -n 5", 2, ".csv")
}

func TestMergeRefusesPartsOfTwoVectorPaths(t *testing.T) {
	if len(vec.Paths()) == 1 {
		t.Skip("needs vector instructions")
	}
	f := newShardFolder(t, "walker_train.csv --coords X,Y --vars V --warp boxcox --covariance spherical")
	const job, narrow = "predict m.json --grid 1:260:20,1:300:20", "ANAMORPH_VECTOR=go"
	f.run(job+" --shard 1/2 -o 1.part", narrow)
	f.run(job + " --shard 2/2 -o 2.part")
	if output, err := f.try("merge 1.part 2.part -o all.csv"); err == nil || !strings.Contains(output, "2.part does not belong with 1.part: it computes with") {
		t.Errorf("got %v: %s", err, output)
	}
	// The merge's own path does not matter.
	f.run(job+" --shard 2/2 -o 2.part", narrow)
	f.run(job+" -o one.csv", narrow)
	f.run("merge 1.part 2.part -o all.csv")
	f.wantSame("one.csv", "all.csv")
}

func TestMergeRefusesPartsOfTwoDevelopmentBuilds(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs a program that runs with a byte added")
	}
	f := newShardFolder(t, "walker_train.csv --coords X,Y --vars V --warp boxcox --covariance spherical")
	var program bytes.Buffer
	other := filepath.Join(t.TempDir(), "anamorph")
	if err := copyProgram(&program); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(other, append(program.Bytes(), 0), 0o777); err != nil {
		t.Fatal(err)
	}
	const job = "predict m.json --grid 1:260:20,1:300:20"
	f.run(job + " --shard 1/2 -o 1.part")
	f.run(job + " --shard 1/1 -o whole.part")
	t.Setenv("PATH", filepath.Dir(other))
	f.run(job + " --shard 2/2 -o 2.part")
	for parts, want := range map[string]string{
		"1.part 2.part": "2.part does not belong with 1.part: it is from anamorph",
		"whole.part":    "merge with the version that ran the shards",
	} {
		if output, err := f.try("merge " + parts + " -o all.csv"); err == nil || !strings.Contains(output, want) {
			t.Errorf("%s: got %v: %s", parts, err, output)
		}
	}
}

// A flag that the JSON leaves out, or writes without its value, would let the parts of two jobs be merged.
func TestEveryFlagIdentifiesTheJob(t *testing.T) {
	for _, command := range []jobCommand{new(predictCommand), new(simulateCommand)} {
		for _, flag := range newParser("anamorph", command).Model.Flags {
			if slices.Contains([]string{"help", "output", "at", "tonnage", "shard"}, flag.Name) {
				continue
			}
			before, _ := json.Marshal(command)
			if flag.Target.Kind() == reflect.Slice {
				flag.Target.Set(reflect.MakeSlice(flag.Target.Type(), 1, 1))
			} else if json.Unmarshal([]byte("true"), flag.Target.Addr().Interface()) != nil {
				flag.Target.Set(reflect.ValueOf(7).Convert(flag.Target.Type()))
			}
			if after, _ := json.Marshal(command); bytes.Equal(before, after) {
				t.Errorf("--%s does not show in %s", flag.Name, after)
			}
		}
	}
}
