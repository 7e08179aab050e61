// Command anamorph-cluster spreads anamorph's predict and simulate over many
// machines, through a Temporal server. docs/cluster.md says how to run it.
package main

import (
	"os"

	"github.com/anamorph/anamorph/internal/cluster"
)

func main() { os.Exit(cluster.Main()) }
