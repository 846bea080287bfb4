package serde

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/decimal"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/nonfinite"
	"github.com/rhumb-geo/rhumb/types"
)

// ReadGeoJSON reads text as geometry_from_geojson does. A Feature gives its geometry, and a
// FeatureCollection a collection of them. It drops Z and M, and refuses open rings, one-point lines
// and a crs member that names no EPSG code.
func ReadGeoJSON(arena *types.Arena, text string) (types.Geometry, error) {
	return readGeoJSON(arena, text, false)
}

// The members of a GeoJSON object that matter. They can come in any order, so the reader first finds
// them all, and then goes back to those that the type calls for.
const (
	typeMember = iota
	coordinatesMember
	geometriesMember
	geometryMember
	featuresMember
	crsMember
)

var memberNames = [...]string{"type", "coordinates", "geometries", "geometry", "features", "crs"}

// geoJSONObject holds where each member's value starts, and 0 for one that is null or missing.
type geoJSONObject [len(memberNames)]int

type geoJSONReader struct {
	jsonScanner
	*draft
	arena    *types.Arena
	fromFile bool
}

func readGeoJSON(arena *types.Arena, text string, fromFile bool) (types.Geometry, error) {
	r := geoJSONReader{draft: newDraft(), arena: arena, fromFile: fromFile}
	defer r.release()
	r.text = text
	r.skip(' ')
	g, err := r.geometry(0, false)
	if err == nil {
		r.skip(' ')
		if r.at < len(text) {
			err = r.expected("the end of the text")
		}
	}
	if err != nil {
		return types.Geometry{}, invalid("GeoJSON", r.at, err)
	}
	return r.zm.attach(arena, g), nil
}

// geometry reads an object. In a FeatureCollection, Presto takes it for a Feature whatever its type.
func (r *geoJSONReader) geometry(depth int, isFeature bool) (g types.Geometry, err error) {
	var object geoJSONObject
	if err := r.locate(memberNames[:], object[:]); err != nil {
		return g, err
	}
	end := r.at
	if depth == 0 && !r.fromFile && object[crsMember] != 0 && !r.namesEPSG(object[crsMember]) {
		r.at = object[crsMember]
		return g, errors.New(`the crs member has no name such as "EPSG:4326"`)
	}
	typeName := "Feature"
	if !isFeature {
		if err := r.goTo(&object, typeMember); err != nil {
			return g, err
		}
		if typeName, err = r.string(); err != nil {
			return g, err
		}
	}
	switch typeName {
	case "Feature":
		g, err = r.feature(&object, depth, isFeature)
	case "FeatureCollection":
		g, err = r.collection(&object, featuresMember, depth)
	case "GeometryCollection":
		g, err = r.collection(&object, geometriesMember, depth)
	default:
		g, err = r.leaf(&object, typeName)
	}
	if err == nil {
		r.at = end
	}
	return g, err
}

func (r *geoJSONReader) goTo(object *geoJSONObject, member int) error {
	if object[member] == 0 {
		return fmt.Errorf("the member %q is missing or null", memberNames[member])
	}
	r.at = object[member]
	return nil
}

func (r *geoJSONReader) namesEPSG(crs int) bool {
	r.at = crs
	for _, name := range []string{"properties", "name"} {
		var place [1]int
		if r.locate([]string{name}, place[:]) != nil || place[0] == 0 {
			return false
		}
		r.at = place[0]
	}
	name, _ := r.string()
	_, code, _ := strings.Cut(name, ":")
	code, _, _ = strings.Cut(code, ":")
	_, err := strconv.ParseInt(code, 10, 32)
	return err == nil
}

func (r *geoJSONReader) feature(object *geoJSONObject, depth int, inCollection bool) (types.Geometry, error) {
	if err := r.goTo(object, geometryMember); err != nil {
		return types.Geometry{}, err
	}
	// A Feature can hold a Feature, so it counts as a level unless its collection has.
	if !inCollection {
		depth++
		if depth > limit.Nesting {
			return types.Geometry{}, errTooDeep
		}
	}
	return r.geometry(depth, false)
}

