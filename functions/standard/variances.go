package standard

import (
	"math"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func variances() []registry.Function {
	const sample, population = 1, 0 // the degrees of freedom that the mean takes
	same := func(variance float64) float64 { return variance }
	declare := func(name, description, result string, lost int64, finish func(float64) float64) registry.Function {
		return registry.Function{
			Name: name, Parameters: "x", Description: description, Example: overThree("round(" + name + "(x), 3)"), Result: result,
			Impl: summing[float64](addMoments, mergeMoments, func(m moments) (float64, error) {
				if m.count <= lost {
					return 0, registry.ErrNull
				}
				return finish(m.low / float64(m.count-lost)), nil
			}),
		}
	}
	return []registry.Function{
		declare("var_samp", "Returns the variance of a sample, which is NULL for one value.", "7.0", sample, same),
		declare("variance", "Is var_samp.", "7.0", sample, same),
		declare("var_pop", "Returns the variance of a whole population.", "4.667", population, same),
		declare("stddev_samp", "Returns the standard deviation of a sample, which is NULL for one value.", "2.646", sample, math.Sqrt),
		declare("stddev", "Is stddev_samp.", "2.646", sample, math.Sqrt),
		declare("stddev_pop", "Returns the standard deviation of a whole population.", "2.16", population, math.Sqrt),
	}
}

// moments has the mean as high, and as low the sum of the squared distances from it. A sum of plain
// squares would lose the spread of coordinates or times, which is small beside their size.
type moments = total[float64]

// addMoments takes Welford's step.
func addMoments(totals []moments, groups []int32, column *types.Column, rows []int32) {
	values, at := open[float64](column)
	for _, row := range rows {
		m, x := &totals[groups[row]], values[at[row]]
		distance := x - m.high
		m.count++
		m.high += distance / float64(m.count)
		m.low += distance * (x - m.high)
	}
}

// mergeMoments is the rule of Chan, Golub and LeVeque.
func mergeMoments(a, b moments) moments {
	if a.count == 0 {
		return b
	}
	if b.count == 0 {
		return a
	}
	distance, share := b.high-a.high, float64(b.count)/float64(a.count+b.count)
	return moments{a.high + distance*share, a.low + b.low + distance*distance*share*float64(a.count), a.count + b.count}
}
