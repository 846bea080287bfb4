// Package relay computes columns that may never be used, as a projection below a join or a limit does.
package relay

import (
	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/registry"
)

// NewEvaluator is [registry.NewEvaluator], except that a row which needs a bad value does not fail. The
// result that needed it is a bad value in turn; see package badvalue.
var NewEvaluator = private.Borrow[func(...*registry.Expr) *registry.Evaluator]("registry.newRelayEvaluator")
