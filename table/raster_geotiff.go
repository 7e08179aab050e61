package table

import (
	"bufio"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// geoTIFFFormat follows TIFF 6.0, BigTIFF and OGC GeoTIFF 1.1, with GDAL's tags
// for no-data and the bands' names.
//
// An image's rows run from north to south, and a grid's from south to north.
// Each row is a strip, and TIFF lets strips lie in any order, so the nodes are
// written as they come, after a directory that lists the strips backward.
var geoTIFFFormat = format{extensions: []string{".tif", ".tiff"}, raster: true, recordsCRS: true, check: checkGeoTIFF, start: startGeoTIFF}

func checkGeoTIFF(c *Contents) error {
	switch {
	case len(c.Axes) == 1, c.Grid != nil && !c.Grid.IsPlan():
		return errors.New("a GeoTIFF holds one level of a grid in plan; name a .vti, or give the grid a single level")
	case len(c.Names) > math.MaxUint16:
		return fmt.Errorf("a GeoTIFF holds at most %d bands, and this output has %d; name a .vti", math.MaxUint16, len(c.Names))
	case c.CRS != 0:
		return c.CRS.check()
	}
	return nil
}

type geoTIFFEncoder struct{ file *draft }

func startGeoTIFF(f *draft, c *Contents) (encoder, error) {
	out := bufio.NewWriter(f)
	d := newTIFFDirectory(c, false)
	if d.pixels+8*uint64(c.Rows)*uint64(len(c.Names)) > classicTIFFBytes {
		d = newTIFFDirectory(c, true)
	}
	d.write(out)
	return geoTIFFEncoder{f}, out.Flush()
}

// classicTIFFBytes is the size past which a file is a BigTIFF.
var classicTIFFBytes uint64 = math.MaxUint32

func (e geoTIFFEncoder) write(_ *Batch, columns [][]float64) error {
	return writePixels(e.file, columns)
}

// writePixels writes the bytes of the numbers, row after row.
func writePixels(out io.Writer, columns [][]float64) error {
	return writeSpans(out, len(columns[0]), len(columns), func(dst []byte, lo, hi int) ([]byte, error) {
		for i := lo; i < hi; i++ {
			for _, column := range columns {
				dst = appendFloat64(dst, column[i])
			}
		}
		return dst, nil
	})
}

func (geoTIFFEncoder) finish() error { return nil }

// appendFloat64 appends v in little-endian order. All gaps get the same bits.
func appendFloat64(dst []byte, v float64) []byte {
	const quietNaN = 0x7ff8 << 48
	if math.IsNaN(v) {
		return binary.LittleEndian.AppendUint64(dst, quietNaN)
	}
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
}

func newTIFFDirectory(c *Contents, big bool) *tiffDirectory {
	east, north, bands := c.Grid[0], c.Grid[1], len(c.Names)
	d := &tiffDirectory{big: big}
	rowBytes := 8 * uint64(east.Count) * uint64(bands)
	stripAt := func(row int) uint64 { return d.pixels + uint64(north.Count-1-row)*rowBytes }
	d.fields = []tiffField{
		repeated(256, tiffLong, 1, uint64(east.Count)),       // ImageWidth
		repeated(257, tiffLong, 1, uint64(north.Count)),      // ImageLength
		repeated(258, tiffShort, bands, 64),                  // BitsPerSample
		repeated(259, tiffShort, 1, 1),                       // Compression: none
		repeated(262, tiffShort, 1, 1),                       // PhotometricInterpretation: black is zero
		{273, d.offsetType(), north.Count, stripAt},          // StripOffsets
		repeated(277, tiffShort, 1, uint64(bands)),           // SamplesPerPixel
		repeated(278, tiffLong, 1, 1),                        // RowsPerStrip
		repeated(279, d.offsetType(), north.Count, rowBytes), // StripByteCounts
		repeated(282, tiffRational, 1, 1<<32|1),              // XResolution: 1/1
		repeated(283, tiffRational, 1, 1<<32|1),              // YResolution
		repeated(284, tiffShort, 1, 1),                       // PlanarConfiguration: a pixel's bands together
		repeated(296, tiffShort, 1, 1),                       // ResolutionUnit: none
		repeated(338, tiffShort, bands-1, 0),                 // ExtraSamples: not alpha
		repeated(339, tiffShort, bands, 3),                   // SampleFormat: IEEE
		doubles(33550, east.Step, north.Step, 0),             // ModelPixelScale
		doubles(33922, 0, 0, 0, east.First-east.Step/2, north.First+north.Step*(float64(north.Count)-0.5), 0), // ModelTiepoint: the north-west corner
		geoKeys(c.CRS),
		ascii(42112, bandNames(c.Names)), // GDAL_METADATA
		ascii(42113, "nan"),              // GDAL_NODATA
	}
	d.fields = slices.DeleteFunc(d.fields, func(f tiffField) bool { return f.count == 0 })
	d.pixels = d.pixelsAt()
	return d
}

// geoKeys returns the GeoKeyDirectory. Without a system it is left out: readers
// would make one up for it, and pixels are areas by default.
func geoKeys(crs CRS) tiffField {
	if crs == 0 {
		return tiffField{}
	}
	model, key := uint64(1), uint64(3072) // ProjectedCRSGeoKey
	if crs.IsGeographic() {
		model, key = 2, 2048 // GeodeticCRSGeoKey
	}
	keys := []uint64{
		1, 1, 1, 3, // version 1.1, with three keys
		1024, 0, 1, model, // GTModelTypeGeoKey
		1025, 0, 1, 1, // GTRasterTypeGeoKey: a pixel is an area
		key, 0, 1, uint64(crs),
	}
	return tiffField{34735, tiffShort, len(keys), func(i int) uint64 { return keys[i] }}
}

func bandNames(names []string) string {
	var text strings.Builder
	for band, name := range names {
		// GDAL unescapes an item's text once more after it has parsed the XML.
		fmt.Fprintf(&text, `<Item name="DESCRIPTION" sample="%d" role="description">%s</Item>`, band, escapeXML(escapeXML(name)))
	}
	return "<GDALMetadata>" + text.String() + "</GDALMetadata>"
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder never fails
	return escaped.String()
}
