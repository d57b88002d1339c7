package records

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The kinds of Error, for errors.Is.
var (
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("conflict")
	ErrInvalid  = errors.New("invalid")
)

// Args fills the placeholders of a message.
type Args = map[string]any

// Error is a refusal of a change or a look-up that a person can act on. Nothing was stored.
type Error struct {
	// Kind is ErrNotFound, ErrConflict or ErrInvalid.
	Kind error
	// Code is stable, and names the message "error.<code>".
	Code string
	Args Args
}

// NotFound is the error for something that does not exist.
func NotFound(code string, args Args) error { return &Error{ErrNotFound, code, args} }

// Conflict is the error for a sound request that what is stored stands against.
func Conflict(code string, args Args) error { return &Error{ErrConflict, code, args} }

// Invalid is the error for a request that is wrong in itself.
func Invalid(code string, args Args) error { return &Error{ErrInvalid, code, args} }

// MessageKey is the key under which the catalogue words the error.
func (e *Error) MessageKey() string { return "error." + e.Code }

// Error is for logs; people read the message under MessageKey.
func (e *Error) Error() string {
	var text strings.Builder
	text.WriteString(e.Code)
	for _, name := range slices.Sorted(maps.Keys(e.Args)) {
		fmt.Fprintf(&text, " %s=%q", strings.ToLower(name), fmt.Sprint(e.Args[name]))
	}
	return text.String()
}

// Unwrap returns the kind.
func (e *Error) Unwrap() error { return e.Kind }
