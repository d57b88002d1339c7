package tenant

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Tenant is a customer, as requests see it. It is shared, and must not be changed.
type Tenant struct {
	// Service marks one of the team's own services, which only an API key can prove.
	Service   bool
	Suspended bool
	// BillingDay is the day of the month on which its billing periods begin; zero for calendar months.
	BillingDay uint8
	// reported is the planMark of the plan that the lookup last gave.
	reported uint32

	ID   string
	Name string
	// Plan is empty for a tenant on no plan.
	Plan string
	// Pending is nil unless a change of plan is waiting.
	Pending *PlanChange
	// Language is "en", "ar" or empty.
	Language string
	// Overrides has at most one entry for a class, in the order of their names. It may hold
	// expired ones, and ones for a class that the policy no longer has.
	Overrides []Override
	// Hash is Hash(ID).
	Hash uint64

	// pairs is what lets a search pass over most tenants without reading their names.
	pairs pairSet
	keys  []liveKey
}

// Kind is what people and programs call Service.
type Kind string

// The kinds of tenant.
const (
	KindCustomer Kind = "customer"
	KindService  Kind = "service"
)

// Kind says whether the tenant is a customer or a service.
func (t *Tenant) Kind() Kind { return kindOf(t.Service) }

// ParseKind reads a kind as a person typed it.
func ParseKind(text string) (Kind, error) {
	kind := Kind(strings.ToLower(trim(text)))
	if kind != KindCustomer && kind != KindService {
		return "", records.Invalid("tenant_kind", nil)
	}
	return kind, nil
}

func kindOf(service bool) Kind {
	if service {
		return KindService
	}
	return KindCustomer
}

// Override changes a class's limits for one tenant, field by field.
type Override struct {
	Class  string              `json:"class"`
	Limits policyrecord.Limits `json:"limits"`
	Reason string              `json:"reason,omitempty"`
	// Expires is the first moment without the override; zero for never.
	Expires time.Time `json:"expires,omitzero"`
}

// Active reports whether the override has yet to expire.
func (o Override) Active(now time.Time) bool { return o.Expires.IsZero() || now.Before(o.Expires) }

// Override returns the tenant's own limits for a class, or nil if it has none in force.
func (t *Tenant) Override(class string, now time.Time) policyrecord.Limits {
	for i := range t.Overrides {
		if o := &t.Overrides[i]; o.Class == class && o.Active(now) {
			return o.Limits
		}
	}
	return nil
}

// HasTestKey reports whether one of the tenant's working keys is a test key.
func (t *Tenant) HasTestKey(now time.Time) bool {
	for i := range t.keys {
		if terms := t.keys[i].terms; terms != nil && terms.test && !terms.ended(now) {
			return true
		}
	}
	return false
}

// Caller is who made a request. The zero value is an unverified caller.
type Caller struct {
	// Test is set for a test key.
	Test   bool
	Tenant *Tenant
	// Key and User are ids, and empty where the credential names none.
	Key, User string
	// KeyHash and UserHash are the Hash of each id, and zero for an empty one.
	KeyHash, UserHash uint64
}

// Hash is the first 8 bytes of the id's SHA-256, big-endian. Stored counters are found by it, so
// it must never change.
func Hash(id string) uint64 {
	digest := sum(id)
	return binary.BigEndian.Uint64(digest[:])
}

// sum hashes text without allocating, if it is no longer than a key may be.
func sum(text string) Digest {
	if len(text) <= 128 { // Clearing the larger buffer would cost most requests more than it saves.
		return sha256.Sum256(append(make([]byte, 0, 128), text...))
	}
	return sha256.Sum256(append(make([]byte, 0, MaxSecretBytes), text...))
}

// Subject is the tenant's subject in the audit log, which its keys and overrides share.
func Subject(id string) string { return "tenant/" + id }
