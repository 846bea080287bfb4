// Package style has tests of the source's style, for rules that no linter of golangci-lint holds.
package style
