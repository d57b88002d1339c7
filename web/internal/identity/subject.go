package identity

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// subject is who a credential proves. It is never changed once built.
type subject struct {
	// tenants are distinct, and at least one.
	tenants []hashedID
	user    hashedID
	name    string
	// plan is nil if none was given. A tenant's subjects share it, and it holds the newest: cached
	// answers from before and after a change must not pull the tenant to and fro.
	plan *atomic.Pointer[string]
}

type hashedID struct {
	id   string
	hash uint64
}

// choose picks the tenant to meter. It never guesses among several: the upstream might guess otherwise.
func (s *subject) choose(askedFor string) (chosen hashedID, allowed bool) {
	if len(s.tenants) == 1 {
		return s.tenants[0], askedFor == "" || askedFor == s.tenants[0].id
	}
	for _, candidate := range s.tenants {
		if candidate.id == askedFor {
			return candidate, true
		}
	}
	return hashedID{}, false
}

// newSubject reads JSON values. It returns nil unless tenants is a valid id or a list of them.
func newSubject(tenants, user any) *subject {
	list, isList := tenants.([]any)
	if !isList {
		list = []any{tenants}
	}
	ids := make([]string, len(list))
	for i, value := range list {
		if ids[i] = idText(value); !policyrecord.ValidID(ids[i]) {
			return nil
		}
	}
	if len(ids) == 0 {
		return nil
	}
	slices.Sort(ids)
	s := &subject{}
	for _, id := range slices.Compact(ids) {
		s.tenants = append(s.tenants, hashedID{id, tenant.Hash(id)})
	}
	s.user = userOf(idText(user))
	return s
}

func userOf(id string) hashedID {
	if id == "" {
		return hashedID{}
	}
	if !policyrecord.ValidID(id) { // Such a user must be neither locked out nor spared the user's limits.
		sum := sha256.Sum256([]byte(id))
		id = fmt.Sprintf("sha256:%x", sum[:16])
	}
	return hashedID{id, tenant.Hash(id)}
}

// idText is a string, or a whole number digit for digit; empty for any other value.
func idText(value any) string {
	if number, isNumber := value.(json.Number); isNumber && !strings.ContainsAny(string(number), ".eE") {
		return string(number)
	}
	text, _ := value.(string)
	return text
}

// decodeObject returns nil for anything but a JSON object. Numbers keep all their digits, and names
// their case.
func decodeObject(text []byte) map[string]any {
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&object) != nil {
		return nil
	}
	return object
}
