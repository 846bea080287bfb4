package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

const batchRows = 256

var random = rand.New(rand.NewPCG(1, 2))

var shapes = []string{
	"'POINT (1 1)'", "'POINT (0.2 0.7)'", "'MULTIPOINT (0 0, 2 1)'", "'LINESTRING (0 0, 1 2, 2 0)'", "'LINESTRING (0 0, 2 2, 2 0, 0 2)'",
	"'MULTILINESTRING ((0 1, 2 1), (2 1, 2 2))'", "'POLYGON ((0 0, 2 0, 2 2, 0 2, 0 0), (0.5 0.5, 1 0.5, 1 1, 0.5 0.5))'",
	"'POLYGON ((1 1, 3 1, 2 3, 1 1))'", "'POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))'", "'POLYGON EMPTY'",
	"'MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)), ((2 2, 3 2, 3 3, 2 2)))'", "'GEOMETRYCOLLECTION (POINT (3 3), POLYGON ((0 0, 1 0, 0 1, 0 0)))'",
}

// argumentLists has, for each type, SQL for the values that arguments are drawn from. Some of each are wrong.
func argumentLists() []string {
	each := func(format string) string {
		var values []string
		for _, shape := range shapes {
			values = append(values, fmt.Sprintf(format, shape))
		}
		return strings.Join(values, ", ")
	}
	return []string{
		each("ST_GeometryFromText(%s)"), each("to_spherical_geography(ST_GeometryFromText(%s))"),
		each("ARRAY[ST_GeometryFromText(%s), ST_Point(1, 0)]"), each("ST_AsBinary(ST_GeometryFromText(%s))") + ", from_hex('0103')",
		each("%s") + `, 'POINT (1', '{"type":"Point","coordinates":[1,2]}', '0123', 'T*F**F***', '_p~iF~ps|U_ulLnnqC'`,
		"0.5, 1.0, 2.5, -1.0, nan()", "1, 2, 5, -1", "CAST(1 AS bigint), 2, 5, -1", "true, false", "bing_tile(1, 2, 3), bing_tile(0, 0, 0)",
	}
}

// callSite is one function, called as a worker calls it: on Arrow batches, through an evaluator that lasts.
type callSite struct {
	expression *registry.Expr
	arguments  []*types.Column
	evaluator  *registry.ArrowEvaluator
	// lasts says that the evaluator is never replaced, so that it shows what builds up within one.
	lasts bool
}

// newCallSites returns a site for each scalar function whose parameters argumentLists can fill.
// The others are called by their examples.
func newCallSites(ctx context.Context) (sites []*callSite, _ error) {
	pools := map[string]*types.Column{}
	for _, list := range argumentLists() {
		_, rows, err := gather(ctx, "SELECT * FROM UNNEST(ARRAY["+list+", NULL]) t (x)")
		if err != nil {
			return nil, err
		}
		pools[rows.Columns[0].Type().String()] = rows.Columns[0]
	}
	for _, function := range declared.Functions() {
		site, parameters := &callSite{}, function.Impl.Parameters()
		var args []*registry.Expr
		for i, parameter := range parameters {
			if pool := pools[parameter.String()]; pool != nil {
				site.arguments, args = append(site.arguments, pool), append(args, registry.Column(i, parameter))
			}
		}
		if len(args) == 0 || len(args) < len(parameters) || function.Impl.IsAggregate() || function.Name == registry.CastName {
			continue
		}
		var err error
		if site.expression, err = declared.Call(function.Name, args...); err != nil {
			return nil, err
		}
		site.lasts, sites = len(sites)%2 == 0, append(sites, site)
	}
	return sites, nil
}

func gather(ctx context.Context, sql string) ([]types.Field, types.Batch, error) {
	statement, err := host.Prepare(ctx, sql, host.Config{Registry: declared})
	if err != nil {
		return nil, types.Batch{}, err
	}
	rows := types.NewBatchBuilder(statement.Fields())
	err = statement.Run(ctx, func(batch types.Batch) error {
		rows.Append(batch, types.AllRows(batch.Rows))
		return nil
	})
	return statement.Fields(), rows.Batch(), err
}

func (s *callSite) draw() (arrow.RecordBatch, error) {
	batch, fields := types.Batch{Rows: batchRows}, make([]types.Field, len(s.arguments))
	for i, pool := range s.arguments {
		rows := make([]int32, batchRows)
		for row := range rows {
			rows[row] = random.Int32N(int32(pool.Len()))
		}
		fields[i], batch.Columns = types.Field{Type: pool.Type()}, append(batch.Columns, pool.Take(rows, new(types.Arena)))
	}
	encodings := []serde.GeometryEncoding{serde.GeoArrowWKB, serde.PrestoBytes}
	return serde.NewArrowWriter(fields, encodings[random.IntN(len(encodings))], nil).Write(batch, nil)
}

// call evaluates a batch. One that is cancelled does not count as calls.
func (s *callSite) call(ctx context.Context, done *tally) error {
	if !s.lasts {
		s.close()
	}
	if s.evaluator == nil {
		s.evaluator = registry.NewArrowEvaluator(serde.PrestoBytes, nil, s.expression)
	}
	record, err := s.draw()
	if err != nil {
		return err
	}
	defer record.Release()
	ctx, cancel := sometimesCancelled(ctx)
	defer cancel()
	result, err := s.evaluator.Evaluate(ctx, record, nil)
	switch {
	case result != nil:
		result.Release()
		done.calls, done.failedCalls = done.calls+batchRows, done.failedCalls+len(s.evaluator.Failures())
	case errors.Is(err, context.DeadlineExceeded):
		done.cancellations++
	default:
		return fmt.Errorf("%s: %w", s.expression.Function, err)
	}
	return nil
}

func (s *callSite) close() {
	if s.evaluator != nil {
		s.evaluator.Close()
		s.evaluator = nil
	}
}

// sometimesCancelled ends one context in four within a millisecond, so that work stops at any point.
func sometimesCancelled(ctx context.Context) (context.Context, context.CancelFunc) {
	if random.IntN(4) > 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Duration(random.Int64N(int64(time.Millisecond))))
}
