// What the worker can do. Each writes to standard output.
#pragma once

#include "host.hpp"

// Answers each list of SQL expressions with a line of JSON. call_by_call evaluates each geospatial
// function alone, on columns, as a worker that registers them singly does.
void answer(const std::vector<std::string>& lists, bool call_by_call);

// Prints the row numbers of the pairs that meet a condition on the geometries p and b. If partitions is
// above 0, both sides are first cut up by a KDB tree.
void join(const std::string& condition, const Column& probe, const Column& build, int32_t partitions);

// Aggregates row i into group i % group_count, in two stages, and prints each group's result as JSON.
void aggregate(const std::string& function, const Column& shapes, int32_t group_count);

// Prints the nanoseconds of processor time that ST_Area takes for a row, in the fastest of some rounds over one batch.
void time_area(const Column& shapes, int rounds, int batches);
