package presto

import "strings"

// unnest decodes the arrays, rows and maps in a value, which Presto sends as strings of JSON at
// every level. The type may start with a row field's name.
func unnest(value any, sqlType string) any {
	head, inside, _ := strings.Cut(strings.TrimSuffix(sqlType, ")"), "(")
	kind := head[strings.LastIndex(head, " ")+1:]
	if inside == "" || (kind != "array" && kind != "row" && kind != "map") {
		return value
	}
	if text, ok := value.(string); ok && decode([]byte(text), &value) != nil {
		return text
	}
	parts := splitTypes(inside)
	switch nested := value.(type) {
	case []any:
		for i := range nested {
			nested[i] = unnest(nested[i], parts[min(i, len(parts)-1)])
		}
	case map[string]any:
		for key := range nested {
			nested[key] = unnest(nested[key], parts[len(parts)-1])
		}
	}
	return value
}

// splitTypes cuts at the commas that are outside parentheses.
func splitTypes(list string) (parts []string) {
	depth, start := 0, 0
	for i, c := range list {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			parts, start = append(parts, list[start:i]), i+1
		}
	}
	return append(parts, list[start:])
}
