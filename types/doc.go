// Package types holds rhumb's SQL types, their values and the columns that carry them.
//
// # Ownership
//
// Values are views. A string, a byte slice, an array or a [Geometry] in a [Column] points into memory
// that the column's producer reuses, so it is valid only until that producer is called again.
// To keep a value longer, copy it with a [Builder] or [Arena.Clone].
//
// Columns and values are read-only once produced, so goroutines may share them.
// An [Arena] and a [Builder] belong to one goroutine.
package types
