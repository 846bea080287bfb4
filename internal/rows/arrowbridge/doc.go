// Package arrowbridge turns Arrow fields and arrays of any type into SQL fields and columns, and back.
//
// It knows no encoding of geometry. Wherever it meets a geometry, also within an array or a row, it calls
// a function that package serde gives it.
package arrowbridge
