package policyrecord

import "time"

// Identity says how callers are verified, beside API keys, which always work.
type Identity struct {
	// JWT and Lookup are nil unless the policy has them.
	JWT    *JWT
	Lookup *Lookup
	// PassUnverified forwards callers who prove no tenant, under the address limits.
	PassUnverified bool
	// DefaultPlan is for a verified tenant seen for the first time; empty for no plan.
	DefaultPlan string
	// TestRate is what all of a tenant's test keys share.
	TestRate Rate
}

// JWT says which tokens prove a tenant.
type JWT struct {
	JWKSURL, Issuer, Audience string
	// Algorithms are the asymmetric ones that a token may be signed with, such as "RS256".
	Algorithms []string
	// TenantClaim holds a tenant's id, or a list of them. UserClaim is "sub" by default. Each is
	// a claim's whole name or, failing that, a dotted path into the claims.
	TenantClaim, UserClaim string
}

// Lookup says where to ask whose a credential is.
type Lookup struct {
	URL string
	// Cookies names the cookies that are credentials.
	Cookies []string
	// Cache is how long an answer is kept.
	Cache time.Duration
}

// Credential is a kind of proof of who is calling.
type Credential string

// The kinds of credential. A key is one that Falaj holds, or one that the lookup recognised.
const (
	CredentialKey    Credential = "key"
	CredentialJWT    Credential = "jwt"
	CredentialCookie Credential = "cookie"
)

// Credentials lists the kinds of credential, as a route spells them.
func Credentials() []string {
	return []string{string(CredentialKey), string(CredentialJWT), string(CredentialCookie)}
}