func (r *geoJSONReader) collection(object *geoJSONObject, list, depth int) (types.Geometry, error) {
	if depth >= limit.Nesting {
		return types.Geometry{}, errTooDeep
	}
	if err := r.goTo(object, list); err != nil {
		return types.Geometry{}, err
	}
	first := len(r.members)
	err := r.array(func(int) error {
		member, err := r.geometry(depth+1, list == featuresMember)
		if err != nil {
			return err
		}
		return r.addMember(member)
	})
	if err != nil {
		return types.Geometry{}, err
	}
	return r.finishCollection(r.arena, first), nil
}

func (r *geoJSONReader) leaf(object *geoJSONObject, typeName string) (types.Geometry, error) {
	kind := types.Point
	for kind.String() != typeName {
		kind++
		if kind == types.GeometryCollection {
			r.at = object[typeMember]
			return types.Geometry{}, fmt.Errorf("the type %s is no kind of geometry", excerpt(typeName))
		}
	}
	if err := r.goTo(object, coordinatesMember); err != nil {
		if kind == types.MultiLineString || kind == types.MultiPolygon {
			return types.Geometry{}, err
		}
		return types.Empty(kind), nil
	}
	if err := r.coordinates(kind); err != nil {
		return types.Geometry{}, err
	}
	return r.finish(r.arena, kind), nil
}

func (r *geoJSONReader) coordinates(kind types.Kind) error {
	switch kind {
	case types.Point:
		return r.point(true)
	case types.MultiPoint:
		return r.array(func(int) error { return r.point(r.fromFile) })
	case types.LineString:
		return r.line(0)
	case types.MultiLineString:
		return r.array(r.line)
	case types.Polygon:
		return r.array(r.ring)
	default:
		return r.array(r.memberPolygon)
	}
}

func (r *geoJSONReader) point(mayBeEmpty bool) error {
	if start := r.at; mayBeEmpty && r.acceptLiteral("[") {
		if r.skip(',') == ']' {
			r.at++
			return nil
		}
		r.at = start
	}
	return r.position(0)
}

func (r *geoJSONReader) position(int) error {
	var ordinates [4]float64
	count := 0
	err := r.array(func(i int) (err error) {
		// Presto does not look past Z, and a file may have anything there.
		if isM := i == 3 && r.fromFile && (r.peek() == '-' || decimal.IsDigit(r.peek())); i > 2 && !isM {
			return r.skipValue(1)
		}
		start := r.at
		ordinates[i], err = r.number()
		if err != nil && r.fromFile {
			ordinates[i], err = r.missingOrdinate(i, err)
		}
		if ordinates[i] == 0 && !r.fromFile && !strings.ContainsAny(r.text[start:r.at], ".eE") {
			ordinates[i] = 0 // Presto reads -0 as an integer, which has no sign
		}
		count++
		return err
	})
	switch {
	case err != nil:
		return err
	case !r.fromFile:
	case count < 2:
		return errors.New("a position has fewer than two numbers")
	case count == 3:
		r.zm.set(r.nextVertex(), types.XYZ, ordinates[2:])
	case count == 4:
		r.zm.set(r.nextVertex(), types.XYZM, ordinates[2:])
	}
	r.xy = append(r.xy, ordinates[0], ordinates[1])
	return r.checkSize()
}

// missingOrdinate reads a Z that is unknown, as null or a word such as "NaN", and otherwise returns notANumber.
func (r *geoJSONReader) missingOrdinate(i int, notANumber error) (float64, error) {
	const z = 2
	if i == z && r.acceptLiteral("null") {
		return noOrdinate, nil
	}
	start := r.at
	if word, _ := r.string(); i == z && nonfinite.Is(word) {
		return noOrdinate, nil
	}
	r.at = start
	return 0, notANumber
}

func (r *geoJSONReader) line(int) error {
	if err := r.array(r.position); err != nil {
		return err
	}
	return r.endLine()
}

func (r *geoJSONReader) ring(i int) error {
	if err := r.array(r.position); err != nil {
		return err
	}
	return r.endRing(i)
}

func (r *geoJSONReader) memberPolygon(int) error {
	hasRing := false
	err := r.array(func(i int) error {
		hasRing = true
		return r.ring(i)
	})
	if err != nil {
		return err
	}
	if !hasRing && !r.fromFile {
		return errors.New("a polygon of a MultiPolygon has no ring")
	}
	return r.endMemberPolygon(r.fromFile)
}
