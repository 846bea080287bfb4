// Package disjoint keeps numbers in sets that can be joined, as a union-find structure.
package disjoint

// Sets holds, for each number, a lesser one of its set, or itself if it is the least.
type Sets []int32

// New puts each number below n in a set of its own.
func New(n int) Sets {
	s := make(Sets, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

// Find returns the least number in i's set.
func (s Sets) Find(i int32) int32 {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// Join makes one set of i's and j's.
func (s Sets) Join(i, j int32) {
	i, j = s.Find(i), s.Find(j)
	s[max(i, j)] = min(i, j)
}
