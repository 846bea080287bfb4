package join

// UseTinyBlocks lets a few rows spill into many partitions, chunks and blocks.
func (p *Plan) UseTinyBlocks() { p.leastBlockBytes = 512 }
