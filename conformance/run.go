package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rhumb-geo/rhumb/registry"
)

// Engine answers statements, several at once. A statement's own failure is an [Answer];
// an error means that the engine gave none.
type Engine func(ctx context.Context, sql string) (Answer, error)

// Outcome is how one case went.
type Outcome struct {
	Case Case
	Got  Answer
	// Problem is nil if the case passed or is a known difference.
	Problem error
	// Known is the reason for a known difference.
	Known string
}

// Verify runs the [Required] cases on a registry. It returns nil if all pass, and otherwise an error
// whose text is the report.
func Verify(ctx context.Context, functions *registry.Registry) error {
	cases, err := Required(functions)
	if err != nil {
		return err
	}
	report, err := Run(ctx, cases, Local(functions, Options{}))
	if err != nil || report.Failed() == 0 {
		return err
	}
	const failuresShown = 20
	return errors.New(strings.TrimSpace(report.Text(failuresShown)))
}

// Run holds an engine to the cases' answers. Its only error is the context's.
func Run(ctx context.Context, cases []Case, engine Engine) (Report, error) {
	return each(ctx, cases, func(c Case) Outcome { return try(ctx, c, engine) })
}

// RunAgainst is [Run] with the reference's answers in place of the cases'. Where the reference
// still gives an answer that a case overrules, the case's answer stands.
func RunAgainst(ctx context.Context, cases []Case, engine, reference Engine) (Report, error) {
	return each(ctx, cases, func(c Case) Outcome {
		answer, err := reference(ctx, c.SQL)
		if err != nil {
			return Outcome{Case: c, Problem: fmt.Errorf("the reference gave no answer: %w", err)}
		}
		if c.Match != Open && !c.overrules(ctx, answer) {
			c = c.answered(answer)
		}
		return try(ctx, c, engine)
	})
}

func (c Case) overrules(ctx context.Context, answer Answer) bool {
	return c.Java != nil && Case{SQL: c.SQL, Match: c.Match, Answer: *c.Java}.Compare(ctx, answer) == nil
}

// answered returns the case with Presto's answer. If Presto failed internally, any answer will do.
func (c Case) answered(answer Answer) Case {
	c.Answer, c.Match, c.Java, c.Why = answer, c.match(), nil, ""
	if answer.Error != nil && answer.Error.Code == internalError {
		c.Answer, c.Match, c.Java = Answer{}, Open, &answer
	}
	return c
}

func try(ctx context.Context, c Case, engine Engine) Outcome {
	got, err := engine(ctx, c.SQL)
	if err != nil {
		return Outcome{Case: c, Problem: fmt.Errorf("no answer: %w", err)}
	}
	outcome := Outcome{Case: c, Got: got, Problem: c.Compare(ctx, got)}
	if reason, listed := knownDifferences[c.SQL]; listed && outcome.Problem != nil {
		outcome.Problem, outcome.Known = nil, reason
	} else if listed {
		outcome.Problem = errors.New("the case passes, but is listed as a known difference")
	}
	return outcome
}

// statementsAtOnce is few, since a server under test may be serving others.
const statementsAtOnce = 4

func each(ctx context.Context, cases []Case, run func(Case) Outcome) (Report, error) {
	report := make(Report, len(cases))
	var group errgroup.Group
	group.SetLimit(statementsAtOnce)
	for i := 0; i < len(cases) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			report[i] = run(cases[i])
			return ctx.Err()
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	return report, nil
}
