// Package lists has the few operations on slices that the standard library lacks.
package lists

import (
	"slices"
	"strings"
)

// Map converts each item. The result is never nil, so JSON shows an empty one as [].
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// ContainsFold reports whether name is among names, in any case.
func ContainsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// EqualFold reports whether a and b hold the same names in the same order, in any case.
func EqualFold(a, b []string) bool { return slices.EqualFunc(a, b, strings.EqualFold) }

// HasAnyPrefix reports whether text starts with one of the prefixes.
func HasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
