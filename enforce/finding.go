package enforce

import "github.com/falaj-gateway/falaj/policyrecord"

// Finding is what inspecting a request showed, under the bounds of one class.
type Finding struct {
	Class string
	// Breach has an empty Bound if none was broken.
	Breach policyrecord.Breach
	// Unreadable is set if the request cannot be read one way only, so its work cannot be counted.
	Unreadable bool
	// Crowded is set if there was no room to inspect the request, which is no fault of the caller's.
	Crowded bool
	// Work is the records or complexity that the class weighs by.
	Work int64
	// Field is the keyed hash of the normalised value that the class's field limit meters. All
	// requests without the value have the same one.
	Field uint64
}
