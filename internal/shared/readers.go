package shared

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// RunReader runs another project's program, such as gdalinfo, and returns what
// it prints. Any warning fails the test. The programs are those of the conda
// environment that ANAMORPH_READERS names, as in CI; without it the test skips.
func RunReader(t testing.TB, program string, args ...string) []byte {
	t.Helper()
	environment := os.Getenv("ANAMORPH_READERS")
	if environment == "" {
		t.Skip("needs ANAMORPH_READERS to name a conda environment with libgdal-core, vtk-base, pyarrow and openpyxl")
	}
	var warnings strings.Builder
	command := exec.CommandContext(t.Context(), filepath.Join(environment, "bin", program), args...)
	command.Env = append(os.Environ(), "PROJ_DATA="+filepath.Join(environment, "share", "proj"), "GDAL_DATA="+filepath.Join(environment, "share", "gdal"))
	command.Stderr = &warnings
	output, err := command.Output()
	if err != nil || warnings.Len() > 0 {
		t.Fatalf("%s %q: %v\n%s", program, args, err, &warnings)
	}
	return output
}
