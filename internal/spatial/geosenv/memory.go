package geosenv

import (
	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// GEOS does not say what it holds, so these bytes are estimates, from the peak resident memory of GEOS 3.14 on
// a wavy ring and on scattered points, 100,000 of each. Edges that cross very often take more.
const (
	partBytes = 256
	// The others are for each vertex: of a copy, and beyond that, of its indexes or of an operation at work.
	copyBytes, indexBytes, operationBytes = 32, 96, 256
	// meshBytes is for the operations that make an object of each edge or triangle.
	meshBytes = 1500
)

var (
	// hold adds to the bytes that an env holds outside Go's heap. Like [registry.Env.Reserve], it does not return if
	// that is too much.
	hold = private.Borrow[func(env *registry.Env, bytes int64)]("registry.hold")
	// cacheRoom returns the bytes that an env may keep between calls.
	cacheRoom = private.Borrow[func(env *registry.Env) int64]("registry.cacheRoom")
)

// importedBytes counts a geometry's indexes too, since even a test of one that is not prepared builds some.
func importedBytes(g types.Geometry) (bytes int64) {
	for leaf := range g.Leaves {
		bytes += int64(max(leaf.NumParts(), leaf.NumPaths()))*partBytes + int64(leaf.NumVertices())*(copyBytes+indexBytes)
	}
	return bytes
}

func workingBytes(call Call) int64 {
	vertices := int64(call.A.NumVertices() + call.B.NumVertices())
	if op := call.Operation; op == geos.MakeValid || op == geos.Voronoi || op == geos.ConcaveHull {
		return vertices * meshBytes
	}
	return vertices * operationBytes
}
