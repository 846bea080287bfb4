// Package crosscheck has only tests: those that walk the whole registry, rhumb's additions included.
// A new function is covered by being declared.
package crosscheck
