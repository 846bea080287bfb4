package geojson

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/nonfinite"
)

// isUnlocated reports whether JSON that is no geometry is a way to say that a feature has none, such as
// {} or a Point at [null, null]. It then holds nothing that NULL would lose.
func isUnlocated(geometry string) bool {
	var value any
	return json.Unmarshal([]byte(geometry), &value) == nil && isBlank(value)
}

func isBlank(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value) == "" || nonfinite.Is(value)
	case []any:
		return !slices.ContainsFunc(value, func(element any) bool { return !isBlank(element) })
	case map[string]any:
		for name, member := range value {
			if name != "type" && name != "crs" && !isBlank(member) {
				return false
			}
		}
		return true
	default:
		return value == nil || value == false
	}
}
