// The parts of the plug-in. Each keeps a reference to the catalogue, which must
// last as long as the process.
#pragma once

#include "Catalogue.h"

namespace facebook::velox::rhumb {

/// Registers the scalar functions and the casts, in place of the host's.
void registerScalars(const Catalogue& catalogue);

/// Has nested calls evaluated as one expression of rhumb's.
void registerNestedCalls(const Catalogue& catalogue);

/// Registers the aggregate functions, in place of the host's.
void registerAggregates(const Catalogue& catalogue);

/// Has rhumb's operators run the joins that JoinPlan takes, if 'takeOver' is
/// set. Either way, a join that would give wrong rows is refused.
void registerJoins(const Catalogue& catalogue, bool takeOver);

} // namespace facebook::velox::rhumb
