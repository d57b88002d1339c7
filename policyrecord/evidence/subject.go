package evidence

import (
	"encoding/json"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Subject is what evidence is about: a whole policy, and any overrides that are asked for with it.
type Subject struct {
	// Settings are canonical, as a built policy has them.
	Settings  policyrecord.Settings `json:"settings"`
	Overrides []Override            `json:"overrides,omitempty"`
}

// Override is one tenant's own limits in a class.
type Override struct {
	Tenant string              `json:"tenant"`
	Plan   string              `json:"plan,omitempty"`
	Class  string              `json:"class"`
	Limits policyrecord.Limits `json:"limits"`
}

// Digest is the SHA-256 of a subject, in hexadecimal.
func (s Subject) Digest() string {
	encoded, _ := json.Marshal(s) // It cannot fail, and it sorts the keys of maps.
	return digest(encoded)
}
