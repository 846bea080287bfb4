package measure

// Mean is a weighted mean of places. The zero value is ready. Each geometry adds to it in one way:
// by area, or if that weighs nothing by length, or else by points.
type Mean struct{ x, y, weight float64 }

// Place returns the mean. ok is false when the weights add up to nothing.
func (m *Mean) Place() (x, y float64, ok bool) {
	return m.x / m.weight, m.y / m.weight, m.weight > 0 || m.weight < 0
}

// AddPoints adds each vertex with a weight of one.
func (m *Mean) AddPoints(xy []float64) {
	for ; len(xy) >= 2; xy = xy[2:] {
		m.x, m.y, m.weight = m.x+xy[0], m.y+xy[1], m.weight+1
	}
}

// AddLine adds the middle of each segment, weighted by its length.
func (m *Mean) AddLine(xy []float64) {
	total := 0.0
	for ; len(xy) >= 4; xy = xy[2:] {
		length := norm(xy[2]-xy[0], xy[3]-xy[1])
		m.x += float64(length * ((xy[0] + xy[2]) / 2))
		m.y += float64(length * ((xy[1] + xy[3]) / 2))
		total += length
	}
	m.weight += total
}

// AreaMean is the mean of triangles, weighted by their signed areas. The zero value is ready.
type AreaMean struct{ thrice Mean }

// Place is as for [Mean].
func (m *AreaMean) Place() (x, y float64, ok bool) {
	mean := Mean{m.thrice.x / 3, m.thrice.y / 3, m.thrice.weight}
	return mean.Place()
}

// AddRing adds the triangles that join each edge to (baseX, baseY), a place near the ring.
// sign is 1 for a clockwise shell or a counter-clockwise hole, and -1 for the others.
func (m *AreaMean) AddRing(ring []float64, baseX, baseY, sign float64) {
	sum := m.thrice
	for ; len(ring) >= 4; ring = ring[2:] {
		weight := float64(sign * cross(ring[0]-baseX, ring[1]-baseY, ring[2]-baseX, ring[3]-baseY))
		sum.x += float64(weight * (baseX + ring[0] + ring[2]))
		sum.y += float64(weight * (baseY + ring[1] + ring[3]))
		sum.weight += weight
	}
	m.thrice = sum
}
