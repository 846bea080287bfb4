package tracer

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
)

// section is a stretch of a path that belongs to the outline. It runs from a joint through some
// vertices to a joint. It may wrap around the end of a ring.
type section struct {
	path        int32
	first, last int32
	from, to    int32
	wraps, used bool
}

// levels tells which stretches of a path belong to the outline: those at level zero.
type levels struct {
	// start returns the level at a path's first vertex.
	start func(t *Tracer, path int, cuts []cut) int32
	// pass returns the level beyond a cut.
	pass func(level int32, p path, c *cut) int32
}

// trace returns the area whose outline the levels pick out of the paths.
func (t *Tracer) trace(rule levels) (Area, bool) {
	if !t.findCuts() {
		return Area{}, false
	}
	t.rings.reset()
	t.sections = t.sections[:0]
	rest := t.cuts
	for i, p := range t.paths {
		n := 0
		for n < len(rest) && rest[n].edge < p.end {
			n++
		}
		t.keepSections(i, rest[:n], rule)
		rest = rest[n:]
	}
	for i := range t.sections {
		if !t.declined && !t.sections[i].used {
			t.followRing(int32(i))
		}
	}
	if t.declined {
		return Area{}, false
	}
	return t.polygons(false)
}

func (t *Tracer) keepSections(index int, cuts []cut, rule levels) {
	p, level := t.paths[index], rule.start(t, index, cuts)
	if level == 0 && !p.closed {
		t.declined = true
	} else if level == 0 && len(cuts) == 0 {
		t.rings.add(t.vertices[p.start:p.end]...)
		t.rings.endRing()
	}
	for i := range cuts {
		if level = rule.pass(level, p, &cuts[i]); level != 0 {
			continue
		}
		from, to, wraps := cuts[i], cuts[(i+1)%len(cuts)], i == len(cuts)-1
		t.declined = t.declined || wraps && !p.closed
		t.attach(from.joint)
		t.attach(to.joint)
		t.sections = append(t.sections, section{int32(index), from.edge + 1, to.edge, from.joint, to.joint, wraps, false})
	}
}

// attach notes that the next section ends at a joint. A third would make the outline touch itself.
func (t *Tracer) attach(id int32) {
	if j := &t.joints[id]; j.count < 2 {
		j.sections[j.count] = int32(len(t.sections))
		j.count++
	} else {
		t.declined = true
	}
}

// followRing goes from section to section, whichever way each runs, until it is back at the start.
func (t *Tracer) followRing(id int32) {
	at := t.sections[id].from
	t.rings.add(t.joints[at].at)
	for p := &t.sections[id]; !p.used; p = &t.sections[id] {
		p.used = true
		start := len(t.rings.XY) / 2
		if whole := t.paths[p.path]; p.wraps {
			t.rings.add(t.vertices[p.first : whole.end-1]...)
			t.rings.add(t.vertices[whole.start : p.last+1]...)
		} else {
			t.rings.add(t.vertices[p.first : p.last+1]...)
		}
		if at == p.from {
			at = p.to
		} else {
			at = p.from
			slices.Reverse(planar.Points(t.rings.XY)[start:])
		}
		j := &t.joints[at]
		t.declined = t.declined || j.count != 2
		t.rings.add(j.at)
		id ^= j.sections[0] ^ j.sections[1]
		if t.declined {
			return
		}
	}
	t.rings.endRing()
}

// positiveWinding picks out the area that closed paths go around clockwise at least once, on balance.
// The level is the number of such turns around the points just left of the path.
var positiveWinding = levels{
	start: func(t *Tracer, index int, cuts []cut) int32 {
		p := t.paths[index]
		corner, turn := planar.Westmost(t.vertices[p.start:p.end])
		t.declined = t.declined || turn == 0
		level := int32(min(-turn, 0))
		for _, h := range t.castWest(t.vertices[p.start+int32(corner)], index) {
			level += h.winding
		}
		for _, c := range cuts {
			if c.edge < p.start+int32(corner) {
				level -= c.winding
			}
		}
		return level
	},
	pass: func(level int32, _ path, c *cut) int32 { return level + c.winding },
}
