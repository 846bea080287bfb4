package tests

import "slices"

// plan is a chain of Velox's plan nodes, from its source on. host/Planner.cpp reads it.
type plan []step

// step is one node. Lists of expressions have commas between them, and are in the SQL of Velox's parser.
type step struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	SQL    string `json:"sql"`
	Keys   string `json:"keys"`
	Stage  string `json:"stage"`
	Mask   string `json:"mask"`
	Sorted bool   `json:"sorted"`
	Build  plan   `json:"build"`
}

func table(name string) plan { return plan{{Kind: "table", Name: name}} }

// lazyTable loads a column of a batch only when it is asked for, as a scan of files does.
func lazyTable(name string) plan { return plan{{Kind: "lazy table", Name: name}} }

// selectList gives three rows. With the encoding "literal" the expressions stay as they are. With "constant", "flat"
// or "dictionary", each literal becomes a column of that encoding, and the middle row means nothing.
func selectList(list, encoding string) plan { return plan{{Kind: "select", SQL: list, Name: encoding}} }

func (p plan) then(s step) plan { return append(slices.Clip(p), s) }

func (p plan) project(list string) plan     { return p.then(step{Kind: "project", SQL: list}) }
func (p plan) filter(condition string) plan { return p.then(step{Kind: "filter", SQL: condition}) }

// spread deals the batches out to all the drivers, and gather brings them to one.
func (p plan) spread() plan { return p.then(step{Kind: "spread"}) }
func (p plan) gather() plan { return p.then(step{Kind: "gather"}) }

// unnest gives the kept columns, and each element of an array column under a name.
func (p plan) unnest(kept, array, name string) plan {
	return p.then(step{Kind: "unnest", Keys: kept, SQL: array, Name: name})
}

// aggregate gives the keys, and a column "state" or "result". stage is PARTIAL, INTERMEDIATE, FINAL or SINGLE.
func (p plan) aggregate(stage, keys, function, arguments string) plan {
	return p.then(step{Kind: "aggregate", Stage: stage, Keys: keys, Name: function, SQL: arguments})
}

// join is a NestedLoopJoinNode of a kind such as INNER or LEFT.
func (p plan) join(kind string, build plan, condition, output string) plan {
	return p.then(step{Kind: "join", Name: kind, Build: build, SQL: condition, Keys: output})
}
