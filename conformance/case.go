// Package conformance checks a registry against answers recorded from Presto Java, and compares
// rhumb with running Presto servers. README.md describes the cases.
//
// To hold your own registry to Presto's answers, call [Verify] from a test.
package conformance

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/registry"
)

//go:embed cases postgis/*.jsonl
var recorded embed.FS

// Case is a statement, with its answer unless that is yet to be recorded.
type Case struct {
	ID string `json:"id"`
	// Family is the name of the case's file, without the extension.
	Family string `json:"-"`
	SQL    string `json:"sql"`
	// Match says how answers are compared. It is [Shape] when empty.
	Match Match `json:"match,omitempty"`
	// Tolerance is the relative error allowed in a double. It is 1e-9 when zero.
	Tolerance float64 `json:"tolerance,omitempty"`
	Answer
	// Also is a second accepted set of rows.
	Also [][]any `json:"also,omitempty"`
	// Java is what Presto answered where the case asks for something else, and Why says why.
	Java *Answer `json:"java,omitempty"`
	Why  string  `json:"why,omitempty"`

	line []byte // as read from a .jsonl file
}

// Answer is a statement's rows or its error. Values are as encoding/json decodes them, with
// numbers as [json.Number].
type Answer struct {
	// Types is nil when a case leaves them unchecked.
	Types []string `json:"types,omitempty"`
	Rows  [][]any  `json:"rows,omitzero"`
	Error *Failure `json:"error,omitempty"`

	calls []*registry.Function // what a local statement bound
}

// Failure is a statement's error. Only the codes of two failures are compared.
type Failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Match is a way to compare two answers.
type Match string

// The ways to compare.
const (
	// Exact wants equal values, and doubles within the tolerance.
	Exact Match = "exact"
	// Set is Exact with an array's elements in any order.
	Set Match = "set"
	// Shape is Exact, but that geometries need only have the same kind and the same points.
	Shape Match = "shape"
	// Points is Shape for geometries of any kind.
	Points Match = "points"
	// Open takes any rows, or an INVALID_FUNCTION_ARGUMENT error.
	Open Match = "open"
)

func (c Case) match() Match { return cmp.Or(c.Match, Shape) }

func (c Case) hasAnswer() bool { return c.Rows != nil || c.Error != nil || c.Match == Open }

// Recorded returns the cases recorded from Presto.
func Recorded() ([]Case, error) { return Load(recorded, "cases") }

// Required returns the cases that a registry must pass: those of [Recorded], and if it has any function
// of the origin [registry.Rhumb] also those recorded from PostGIS for rhumb's additions.
func Required(functions *registry.Registry) ([]Case, error) {
	cases, err := Recorded()
	isAddition := func(f registry.Function) bool { return f.Origin == registry.Rhumb }
	if err != nil || !slices.ContainsFunc(functions.Functions(), isAddition) {
		return cases, err
	}
	additions, err := Load(recorded, "postgis")
	return append(cases, additions...), err
}

// Load reads the .jsonl and .sql files directly in a folder, or one such file. A statement of
// NAME.sql that is also in NAME.jsonl, as it is after recording, is loaded from there alone.
func Load(files fs.FS, name string) ([]Case, error) {
	names, err := caseFiles(files, name)
	if err != nil {
		return nil, err
	}
	var all []Case
	inJSON := map[[2]string]bool{}
	for _, file := range names {
		cases, err := readFile(files, file)
		if err != nil {
			return nil, err
		}
		for _, c := range cases {
			if key := [2]string{c.Family, c.SQL}; c.line != nil || !inJSON[key] {
				all, inJSON[key] = append(all, c), c.line != nil
			}
		}
	}
	return all, nil
}

// caseFiles returns sorted names, so NAME.jsonl comes before NAME.sql.
func caseFiles(files fs.FS, name string) ([]string, error) {
	info, err := fs.Stat(files, name)
	if err != nil {
		return nil, err
	}
	folder := name
	if !info.IsDir() {
		folder = path.Dir(name)
	}
	entries, err := fs.ReadDir(files, folder)
	var names []string
	for _, entry := range entries {
		file := path.Join(folder, entry.Name())
		isWanted := info.IsDir() || file == name || (path.Ext(name) == ".sql" && entry.Name() == familyOf(name)+".jsonl")
		if extension := path.Ext(file); isWanted && !entry.IsDir() && (extension == ".jsonl" || extension == ".sql") {
			names = append(names, file)
		}
	}
	return names, err
}

func familyOf(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func readFile(files fs.FS, name string) ([]Case, error) {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	read := readCases
	if path.Ext(name) == ".sql" {
		read = readStatements
	}
	cases, err := read(bytes.TrimPrefix(text, []byte("\uFEFF")), familyOf(name))
	if err != nil {
		return nil, fmt.Errorf("%s, %w", name, err)
	}
	return cases, nil
}

func readCases(text []byte, family string) (cases []Case, err error) {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		c := Case{ID: fmt.Sprintf("%s:%d", family, number), Family: family, line: line}
		if err := cmp.Or(decodeJSON(line, &c), c.check()); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func (c *Case) check() error {
	if strings.TrimSpace(c.SQL) == "" {
		return errors.New(`the case has no "sql"`)
	}
	if !slices.Contains([]Match{Exact, Set, Shape, Points, Open}, c.match()) {
		return fmt.Errorf("match %q is not exact, set, shape, points or open", c.Match)
	}
	return nil
}

func decodeJSON(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if rest := bytes.TrimSpace(text[decoder.InputOffset():]); len(rest) > 0 {
		return fmt.Errorf("%.40q follows the JSON value", rest)
	}
	return nil
}

// encodeJSON leaves < and > as they are, since statements are full of them.
func encodeJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
