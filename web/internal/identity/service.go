package identity

import (
	"net/http"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Stated is the proof of a caller whom the service that embeds Falaj has verified itself.
func Stated(tenantID, user, plan, name string, kind policyrecord.Credential) *Proof {
	who := userOf(user)
	return &Proof{Tenant: tenantID, TenantHash: tenant.Hash(tenantID), User: who.id, UserHash: who.hash, Plan: plan, Name: name, Credential: kind}
}

// RemoveOwnFields drops a caller's Falaj-* headers and declared trailers, and nothing else.
func RemoveOwnFields(r *http.Request, extensions []string) {
	for _, name := range extensions {
		if startsAs(name, ownPrefix) {
			delete(r.Header, name)
		}
	}
	for name := range r.Trailer {
		if startsAs(name, ownPrefix) {
			delete(r.Trailer, name)
		}
	}
}

// IsReserved reports whether a field that came through a trusted proxy must not reach the upstream.
func IsReserved(name string) bool { return reserved(name, true) }

// HasCredential reports whether a request has anything by which an upstream could know its caller.
func HasCredential(header http.Header) bool {
	for _, name := range credentialHeaders {
		if header[name] != nil {
			return true
		}
	}
	return header[cookieHeader] != nil
}

// RemoveCredentials drops all that HasCredential finds.
func RemoveCredentials(header http.Header) {
	for _, name := range credentialHeaders {
		delete(header, name)
	}
	delete(header, cookieHeader)
}
