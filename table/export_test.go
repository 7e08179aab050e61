package table

import "testing"

// ForceBigTIFF makes every GeoTIFF of a test a BigTIFF.
func ForceBigTIFF(t *testing.T) {
	old := classicTIFFBytes
	classicTIFFBytes = 0
	t.Cleanup(func() { classicTIFFBytes = old })
}
