// Package join stands in for the public package of that name until it exists. It refuses every join.
package join

import (
	"context"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

type (
	Kind   int
	Side   int
	Plan   struct{}
	Run    struct{}
	Worker struct{}
	Spec   struct {
		Left, Right         []types.Field
		Kind                Kind
		Condition           *registry.Expr
		Output              []int
		Build               Side
		Partitions, Threads int
		MemoryLimit         int64
		Warn                table.Warn
		SpilledBytes        *atomic.Int64
	}
)

const (
	Inner Kind = iota
	LeftOuter
	RightOuter
	FullOuter
)
const (
	Right Side = iota
	Left
)

func NewPlan(Spec) (*Plan, error) {
	return nil, types.Errorf(types.NotSupported, "joins are not supported yet")
}
func Windows(context.Context, *registry.Expr) []table.Window                      { return nil }
func IsNearest(*registry.Expr) bool                                               { return false }
func (*Plan) BuildSide() Side                                                     { return Right }
func (*Plan) String() string                                                      { return "" }
func (*Plan) Start() *Run                                                         { return nil }
func (*Run) Close()                                                               {}
func (*Run) NewWorker() *Worker                                                   { return nil }
func (*Run) Seal(context.Context) error                                           { return nil }
func (*Run) Windows() []table.Window                                              { return nil }
func (*Worker) Close()                                                            {}
func (*Worker) Build(context.Context, types.Batch, table.Place) error             { return nil }
func (*Worker) Probe(context.Context, types.Batch, func(types.Batch) error) error { return nil }
func (*Worker) Drain(context.Context, func(types.Batch) error) error              { return nil }
