package api

import (
	"cmp"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// defaultOverlap gives a tenant time to deploy the new key. To end a leaked one, ask for none.
const defaultOverlap = 24 * time.Hour

func (a *api) keyCalls() {
	answer(a, operation("GET /tenants/{id}/keys", support, "list-keys", "A tenant's API keys, newest first"), a.listKeys)
	answer(a, creating(operation("POST /tenants/{id}/keys", admin, "issue-key", "Issue a key, whose secret is shown only now")), a.issueKey)
	answer(a, creating(operation("POST /tenants/{id}/keys/import", admin, "import-key", "Accept a key that the tenant already uses")), a.importKey)
	answer(a, creating(operation("POST /tenants/{id}/keys/{key}/rotate", admin, "rotate-key", "Replace a key, which works on through an overlap")), a.rotateKey)
	perform(a, operation("DELETE /tenants/{id}/keys/{key}", admin, "revoke-key", "End a key at once and for good"), a.revokeKey)
}

type keyView struct {
	ID       string    `json:"id"`
	Secret   string    `json:"secret,omitempty" doc:"Only in the answer that issues the key. It is not stored."`
	Name     string    `json:"name"`
	User     string    `json:"user,omitempty"`
	Test     bool      `json:"test"`
	Source   string    `json:"source" enum:"issued,imported,file"`
	Works    bool      `json:"works"`
	Created  time.Time `json:"created"`
	Expires  time.Time `json:"expires,omitzero" doc:"The end of a rotation's overlap."`
	Revoked  time.Time `json:"revoked,omitzero"`
	LastUsed time.Time `json:"last_used,omitzero" doc:"To the minute."`
}

func (c *call) viewKey(k tenant.Key, secret string) keyView {
	return keyView{
		ID: k.ID, Secret: secret, Name: k.Name, User: k.User, Test: k.Test, Source: string(k.Source), Works: k.Works(c.now),
		Created: k.Created.UTC(), Expires: k.Expires.UTC(), Revoked: k.Revoked.UTC(), LastUsed: k.LastUsed.UTC(),
	}
}

func (a *api) listKeys(c *call, in *TenantPath) (list[keyView], error) {
	keys, err := a.Tenants.Keys(c, in.ID)
	return listOf(keys, "", func(k tenant.Key) keyView { return c.viewKey(k, "") }), err
}

// NewKey is what a caller says of any new key.
type NewKey struct {
	Name string `json:"name,omitempty"`
	User string `json:"user,omitempty" doc:"The user that the key's requests count as."`
	Test bool   `json:"test,omitempty" doc:"A test key has a low limit of its own, spends no allowance, and is marked for the upstream."`
}

func (a *api) issueKey(c *call, in *struct {
	TenantPath
	Body *NewKey
}) (keyView, error) {
	key, secret, err := a.Tenants.IssueKey(c, c.actor(), in.ID, tenant.KeySpec(*cmp.Or(in.Body, &NewKey{})))
	return c.viewKey(key, secret), err
}

type importedKey struct {
	NewKey
	Key    string `json:"key,omitempty" doc:"The key itself. Give this or sha256."`
	SHA256 string `json:"sha256,omitempty" doc:"The digest of the whole key, in hex."`
}

func (k importedKey) digest() (tenant.Digest, error) {
	switch {
	case (k.Key == "") == (k.SHA256 == ""):
		return tenant.Digest{}, records.Invalid("key_or_sha256", nil)
	case k.Key != "":
		return tenant.DigestOf(k.Key)
	}
	return tenant.ParseDigest(k.SHA256)
}

func (a *api) importKey(c *call, in *struct {
	TenantPath
	Body importedKey
}) (keyView, error) {
	digest, err := in.Body.digest()
	if err != nil {
		return keyView{}, err
	}
	key, err := a.Tenants.ImportKey(c, c.actor(), in.ID, tenant.KeySpec(in.Body.NewKey), digest)
	return c.viewKey(key, ""), err
}

// KeyPath is embedded in the input of a call on one key.
type KeyPath struct {
	TenantPath
	Key string `path:"key" doc:"The key's id, which begins with key_."`
}

type rotation struct {
	Overlap string `json:"overlap,omitempty" example:"1h" doc:"How long the old key works on: 24h by default, and 0s to end it now."`
}

func (r *rotation) overlap() (time.Duration, error) {
	if r == nil || r.Overlap == "" {
		return defaultOverlap, nil
	}
	if overlap, err := time.ParseDuration(r.Overlap); err == nil && overlap == 0 { // The policy has no zero duration.
		return 0, nil
	}
	overlap, problems := policyrecord.ParseDuration(r.Overlap)
	for i := range problems {
		problems[i].Path = "overlap"
	}
	return overlap, problems.Err()
}

func (a *api) rotateKey(c *call, in *struct {
	KeyPath
	Body *rotation
}) (keyView, error) {
	overlap, err := in.Body.overlap()
	if err != nil {
		return keyView{}, err
	}
	key, secret, err := a.Tenants.RotateKey(c, c.actor(), in.ID, in.Key, overlap)
	return c.viewKey(key, secret), err
}

func (a *api) revokeKey(c *call, in *KeyPath) error {
	return a.Tenants.RevokeKey(c, c.actor(), in.ID, in.Key)
}
