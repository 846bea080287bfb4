// Package columnfile reads and writes Parquet and Arrow IPC files, and skips the parts of a Parquet
// file that its statistics place outside a scan's box filters. Package columnar is its public face.
package columnfile
