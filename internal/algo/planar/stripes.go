package planar

import (
	"sync"

	"github.com/rhumb-geo/rhumb/internal/base/branchless"
)

// stripes locates a point in an area by the edges of the point's horizontal stripe. Like a [grid] it is
// exact, since its axes never decrease.
type stripes struct {
	count  int32
	levels axis
	ticks  axis // of x
	starts []int32
	chains []chain // stripe i has those from starts[i] up to starts[i+1]
}

// chain is consecutive edges that reach a stripe, from where a ring enters it to where it leaves. To a
// point that lies to one side of it, only whether it passes through matters, and its vertices go unread.
type chain struct {
	first, last int32 // vertices
	west, east  tick
	passes      Location // Inside if one end is above the stripe and the other is not
}

type tick = uint16

const (
	tickCount = 1 << 16 // all that a tick can hold
	// A stripe for this many edges has two or more chains of 16 bytes, against 128 bytes of vertices.
	edgesPerStripe = 8
	// Long edges span many stripes, which get coarser until the chains are within this multiple of the vertices.
	chainsPerVertex = 3
)

// chainList is scratch memory for the chains of an area, in the order of its rings.
type chainList struct {
	chains  []chain
	stripes []int32
}

var chainLists = sync.Pool{New: func() any { return new(chainList) }}

func (s *stripes) build(area *Prepared) {
	list := chainLists.Get().(*chainList)
	defer chainLists.Put(list)
	s.ticks = newAxis(area.box.XMin, area.box.XMax, tickCount)
	for s.count = int32(len(area.xy)/2/edgesPerStripe + 1); !s.cutRings(area, list); {
		s.count = (s.count + 3) / 4
	}
	// Counted two places on, so that after the running sum and the filling each stripe has its start.
	starts := make([]int32, s.count+2)
	for _, stripe := range list.stripes {
		starts[stripe+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	s.starts, s.chains = starts, make([]chain, len(list.chains))
	for i, stripe := range list.stripes {
		s.chains[starts[stripe+1]] = list.chains[i]
		starts[stripe+1]++
	}
}

// cutRings reports false if there would be too many chains.
func (s *stripes) cutRings(area *Prepared, list *chainList) bool {
	s.levels = newAxis(area.box.YMin, area.box.YMax, s.count)
	list.chains, list.stripes = list.chains[:0], list.stripes[:0]
	for start, end := range area.paths {
		if !s.cutRing(area.xy, start, end, list) {
			return false
		}
	}
	return true
}

func (s *stripes) cutRing(xy []float64, start, end int, list *chainList) bool {
	opening := len(list.chains)
	stripe, x := s.levels.step(xy[2*start+1], s.count), s.ticks.step(xy[2*start], tickCount)
	first, west, east, fromAbove := start, x, x, false
	for i := start + 1; i < end; i++ {
		nextStripe, nextX := s.levels.step(xy[2*i+1], s.count), s.ticks.step(xy[2*i], tickCount)
		west, east = min(west, nextX), max(east, nextX)
		for stripe != nextStripe {
			rises := nextStripe > stripe
			list.add(stripe, first, i, west, east, fromAbove != rises)
			first, west, east, fromAbove = i-1, min(x, nextX), max(x, nextX), !rises
			stripe += 2*int(branchless.Bit(rises)) - 1
			if len(list.chains) > chainsPerVertex*len(xy)/2 {
				return false
			}
		}
		x = nextX
	}
	list.add(stripe, first, end-1, west, east, fromAbove)
	// The ring's start lies within a stripe and cuts a chain in two. Only together do the halves pass
	// through or not, so they must be on the same side of any point.
	a, b := &list.chains[opening], &list.chains[len(list.chains)-1]
	a.west, a.east = min(a.west, b.west), max(a.east, b.east)
	b.west, b.east = a.west, a.east
	return true
}

func (l *chainList) add(stripe, first, last, west, east int, passes bool) {
	l.stripes, l.chains = append(l.stripes, int32(stripe)), append(l.chains, chain{})
	c := &l.chains[len(l.chains)-1]
	c.first, c.last, c.west, c.east, c.passes = int32(first), int32(last), tick(west), tick(east), Location(branchless.Bit(passes))
}

func (s *stripes) chainsAt(y float64) []chain {
	stripe := s.levels.step(y, s.count)
	return s.chains[s.starts[stripe]:s.starts[stripe+1]]
}

func (s *stripes) tickOf(x float64) tick { return tick(s.ticks.step(x, tickCount)) }

// against returns what c does to a ray to the east from a point in its stripe, or 1 for around if only its edges can tell.
func (c *chain) against(x tick) (effect Location, around uint32) {
	toEast, toWest := branchless.Bit(c.west > x), branchless.Bit(c.east < x)
	return c.passes & Location(toEast), 1 - (toEast | toWest)
}

func (c *chain) of(xy []float64) []float64 { return xy[2*c.first : 2*c.last+2] }

func (s *stripes) locate(xy []float64, p Point) Location {
	location, chains, x := Outside, s.chainsAt(p.Y), s.tickOf(p.X)
	for i := range chains {
		effect, around := chains[i].against(x)
		if around != 0 {
			effect = castRay(chains[i].of(xy), p)
		}
		location = location.after(effect)
	}
	return location
}

// castRay returns the [rayEffect] of a path. It counts the edges that lie wholly east without a branch,
// which would seldom be predicted. Only an edge whose box holds the point needs more.
func castRay(path []float64, p Point) Location {
	location := Outside
	for i := 3; i < len(path); i += 2 {
		a, b := Point{path[i-3], path[i-2]}, Point{path[i-1], path[i]}
		level := (branchless.Bit(a.Y <= p.Y) | branchless.Bit(b.Y <= p.Y)) & (branchless.Bit(a.Y >= p.Y) | branchless.Bit(b.Y >= p.Y))
		east, west := branchless.Bit(a.X > p.X)&branchless.Bit(b.X > p.X), branchless.Bit(a.X < p.X)&branchless.Bit(b.X < p.X)
		location ^= Location(level & east & (branchless.Bit(a.Y > p.Y) | branchless.Bit(b.Y > p.Y)))
		if level&^(east|west) != 0 {
			effect := rayEffect(a, b, p)
			if effect == OnBoundary {
				return OnBoundary
			}
			location ^= effect
		}
	}
	return location
}
