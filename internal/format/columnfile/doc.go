// Package columnfile reads and writes Parquet and Arrow IPC files, and skips the parts of a Parquet
// file that its statistics place outside a scan's box filters. Package columnar is its public face.
//
// A scan goes through parts, which are row groups or record batches. Each column of a part is divided
// into segments, such as pages, which any reader's thread may load (scan.go).
//
// # Two page readers
//
// arrow-go can read any column, and is the tests' reference. Flat columns of numbers, text or WKB that
// are stored plainly or through a dictionary are read directly (page.go): a value stays where
// decompression put it, buffers are reused, and threads share the pages of one column chunk.
//
// On one core (AMD EPYC, Go 1.26), the direct reader is this many times as fast on the benchmark's tables:
//
//	WKB points, Snappy   5.3     text      4.0
//	WKB points, zstd     4.9     doubles   1.7
//	WKB lines            1.9     integers  1.4
//	WKB polygons         1.7
//
// To measure that, after `make bench-tables`:
//
//	go test ./internal/format/columnfile -run '^$' -bench PageReaders -cpu 1
package columnfile
