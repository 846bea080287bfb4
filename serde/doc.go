// Package serde converts geometries to and from Presto's serialized form, WKB, WKT, GeoJSON, GeoArrow
// arrays and go-geom. docs/formats.md describes each form. [ArrowReader] and [ArrowWriter] take whole
// record batches, with their other columns.
//
// The Read and Append functions behave as Presto's SQL functions do, which reorder rings and round
// numbers. For files there are [Decoder] and the AppendExact functions, which lose nothing.
//
// A reader copies what it needs into the given arena and keeps no reference to its input. Its errors
// have the code INVALID_FUNCTION_ARGUMENT. In what it returns, a line has no vertex or at least two,
// and a ring is closed and has at least three. All functions are safe for concurrent use.
package serde
