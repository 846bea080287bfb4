package extra

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// A Hadoop shape is a spatial reference of 4 bytes, a byte for the OGC type, and a shapefile record.
const (
	hadoopTypeAt   = 4
	hadoopRecordAt = 5
	shapeTypeBytes = 4
	nullShapeType  = 0
)

// hadoopKinds lists the kinds by OGC type, from 1. Type 0 leaves the kind to the record.
var hadoopKinds = [...]types.Kind{
	types.Point, types.LineString, types.Polygon, types.MultiPoint, types.MultiLineString, types.MultiPolygon,
}

// shapeKinds gives the widest kind that each type of record can hold. After the plain type come those with Z or M.
var shapeKinds = map[uint32]types.Kind{
	1: types.Point, 9: types.Point, 11: types.Point, 21: types.Point,
	8: types.MultiPoint, 18: types.MultiPoint, 20: types.MultiPoint, 28: types.MultiPoint,
	3: types.MultiLineString, 10: types.MultiLineString, 13: types.MultiLineString, 23: types.MultiLineString,
	5: types.MultiPolygon, 15: types.MultiPolygon, 19: types.MultiPolygon, 25: types.MultiPolygon,
}

func fromHadoopShape(env *registry.Env, value []byte) (g types.Geometry, err error) {
	if len(value) < hadoopRecordAt+shapeTypeBytes {
		return g, fmt.Errorf("%d bytes are too few for a Hadoop shape", len(value))
	}
	ogcType, record := int(value[hadoopTypeAt]), value[hadoopRecordAt:]
	shapeType := binary.LittleEndian.Uint32(record)
	stored, known := shapeKinds[shapeType]
	switch {
	case ogcType > len(hadoopKinds):
		return g, fmt.Errorf("the OGC type of a Hadoop shape is 0 to %d, not %d", len(hadoopKinds), ogcType)
	case shapeType == nullShapeType && len(record) == shapeTypeBytes:
		return g, registry.ErrNull
	case !known:
		return g, fmt.Errorf("shape type %d is no point, multipoint, polyline or polygon", shapeType)
	}
	// A record does not tell one line or polygon from a multi-geometry of one.
	narrowest := stored
	if stored == types.MultiLineString || stored == types.MultiPolygon {
		narrowest = stored - 1
	}
	declared := narrowest
	if ogcType > 0 {
		declared = hadoopKinds[ogcType-1]
	}
	if declared != stored && declared != narrowest {
		return g, fmt.Errorf("shape type %d is not that of a %s", shapeType, declared)
	}
	g, err = readShapeRecord(env, stored, record)
	switch {
	case err != nil || declared == stored || g.NumParts() > 1:
		return g, err
	case g.IsEmpty():
		return types.Empty(declared), nil
	default:
		return env.Arena().Part(g, 0), nil
	}
}

func readShapeRecord(env *registry.Env, kind types.Kind, record []byte) (types.Geometry, error) {
	if kind != types.Point {
		// Presto's own bytes are the kind and then this very record.
		tagged := append(append(env.Arena().Bytes(1 + len(record))[:0], byte(kind)), record...)
		return serde.ReadPresto(env.Arena(), tagged)
	}
	var xy [2]float64
	if _, err := binary.Decode(record[shapeTypeBytes:], binary.LittleEndian, xy[:]); err != nil {
		return types.Geometry{}, fmt.Errorf("a point's record has %d bytes, too few for x and y", len(record))
	}
	// Shapefiles have no NaN, and write anything below this in its place.
	const noData = -1e38
	if math.Min(xy[0], xy[1]) < noData {
		return types.Empty(types.Point), nil
	}
	return env.Arena().Point(xy[0], xy[1]), nil
}
