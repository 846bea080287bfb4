package crosscheck

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// poolSize is how many values of each type one input gives.
const poolSize = 4

// pools holds one input's values by type. All are drawn first, so that they do not depend on which
// functions there are.
type pools map[*types.Type]*types.Column

func newPools(d *dice) pools {
	geometries := several(poolSize, d.geometry)
	texts := []string{
		string(serde.AppendExactWKT(nil, geometries[0])), string(serde.AppendGeoJSON(nil, geometries[1])),
		string(several(9, func() byte { return "TF012****"[d.below(9)] })),
		string(several(d.below(30), func() byte { return "0123bz?_~"[d.below(pick(d, 4, 9))] })),
	}
	binaries := several(poolSize, func() []byte { return serde.AppendExactWKB(nil, d.unchecked(0)) })
	return pools{
		types.GeometryType: types.ColumnOf(geometries...),
		// A file can hold a geography with any coordinates.
		types.SphericalGeographyType: types.ColumnOf(geometries...).As(types.SphericalGeographyType),
		types.Varchar:                types.ColumnOf(texts...),
		types.Varbinary:              types.ColumnOf(binaries...),
		types.Double:                 types.ColumnOf(several(poolSize, d.number)...),
		types.Bigint:                 types.ColumnOf(several(poolSize, d.integer)...),
		types.Integer:                types.ColumnOf(several(poolSize, func() int32 { return int32(d.integer()) })...),
	}
}

// column returns the pool of a type, which for one that is not drawn is made of its samples.
func (p pools) column(t *testing.T, of *types.Type) *types.Column {
	if p[of] == nil && of.Element() != nil {
		elements := p.column(t, of.Element())
		p[of] = types.NewColumn(of, []types.Array{
			types.NewArray(elements, 0, 2), types.NewArray(elements, 1, 2), types.NewArray(elements, 2, 4), types.NewArray(elements, 0, 4),
		}, nil)
	} else if p[of] == nil {
		p[of] = samples(t, of)
	}
	return p[of]
}

// picks says by position which of a pool's values each row gets. Pairs come in both orders, a value
// meets itself, and the first comes often enough to be prepared.
var picks = [][]int32{{0, 1, 2, 3, 0, 0}, {1, 0, 3, 3, 2, 3}, {2, 3, 0, 1, 1, 0}, {3, 2, 1, 0, 3, 1}}

// FuzzFunctions calls every function on the values that one input gives. A call may fail, but only
// by row and for a reason, and a geometry that it returns must be one that can be stored and read.
func FuzzFunctions(f *testing.F) {
	for seed := range byte(14) {
		f.Add([]byte{seed, seed * 3, seed})
	}
	var all []*registry.Function
	f.Fuzz(func(t *testing.T, script []byte) {
		if all == nil {
			all = overloads(t)
		}
		values := newPools(newDice(script))
		for _, function := range all {
			args := types.Batch{Rows: len(picks[0])}
			for position, parameter := range function.Impl.Parameters() {
				args.Columns = append(args.Columns, values.column(t, parameter).Take(picks[position%len(picks)], new(types.Arena)))
			}
			if function.Origin != registry.Standard || slices.ContainsFunc(function.Impl.Parameters(), isDrawn) {
				checkCall(t, function, args)
			}
		}
	})
}

func isDrawn(t *types.Type) bool {
	return holdsShapes(t) || t == types.Double || t == types.Bigint || t == types.Varchar
}

func checkCall(t *testing.T, function *registry.Function, args types.Batch) {
	// A covering or a buffer may rightly take long. The fuzzer reports one that cannot be stopped.
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	c := newCaller(t, function)
	c.ctx = ctx
	for row, o := range c.call(args, types.AllRows(args.Rows)) {
		err := o.err
		if types.CodeOf(err, types.GenericInternalError) != types.GenericInternalError {
			continue
		}
		if err == nil && !o.isNull() && o.column.Type().Physical() == types.GeometryType {
			stored := serde.AppendPresto(nil, types.At[types.Geometry](o.column, o.row))
			_, err = serde.ReadPresto(new(types.Arena), stored)
		}
		if err != nil {
			require.NoError(t, err, "%s of %s", function, describe(args, int32(row)))
		}
	}
}
