package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/format/files"
)

// Record asks the reference for the answers that cases lack, and writes each family that gained one
// to FAMILY.jsonl in the folder. Cases that have an answer are written as they were read, so cases
// must hold all of each such file. It returns the number of new answers.
//
// Statements that get no answer are an error, after the others are saved.
func Record(ctx context.Context, cases []Case, reference Engine, folder string) (added int, _ error) {
	asked, err := each(ctx, cases, func(c Case) Outcome {
		if c.hasAnswer() {
			return Outcome{Case: c}
		}
		answer, err := reference(ctx, c.SQL)
		if err != nil {
			return Outcome{Case: c, Problem: fmt.Errorf("%s got no answer: %w", c.ID, err)}
		}
		return Outcome{Case: c.answered(answer)}
	})
	if err != nil {
		return 0, err
	}
	lines, changed := map[string][]string{}, map[string]bool{}
	var unanswered error
	for i, outcome := range asked {
		c := outcome.Case
		if c.hasAnswer() && !cases[i].hasAnswer() {
			c.line, changed[c.Family] = c.encode(), true
			added++
		}
		if c.line != nil {
			lines[c.Family] = append(lines[c.Family], string(c.line)+"\n")
		}
		unanswered = cmp.Or(unanswered, outcome.Problem)
	}
	for family := range changed {
		if err := writeFile(filepath.Join(folder, family+".jsonl"), strings.Join(lines[family], "")); err != nil {
			return 0, err
		}
	}
	return added, unanswered
}

// encode returns the case as a line, with the keys of its old line that Case does not know.
func (c Case) encode() []byte {
	line := encodeJSON(c)
	var known, old map[string]json.RawMessage
	if json.Unmarshal([]byte(line), &known) == nil && json.Unmarshal(c.line, &old) == nil {
		for _, key := range slices.Sorted(maps.Keys(old)) {
			if known[key] == nil {
				line = strings.TrimSuffix(line, "}") + "," + encodeJSON(key) + ":" + string(old[key]) + "}"
			}
		}
	}
	return []byte(line)
}

func writeFile(path, text string) error {
	file, err := files.CreateAtomic(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := io.WriteString(file, text); err != nil {
		return err
	}
	return file.Commit()
}
