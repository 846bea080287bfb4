package plan

// weight is the cost of indexing the node's rows. A row counts as much as a kilobyte, since few
// large geometries are better to index than many small ones.
func (n *Node) weight() float64 {
	rows, bytes := n.estimate()
	return rows + bytes/1024
}

// estimate guesses the node's size. Files have no statistics of values, so the factors are crude.
func (n *Node) estimate() (rows, bytes float64) {
	if len(n.Inputs) > 0 {
		rows, bytes = n.Inputs[0].estimate()
	}
	factor := 1.0
	switch op := n.Operator.(type) {
	case *Scan:
		r, b := op.Source.Estimate()
		return float64(r), float64(b)
	case *Values:
		return float64(len(op.Rows)), 0
	case *Join:
		otherRows, otherBytes := n.Inputs[1].estimate()
		if len(op.Conditions) == 0 {
			return rows * otherRows, bytes*otherRows + otherBytes*rows
		}
		return max(rows, otherRows), bytes + otherBytes
	case *Filter:
		factor = 0.25
	case *Unnest:
		factor = 10
	case *Aggregate:
		if factor = 0.1; len(op.Keys) == 0 {
			return 1, 0
		}
	case *Sort:
		factor = min(1, float64(op.Limit)/max(rows, 1))
	case *Limit:
		factor = min(1, float64(op.Rows)/max(rows, 1))
	}
	return rows * factor, bytes * factor
}
