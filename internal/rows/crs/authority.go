package crs

import (
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/rhumb-geo/rhumb/types"
)

// Authority knows what the texts of CRSs mean, as PROJ does. It is called by one goroutine at a time.
type Authority interface {
	Same(a, b string) (bool, error)
	// Identify returns "AUTHORITY:CODE", or "" for a CRS that has none.
	Identify(crs string) (string, error)
	PROJJSON(crs string) (string, error)
}

// mostAnswers bounds the answers that are kept. Each took the authority milliseconds, and a folder asks once for each file.
const mostAnswers = 256

var authority struct {
	sync.Mutex
	Authority
	answers map[[3]string]answer
}

type answer struct {
	value any
	err   error
}

// Consult sets the authority. The package of projections calls it at start-up, so that other programs link no
// binding to PROJ. Without one, or when it fails, a CRS is known by its text alone.
func Consult(a Authority) { authority.Authority = a }

func ask[T any](question [3]string, consult func(Authority) (T, error)) (none T, _ error) {
	authority.Lock()
	defer authority.Unlock()
	if authority.Authority == nil {
		return none, errors.New("this program is built without projections")
	}
	known, ok := authority.answers[question]
	if !ok {
		if authority.answers == nil || len(authority.answers) == mostAnswers {
			authority.answers = map[[3]string]answer{}
		}
		known.value, known.err = consult(authority.Authority)
		authority.answers[[3]string{question[0], strings.Clone(question[1]), strings.Clone(question[2])}] = known
	}
	return known.value.(T), known.err
}

func areEquivalent(a, b string) bool {
	same, err := ask([3]string{"same", a, b}, func(to Authority) (bool, error) { return to.Same(a, b) })
	return same && err == nil
}

// ID returns the "AUTHORITY:CODE" that a CRS states or is found to have, or "".
func ID(crs string) string {
	if id := parse(crs).id; id != "" || crs == "" {
		return strings.Replace(id, "SRID:", "EPSG:", 1)
	}
	id, _ := ask([3]string{"identify", crs}, func(to Authority) (string, error) { return to.Identify(crs) })
	return id
}

// PROJJSON returns the definition of a CRS in any form, and fails for one that the authority does not know.
func PROJJSON(crs string) (string, error) {
	return ask([3]string{"define", crs}, func(to Authority) (string, error) { return to.PROJJSON(crs) })
}

// IsDegrees reports whether a CRS is known to be longitude from Greenwich and latitude, in degrees, on any datum.
func IsDegrees(crs string) bool {
	if parse(crs).key() == types.CRS84 {
		return true
	}
	if !strings.HasPrefix(crs, "{") {
		crs, _ = PROJJSON(crs)
	}
	var definition projJSON
	if json.Unmarshal([]byte(crs), &definition) != nil {
		return false
	}
	if len(definition.Components) > 0 { // the others are of height and time
		definition = definition.Components[0]
	}
	g, ok := definition.geographic()
	return ok && g.primeMeridian == 0 && len(g.radiansInUnits) >= 2 && isDegree(g.radiansInUnits[0])
}
