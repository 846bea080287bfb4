// Package voronoi computes Voronoi cells from a Delaunay triangulation whose every decision is exact.
package voronoi

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/hilbert"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/types"
)

type point = planar.Point

// ErrFlat reports a frame that rounding has left no room around the sites.
var ErrFlat = errors.New("the vertices are too close together for the size of their ordinates")

// Cells returns the cell of each site within a frame, as a counter-clockwise ring without its closing vertex.
// The sites are distinct and finite. Neighbours have the very same corners, but since those are rounded, a cell
// may be flat or cross itself where it is only a few roundings wide.
func Cells(ctx context.Context, sites []planar.Point, frame types.Box) ([][]planar.Point, error) {
	// Four more sites close all cells. They are farther from the frame than it is across, so theirs stay outside it.
	outer := frame.Expand(frame.HalfPerimeter())
	if !(outer.XMin < frame.XMin && outer.YMin < frame.YMin && frame.XMax < outer.XMax && frame.YMax < outer.YMax) {
		return nil, ErrFlat
	}
	n := int32(len(sites))
	m := mesh{
		sites: append(slices.Clip(sites), planar.Points([]float64{
			outer.XMin, outer.YMin, outer.XMax, outer.YMin, outer.XMax, outer.YMax, outer.XMin, outer.YMax,
		})...),
		corners: []int32{n, n + 1, n + 2, n, n + 2, n + 3},
		twins:   []int32{none, none, 3, 2, none, none},
	}
	for _, site := range insertionOrder(ctx, sites) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		m.insert(site)
	}
	centres := make([]point, len(m.corners)/3)
	for i := range centres {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		h := int32(3 * i)
		centres[i] = planar.Circumcentre(m.start(h), m.start(h+1), m.start(h+2))
	}
	cells := make([][]point, n)
	for first, site := range m.corners {
		if site >= n || cells[site] != nil {
			continue
		}
		ring := []point{centres[first/3]}
		for h := m.twins[previous(int32(first))]; h != int32(first); h = m.twins[previous(h)] {
			ring = append(ring, centres[h/3])
		}
		cells[site] = clipped(ring, frame)
	}
	return cells, nil
}

// insertionOrder takes ever larger random samples, each along a curve. Chance keeps the flips few, and the curve
// the walks short. The seed is fixed so that answers repeat.
func insertionOrder(ctx context.Context, sites []point) (order []int32) {
	shuffled := rand.New(rand.NewPCG(1, 1)).Perm(len(sites))
	for start := 0; start < len(sites); start = len(order) {
		sample := shuffled[start:min(2*start+1, len(sites))]
		boxes := make([]types.Box, len(sample))
		for i, site := range sample {
			boxes[i] = sites[site].Box()
		}
		for _, i := range hilbert.Order(ctx, boxes) {
			order = append(order, int32(sample[i]))
		}
	}
	return order
}

const none = -1

// mesh is counter-clockwise triangles. Half-edge h belongs to triangle h/3.
type mesh struct {
	sites   []point
	corners []int32 // the site at which each half-edge starts
	twins   []int32 // the half-edge that runs the other way, or none
	latest  int32   // a half-edge near the last site
	waiting []int32
}

func next(h int32) int32     { return h - h%3 + (h+1)%3 }
func previous(h int32) int32 { return h - h%3 + (h+2)%3 }

func (m *mesh) start(h int32) point { return m.sites[m.corners[h]] }

// locate walks to a triangle that holds p, and returns its first half-edge. No walk goes in circles in a Delaunay mesh.
func (m *mesh) locate(p point) int32 {
	h := m.latest
	for passed := 0; passed < 3; {
		if planar.Turn(m.start(h), m.start(next(h)), p) < 0 {
			h, passed = m.twins[h], 0
		}
		h, passed = next(h), passed+1
	}
	return h - h%3
}

// side is an edge of a triangle that is being replaced, with what lies beyond it.
type side struct{ from, to, twin int32 }

func (m *mesh) sideOf(h int32) side { return side{m.corners[h], m.corners[next(h)], m.twins[h]} }

// fan makes the triangles that start at some half-edges join a site to consecutive sides.
func (m *mesh) fan(site int32, triangles []int32, sides ...side) {
	for i, h := range triangles {
		m.corners[h], m.corners[h+1], m.corners[h+2] = sides[i].from, sides[i].to, site
		m.pair(h, sides[i].twin)
		if i > 0 {
			m.pair(h+2, triangles[i-1]+1)
		}
	}
	m.waiting = append(m.waiting, triangles...)
}

func (m *mesh) pair(h, twin int32) {
	m.twins[h] = twin
	if twin != none {
		m.twins[twin] = h
	}
}

// insert splits the triangle that holds a site in three, and flips each edge opposite it that is no longer Delaunay.
// That also removes the flat triangle of a site that lies on an edge.
func (m *mesh) insert(site int32) {
	p := m.sites[site]
	old, added := m.locate(p), int32(len(m.corners))
	m.corners, m.twins = append(m.corners, make([]int32, 6)...), append(m.twins, make([]int32, 6)...)
	m.fan(site, []int32{old, added, added + 3}, m.sideOf(old), m.sideOf(old+1), m.sideOf(old+2))
	m.pair(old+2, added+4)
	m.latest = old
	for len(m.waiting) > 0 {
		h := m.waiting[len(m.waiting)-1]
		m.waiting = m.waiting[:len(m.waiting)-1]
		twin := m.twins[h]
		if twin == none || !planar.IsInCircle(m.start(twin), m.start(next(twin)), m.start(previous(twin)), p) {
			continue
		}
		beyond, after, before := twin-twin%3, m.twins[h+1], m.twins[h+2]
		m.fan(site, []int32{h, beyond}, m.sideOf(next(twin)), m.sideOf(previous(twin)))
		m.pair(h+2, before)
		m.pair(beyond+1, after)
	}
}

// clipped cuts a convex ring down to a frame. An edge is cut at the same point from either side.
func clipped(ring []point, frame types.Box) []point {
	corners := planar.Points([]float64{frame.XMin, frame.YMin, frame.XMax, frame.YMin, frame.XMax, frame.YMax, frame.XMin, frame.YMax})
	for i, from := range corners {
		to, kept := corners[(i+1)%len(corners)], make([]point, 0, len(ring)+1)
		for j, p := range ring {
			q := ring[(j+1)%len(ring)]
			side := planar.Turn(from, to, p)
			if side >= 0 {
				kept = append(kept, p)
			}
			if side*planar.Turn(from, to, q) < 0 {
				kept = append(kept, planar.Crossing(p, q, from, to))
			}
		}
		ring = slices.Compact(kept)
	}
	if last := len(ring) - 1; last > 0 && ring[last] == ring[0] {
		return ring[:last]
	}
	return ring
}
