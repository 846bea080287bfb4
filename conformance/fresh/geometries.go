package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/conformance"
)

var kinds = []string{"POINT", "MULTIPOINT", "LINESTRING", "MULTILINESTRING", "POLYGON", "MULTIPOLYGON", "GEOMETRYCOLLECTION"}

type vertex [2]float64

// drawer draws geometries as WKT. Those of one statement share a frame, so that they meet: a small
// grid, where they often touch and overlap, or a few degrees somewhere on the map.
type drawer struct {
	*rand.Rand
	// corpus has the valid geometries on the grid that the recorded predicates use, with their odd shapes and empties.
	corpus []string
	onGrid bool
	centre vertex
	used   []vertex
}

func newDrawer(seed uint64) (*drawer, error) {
	d := &drawer{Rand: rand.New(rand.NewPCG(seed, 0))} //nolint:gosec // statements must repeat
	cases, err := conformance.Recorded()
	whole := regexp.MustCompile(`ST_GeometryFromText\('([^'.]*)'\)`)
	for _, c := range cases {
		if c.Family == "predicates" && strings.HasPrefix(c.SQL, "SELECT ST_Within") {
			for _, found := range whole.FindAllStringSubmatch(c.SQL, -1) {
				if mustRead(found[1]).IsValid() {
					d.corpus = append(d.corpus, found[1])
				}
			}
		}
	}
	return d, err
}

func pick[T any](d *drawer, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *drawer) between(low, high float64) float64 {
	return math.Round((low+(high-low)*d.Float64())*1e6) / 1e6
}

func (d *drawer) moveFrame() {
	d.onGrid, d.centre, d.used = d.IntN(4) > 0, vertex{d.between(-175, 175), d.between(-75, 75)}, nil
}

func (d *drawer) vertex() vertex {
	switch {
	case d.onGrid:
		return vertex{float64(d.IntN(9)), float64(d.IntN(9))}
	case len(d.used) > 0 && d.IntN(12) == 0:
		return pick(d, d.used...)
	}
	v := vertex{d.between(d.centre[0]-2, d.centre[0]+2), d.between(d.centre[1]-2, d.centre[1]+2)}
	d.used = append(d.used, v)
	return v
}

func (d *drawer) vertices(least, most int) []vertex {
	list := make([]vertex, least+d.IntN(most-least+1))
	for i := range list {
		// Presto's overlays lose a line that has one vertex three times running.
		for list[i] = d.vertex(); i > 1 && list[i] == list[i-1] && list[i] == list[i-2]; {
			list[i] = d.vertex()
		}
	}
	return list
}

func (d *drawer) valid() string {
	if d.onGrid && d.IntN(2) == 0 {
		return pick(d, d.corpus...)
	}
	return d.validOf(pick(d, kinds...))
}

func (d *drawer) validOf(kind string) string {
	for {
		if wkt := d.geometry(kind); mustRead(wkt).IsValid() {
			return wkt
		}
	}
}

func (d *drawer) perhapsInvalid() string {
	if d.IntN(3) == 0 {
		return d.geometry(pick(d, kinds...))
	}
	return d.valid()
}

func (d *drawer) mostly(kind string) string {
	if d.IntN(8) == 0 {
		return d.valid()
	}
	return d.validOf(kind)
}

func (d *drawer) geometry(kind string) string {
	if kind == "GEOMETRYCOLLECTION" {
		members := []string{"POINT", "LINESTRING", "POLYGON"}
		if d.IntN(3) == 0 {
			members = []string{pick(d, kinds[:6]...), pick(d, kinds[:6]...)}
		}
		for i, member := range members {
			members[i] = d.validOf(member)
		}
		return kind + " " + list(members)
	}
	part, isMulti := strings.CutPrefix(kind, "MULTI")
	if !isMulti {
		return kind + " " + d.body(part)
	}
	parts := make([]string, pick(d, 1, 2, 2, 2, 3))
	for i := range parts {
		parts[i] = d.body(part)
	}
	return kind + " " + list(parts)
}

func (d *drawer) body(kind string) string {
	switch kind {
	case "POINT":
		return path(d.vertices(1, 1))
	case "LINESTRING":
		line := d.vertices(2, 5)
		if len(line) > 2 && d.IntN(6) == 0 {
			line = append(line, line[0])
		}
		return path(line)
	}
	if d.IntN(3) == 0 {
		return list([]string{d.ring(12), d.ring(3)})
	}
	return list([]string{d.ring(7)})
}

// ring joins vertices by their angle around their mean. It has an area, without which Presto cannot store it.
func (d *drawer) ring(most int) string {
	for {
		ring := d.vertices(3, most)
		var mean vertex
		for _, v := range ring {
			mean = vertex{mean[0] + v[0]/float64(len(ring)), mean[1] + v[1]/float64(len(ring))}
		}
		turn := pick(d, 1.0, -1)
		angle := func(v vertex) float64 { return turn * math.Atan2(v[1]-mean[1], v[0]-mean[0]) }
		slices.SortStableFunc(ring, func(a, b vertex) int { return cmp.Compare(angle(a), angle(b)) })
		if text := path(append(ring, ring[0])); mustRead("POLYGON ("+text+")").Area() > 1e-6 {
			return text
		}
	}
}

func path(vertices []vertex) string {
	texts := make([]string, len(vertices))
	for i, v := range vertices {
		texts[i] = fmt.Sprintf("%g %g", v[0], v[1])
	}
	return list(texts)
}

func list(items []string) string { return "(" + strings.Join(items, ", ") + ")" }
