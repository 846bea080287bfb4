package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/rhumb-geo/rhumb/internal/format/files"
	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// runBatch answers each line that is not blank with one line, written before the next is read.
func (q *query) runBatch(ctx context.Context, in io.Reader) error {
	if q.output == "" {
		return q.answerAll(ctx, in, standardOutput{q.out, func() {}})
	}
	file, err := files.CreateAtomic(q.output)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := q.answerAll(ctx, in, file); err != nil {
		return err
	}
	return file.Commit()
}

func (q *query) answerAll(ctx context.Context, in io.Reader, out io.Writer) error {
	lines := bufio.NewReader(in)
	for number := 1; ; number++ {
		line, readErr := lines.ReadBytes('\n')
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return types.Errorf(types.GenericUserError, "cannot read standard input: %w", readErr)
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
			answer, err := q.answer(ctx, line, number)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if errors.Is(err, files.ErrOutputIsInput) {
				return err
			}
			if err != nil {
				answer = render.ErrorJSON(err)
			}
			if _, err := out.Write(answer); err != nil {
				return err
			}
		}
		if readErr != nil {
			return ctx.Err()
		}
	}
}

// answer holds the whole result, since an error in the last row replaces it.
func (q *query) answer(ctx context.Context, line []byte, number int) ([]byte, error) {
	var request struct {
		SQL *string `json:"sql"`
	}
	if err := json.Unmarshal(line, &request); err != nil || request.SQL == nil {
		if _, isSyntax := errors.AsType[*json.SyntaxError](err); !isSyntax {
			err = errors.New(`it has no text under "sql"`)
		}
		return nil, types.Errorf(types.GenericUserError, `line %d is not like {"sql": "SELECT 1"}: %w`, number, err)
	}
	stats := &table.Stats{}
	inputs := newInputs(unreadable{errors.New("--batch reads its statements there")})
	defer inputs.Close()
	statement, err := q.prepare(ctx, *request.SQL, inputs, stats)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	answer := boundedBuffer{limit: int64(q.memoryLimit)}
	err = drain(ctx, statement, render.NewJSON(&answer, statement.Fields(), q.writeOptions(ctx, stats).Stats))
	return answer.held, err
}

// boundedBuffer holds up to limit bytes, or any number if that is 0.
type boundedBuffer struct {
	held  []byte
	limit int64
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.limit > 0 && int64(len(b.held)+len(p)) > b.limit {
		return 0, types.Errorf(types.ExceededLocalMemoryLimit,
			"the result is larger than --memory-limit, and --batch holds each whole; run it without --batch")
	}
	b.held = append(b.held, p...)
	return len(p), nil
}
