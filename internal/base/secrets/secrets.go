// Package secrets keeps the passwords and signatures of URLs out of messages.
package secrets

import (
	"regexp"
	"strings"
	"sync"
)

// IsURL reports whether a path begins with a scheme and //.
func IsURL(path string) bool {
	scheme, _, found := strings.Cut(path, "://")
	return found && len(scheme) > 1 && strings.Trim(strings.ToLower(scheme), "abcdefghijklmnopqrstuvwxyz0123456789+-") == ""
}

// Path returns a URL without its user, password and query, and any other path as it is. The URL need not be well formed.
func Path(path string) string {
	if !IsURL(path) {
		return path
	}
	scheme, rest, _ := strings.Cut(path, "://")
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	_, port, _ := strings.Cut(authority[strings.LastIndexAny(authority, "]@")+1:], ":")
	if at := strings.LastIndex(rest, "@"); at >= 0 && (strings.Trim(port, "0123456789") != "" || strings.HasSuffix(authority, ":")) {
		rest = rest[at+1:] // the password has a character that should have been escaped
	} else {
		rest = rest[strings.LastIndex(authority, "@")+1:]
	}
	// In the name of an object, a question mark is a wildcard unless a setting follows.
	before, query, _ := strings.Cut(rest, "?")
	key, _, hasValue := strings.Cut(query, "=")
	if !strings.EqualFold(scheme, "s3") || hasValue && !strings.Contains(key, "/") {
		rest = before
	}
	return scheme + "://" + rest
}

var urls = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+://[^\s'"]+`) })

// Text applies [Path] to each URL in a message.
func Text(message string) string {
	if !strings.Contains(message, "://") {
		return message
	}
	return urls().ReplaceAllStringFunc(message, Path)
}
