package standard

import (
	"strings"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// rowStep sets one row of a result, or returns that row's error.
type rowStep func(row int32) error

// byRow implements a function whose types are only known once it is bound, or that keeps a state S for each place
// where it is called. begin opens the columns of a batch.
func byRow[S any](
	begin func(env *env, state *S, args []*types.Column, out *types.Column) rowStep, result *types.Type, parameters ...*types.Type,
) implementation {
	return registry.Columnar(parameters, result, func() registry.Kernel {
		state := new(S)
		return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
			step := begin(env, state, args, out)
			for _, row := range rows {
				if err := step(row); err != nil {
					env.Fail(out, row, err)
				}
			}
		}
	})
}

// textElements gathers the elements of a batch's arrays, which point into the arguments.
type textElements struct {
	env   *env
	texts []string
	nulls []bool
}

func (e *textElements) add(text string, isPresent bool) {
	const elementBytes = 17
	e.env.Reserve(elementBytes)
	e.texts, e.nulls = append(e.texts, text), append(e.nulls, !isPresent)
}

// gatheringTexts is [byRow] for a function whose result is the array of the texts that a row's step adds.
func gatheringTexts[S any](
	begin func(env *env, state *S, args []*types.Column, elements *textElements) rowStep, parameters ...*types.Type,
) implementation {
	return registry.Columnar(parameters, types.ArrayType(types.Varchar), func() registry.Kernel {
		state, elements := new(S), &textElements{}
		return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
			*elements = textElements{env, elements.texts[:0], elements.nulls[:0]}
			step, ends := begin(env, state, args, elements), env.Arena().Ints(len(rows))
			for i, row := range rows {
				if err := step(row); err != nil {
					env.Fail(out, row, err)
				}
				ends[i] = int32(len(elements.texts))
			}
			setArrays(out, rows, types.NewColumn(types.Varchar, elements.texts, elements.nulls), ends)
		}
	})
}

// setArrays gives each of rows the elements from the previous one's end up to its own.
func setArrays(out *types.Column, rows []int32, elements *types.Column, ends []int32) {
	results, start := types.Values[types.Array](out), int32(0)
	for i, row := range rows {
		results[row], start = types.NewArray(elements, start, ends[i]), ends[i]
	}
}

// compiled keeps what was made of the last row's text, such as a pattern, a unit or a zone, so that a constant is read once.
type compiled[T any] struct {
	text  string
	value T
	err   error
	isSet bool
}

// reader returns a function that gives what compile makes of a row of texts. compile is the same at each call.
func (c *compiled[T]) reader(column *types.Column, compile func(string) (T, error)) func(row int32) (T, error) {
	texts, at := open[string](column)
	isConstant, isFresh := column.IsConstant(), false
	return func(row int32) (T, error) {
		if !isFresh && (!c.isSet || c.text != texts[at[row]]) {
			c.text, c.isSet = strings.Clone(texts[at[row]]), true
			c.value, c.err = compile(c.text)
		}
		isFresh = isConstant
		return c.value, c.err
	}
}
