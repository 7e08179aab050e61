// Anamorph learns invertible warpings from the units of a table's variables to
// a Gaussian scale, and applies them. Run it with --help for its commands.
package main

import (
	"os"

	"github.com/anamorph/anamorph/internal/cli"
)

func main() { os.Exit(cli.Main()) }
