// Package hardshapes has only tests. They call the functions that make geometry on seeded input of the kinds that
// break floating-point algorithms, and hold each result to an oracle that shares no code with those functions.
// docs/checks.md gives the rates.
package hardshapes
