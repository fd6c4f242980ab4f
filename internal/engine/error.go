package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Unsupported is the class of a statement that Databricks takes but this engine cannot run faithfully.
const Unsupported = "LAKEPACT_UNSUPPORTED"

// BeyondRehearsal is the class of a statement that needs what a rehearsal's copy lacks: files, or earlier versions.
const BeyondRehearsal = "LAKEPACT_BEYOND_REHEARSAL"

// Error is a statement that an engine rejected. Nothing of the statement took effect.
type Error struct {
	// Class is Databricks' name for the condition, such as TABLE_OR_VIEW_NOT_FOUND.
	Class   string
	Message string
}

// Errorf returns an *Error of the class.
func Errorf(class, format string, args ...any) error {
	return &Error{Class: class, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return "[" + e.Class + "] " + e.Message }

// ClassOf returns the class of an *Error in err's chain, without its subclass, or "".
func ClassOf(err error) string {
	rejected, ok := errors.AsType[*Error](err)
	if !ok {
		return ""
	}
	class, _, _ := strings.Cut(rejected.Class, ".")
	return class
}

// IsMissing reports whether a statement failed for want of its table.
func IsMissing(err error) bool {
	return slices.Contains([]string{"TABLE_OR_VIEW_NOT_FOUND", "SCHEMA_NOT_FOUND", "DELTA_TABLE_NOT_FOUND"}, ClassOf(err))
}

// IsConflict reports whether a write lost to another commit, and so had no effect.
func IsConflict(err error) bool {
	class := ClassOf(err)
	return strings.HasPrefix(class, "DELTA_CONCURRENT_") || class == "DELTA_METADATA_CHANGED" || class == "DELTA_PROTOCOL_CHANGED"
}
