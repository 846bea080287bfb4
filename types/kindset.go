package types

import "strings"

// KindSet is the set of kinds of geometry in a column, each with its [Dimensions]. The zero value means that they are unknown.
type KindSet uint32

// A set has a byte for each of the dimensions, and in it a bit for each kind.
const (
	// NestedCollections is in a set when a collection may be a member of another.
	NestedCollections KindSet = 1 << 7 // the bit after the seven kinds'

	everyKind       KindSet = 0x7F
	everyDimensions KindSet = 0x01010101
)

// KindsOf returns the set of the kinds, in two dimensions.
func KindsOf(kinds ...Kind) KindSet {
	var s KindSet
	for _, kind := range kinds {
		s |= 1 << kind
	}
	return s
}

// In returns the set with all its kinds in these dimensions.
func (s KindSet) In(dimensions Dimensions) KindSet {
	return (s|s>>8|s>>16|s>>24)&everyKind<<(8*dimensions) | s&NestedCollections
}

// Dimensions returns the ordinates that any of the kinds has.
func (s KindSet) Dimensions() (all Dimensions) {
	for dimensions := range XYZM + 1 {
		if s>>(8*dimensions)&everyKind != 0 {
			all |= dimensions
		}
	}
	return all
}

// With returns the set that also has g's kind.
func (s KindSet) With(g Geometry) KindSet {
	for _, member := range g.Members() {
		if member.Kind() == GeometryCollection {
			s |= NestedCollections
		}
	}
	return s | 1<<g.Kind()<<(8*g.Dimensions())
}

// Union returns the kinds of two columns put together, which are unknown if either's are.
func (s KindSet) Union(other KindSet) KindSet {
	if s == 0 || other == 0 {
		return 0
	}
	return s | other
}

// Has reports whether the kind is in the set, in any dimensions.
func (s KindSet) Has(kind Kind) bool { return s&(everyDimensions<<kind) != 0 }

// All yields each kind with its dimensions, in the order of the dimensions and then of the kinds.
func (s KindSet) All(yield func(Kind, Dimensions) bool) {
	for dimensions := range XYZM + 1 {
		for kind := range GeometryCollection + 1 {
			if s&KindsOf(kind).In(dimensions) != 0 && !yield(kind, dimensions) {
				return
			}
		}
	}
}

// Names returns the OGC names of the kinds, such as "Point" and "Point Z". It is never nil.
func (s KindSet) Names() []string {
	names := []string{}
	for kind, dimensions := range s.All {
		names = append(names, kind.String()+dimensions.Suffix())
	}
	return names
}

// String returns the names joined by commas, or "unknown".
func (s KindSet) String() string {
	if s == 0 {
		return "unknown"
	}
	return strings.Join(s.Names(), ", ")
}
