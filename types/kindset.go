package types

import "strings"

// KindSet is the set of kinds of geometry in a column. The zero value means that they are unknown.
type KindSet uint8

// NestedCollections is in a set when a collection may be a member of another.
const NestedCollections KindSet = 1 << 7 // the bit after the seven kinds'

// KindsOf returns the set of the kinds.
func KindsOf(kinds ...Kind) KindSet {
	var s KindSet
	for _, kind := range kinds {
		s |= 1 << kind
	}
	return s
}

// With returns the set that also has g's kind.
func (s KindSet) With(g Geometry) KindSet {
	for _, member := range g.Members() {
		if member.Kind() == GeometryCollection {
			s |= NestedCollections
		}
	}
	return s | 1<<g.Kind()
}

// Union returns the kinds of two columns put together, which are unknown if either's are.
func (s KindSet) Union(other KindSet) KindSet {
	if s == 0 || other == 0 {
		return 0
	}
	return s | other
}

// Has reports whether the kind is in the set.
func (s KindSet) Has(kind Kind) bool { return s&(1<<kind) != 0 }

// Names returns the OGC names of the kinds, in their order. It is never nil.
func (s KindSet) Names() []string {
	names := []string{}
	for kind, name := range kindNames {
		if s.Has(Kind(kind)) {
			names = append(names, name)
		}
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
