// Package csv reads and writes CSV and TSV, by the two passes of package textfile.
//
// The dialect is RFC 4180 as spreadsheets read it: CR, LF and CRLF all end a record, spaces around a
// cell do not count, and a quote is special only where it begins a cell. TSV may also have no
// quoting at all (quoting.go).
//
// Records are not split by encoding/csv, which cannot share a file among goroutines or tell NULL from
// empty text. It is the tests' reference. Even on one core (AMD EPYC, Go 1.26), the splitter here is
// 4.3 times as fast on short cells, and 1.25 times on quoted WKT. To measure that, with RHUMB_TEST_DATA set:
//
//	go test ./internal/format/csv -run '^$' -bench Splitters -cpu 1
package csv
