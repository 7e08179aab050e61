// Package table reads named columns from tables, and writes the tables again
// with more columns. Both run in batches of bounded size, on all cores.
//
// A [Reader] takes separated text, Geo-EAS, xlsx and Parquet, and tells them by
// their first bytes. It finds the header by the names that it is asked for.
// Numbers come as columns, with NaN for a gap. A cell that is neither a number
// nor a gap is an [*Error], unless its [Column] takes limits or text.
//
// A [Destination] is a file in the format that its extension picks: one of those
// four or, for a grid, GeoTIFF or VTK image data. Its [Writer] passes the input's
// cells through, and appends numbers that read back exactly. An [Output] makes
// any file appear whole or not at all, and [Drafts] do so for several together.
// The path "-" stands for standard input or output.
package table
