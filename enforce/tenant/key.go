package tenant

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	// MaxKeys bounds a tenant's working keys; one more is refused. A key in the overlap of a
	// rotation may exceed it, up to as many again.
	MaxKeys = 1000
	// MaxOverlap bounds how long a rotated key goes on working.
	MaxOverlap = 90 * 24 * time.Hour
	// maxEndedKeys is how many keys stay listed after they stop working; the oldest go first.
	maxEndedKeys = 100
)

// Source says how a key came to be.
type Source string

// The sources.
const (
	Issued   Source = "issued"
	Imported Source = "imported"
	FromFile Source = "file"
)

// KeySpec is what a person says of a new key. Every field is optional.
type KeySpec struct {
	Name string
	// User is the user that the key's requests count as.
	User string
	// Test makes a test key, whose requests meet the test limit and spend no allowance.
	Test bool
}

// Key describes an API key. It shows nothing of the secret.
type Key struct {
	ID     string
	Tenant string
	Name   string
	User   string
	Test   bool
	Source Source

	Created time.Time
	// Expires is the end of the overlap for a key that was rotated, and otherwise zero.
	Expires time.Time
	// Revoked is zero unless the key was revoked.
	Revoked time.Time
	// LastUsed is to the minute, and zero for a key never used.
	LastUsed time.Time

	digest Digest
}

// Works reports whether the key is accepted at that time.
func (k Key) Works(now time.Time) bool {
	return k.Revoked.IsZero() && (k.Expires.IsZero() || now.Before(k.Expires))
}

// IssueKey makes a key for a tenant. The secret is not stored, so it can be shown only now.
func (d *Directory) IssueKey(ctx context.Context, actor records.Actor, id string, spec KeySpec) (key Key, secret string, err error) {
	secret = newSecret(spec.Test)
	err = d.edit(ctx, actor, id, func(e *edit) (err error) {
		key, err = e.addKey(spec, Issued, sum(secret))
		return err
	})
	if err != nil {
		return Key{}, "", err
	}
	return key, secret, nil
}

// ImportKey gives a tenant a key that it already uses; see DigestOf and ParseDigest. Importing
// one of its working keys again returns that key.
func (d *Directory) ImportKey(ctx context.Context, actor records.Actor, id string, spec KeySpec, digest Digest) (key Key, err error) {
	err = d.edit(ctx, actor, id, func(e *edit) (err error) {
		key, err = e.addKey(spec, Imported, digest)
		return err
	})
	if err != nil {
		return Key{}, err
	}
	return key, nil
}

// RotateKey issues a key with the name, user and kind of an old one, which works for overlap longer.
func (d *Directory) RotateKey(ctx context.Context, actor records.Actor, id, keyID string, overlap time.Duration) (key Key, secret string, err error) {
	if overlap < 0 || overlap > MaxOverlap {
		return Key{}, "", records.Invalid("key_overlap", records.Args{"MaxDays": int(MaxOverlap / (24 * time.Hour))})
	}
	err = d.edit(ctx, actor, id, func(e *edit) error {
		old, err := e.key(keyID)
		if err != nil {
			return err
		}
		if old.ends() {
			return records.Conflict("key_already_ended", records.Args{"Key": keyID})
		}
		old.Expires = e.change.Time.Add(overlap)
		if overlap == 0 { // So that not even a clock that steps back lets it in again.
			old.Revoked = old.Expires
		}
		e.did("key_rotated", detail{"key": old.ID, "name": old.Name, "expires": old.Expires.Format(time.RFC3339)})
		secret = newSecret(old.Test)
		key, err = e.addKey(KeySpec{Name: old.Name, User: old.User, Test: old.Test}, Issued, sum(secret))
		return err
	})
	if err != nil {
		return Key{}, "", err
	}
	return key, secret, nil
}

// RevokeKey ends a key at once and for good.
func (d *Directory) RevokeKey(ctx context.Context, actor records.Actor, id, keyID string) error {
	return d.edit(ctx, actor, id, func(e *edit) error {
		key, err := e.key(keyID)
		if err == nil {
			e.revoke(key)
		}
		return err
	})
}

// Keys lists a tenant's keys, newest first, with the last hundred that have stopped working.
func (d *Directory) Keys(ctx context.Context, id string) ([]Key, error) {
	return records.Read(ctx, d.feed.Store(), func(r records.Reader) ([]Key, error) {
		stored, err := d.readRecord(r, id)
		if err != nil {
			return nil, err
		}
		var uses []string
		for _, key := range stored.keys {
			uses = append(uses, useRecord(useGroup(Hash(key.ID))))
		}
		if err := records.Prefetch(r, uses); err != nil {
			return nil, err
		}
		for i, key := range stored.keys {
			if stored.keys[i], err = d.withLastUse(r, key); err != nil {
				return nil, err
			}
		}
		slices.Reverse(stored.keys)
		return stored.keys, nil
	})
}

// FindKey returns the key with that id, whichever tenant's it is.
func (d *Directory) FindKey(ctx context.Context, keyID string) (Key, error) {
	keyID = trim(keyID)
	return records.Read(ctx, d.feed.Store(), func(r records.Reader) (Key, error) {
		owner, err := r.Get(keyIDPrefix + keyID)
		if err != nil || owner == nil {
			return Key{}, cmp.Or(err, errKeyNotFound())
		}
		stored, err := getRecord(r, string(owner))
		if err != nil {
			return Key{}, err
		}
		key, err := stored.key(keyID)
		if err != nil {
			return Key{}, err
		}
		return d.withLastUse(r, *key)
	})
}

// KeyIDOf returns the id of the key with that secret, even one that no longer works; empty if there
// is none. Unlike Resolve, it is not a use of the key.
func (d *Directory) KeyIDOf(ctx context.Context, secret string) (string, error) {
	digest := sum(secret)
	return records.Read(ctx, d.feed.Store(), func(r records.Reader) (string, error) {
		owner, err := r.Get(digest.storeKey())
		if err != nil || owner == nil {
			return "", err
		}
		stored, err := getRecord(r, string(owner))
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(stored.keys, func(k Key) bool { return k.digest == digest }); i >= 0 {
			return stored.keys[i].ID, nil
		}
		return "", nil
	})
}

// errKeyNotFound does not repeat the id, in case someone gave the secret in its place.
func errKeyNotFound() error { return records.NotFound("key_not_found", nil) }

func (r *record) key(id string) (*Key, error) {
	if i := slices.IndexFunc(r.keys, func(k Key) bool { return k.ID == id }); i >= 0 {
		return &r.keys[i], nil
	}
	return nil, errKeyNotFound()
}

// workingKey returns the key with that digest if it still works, or nil.
func (e *edit) workingKey(digest Digest) *Key {
	for i := range e.keys {
		if key := &e.keys[i]; key.digest == digest && key.Works(e.change.Time) {
			return key
		}
	}
	return nil
}

func (e *edit) addKey(spec KeySpec, source Source, digest Digest) (Key, error) {
	spec, err := spec.clean()
	if err != nil {
		return Key{}, err
	}
	if key := e.workingKey(digest); key != nil {
		if spec.Test && !key.Test {
			return Key{}, records.Conflict("key_not_test", records.Args{"Tenant": e.ID, "Key": key.ID})
		}
		return *key, nil
	}
	if err := cmp.Or(e.checkUnused(digest, spec.Name, source), e.checkRoomForKey()); err != nil {
		return Key{}, err
	}
	key := Key{
		ID: newKeyID(), Tenant: e.ID, Name: spec.Name, User: spec.User, Test: spec.Test,
		Source: source, Created: e.change.Time, digest: digest,
	}
	e.keys = append(e.keys, key)
	action := "key_imported"
	if source == Issued {
		action = "key_issued"
	}
	if key.Test {
		action = "test_" + action
	}
	e.did(action, detail{"key": key.ID, "name": key.Name, "user": key.User})
	owner := []byte(e.ID)
	return key, errors.Join(e.change.Put(digest.storeKey(), owner), e.change.Put(keyIDPrefix+key.ID, owner))
}

func (e *edit) checkUnused(digest Digest, name string, source Source) error {
	owner, err := e.change.Get(digest.storeKey())
	if err != nil || owner == nil {
		return err
	}
	code := "key_taken"
	if string(owner) == e.ID {
		code = "key_revoked"
	}
	if source == FromFile { // A file has many keys, so its messages say which.
		code = "file_" + code
	}
	return records.Conflict(code, records.Args{"Tenant": e.ID, "Owner": string(owner), "Name": name})
}

func (e *edit) checkRoomForKey() error {
	var lasting, overlapping int
	for _, key := range e.keys {
		switch {
		case !key.Works(e.change.Time):
		case key.Expires.IsZero():
			lasting++
		default:
			overlapping++
		}
	}
	if lasting >= MaxKeys || overlapping > MaxKeys {
		return records.Conflict("too_many_keys", records.Args{"Tenant": e.ID, "Max": MaxKeys})
	}
	return nil
}

func (e *edit) revoke(key *Key) {
	if key.Revoked.IsZero() {
		key.Revoked = e.change.Time
		e.did("key_revoked", detail{"key": key.ID, "name": key.Name})
	}
}

// forgetOldKeys drops the keys that ended longest ago. Their digests stay barred.
func (e *edit) forgetOldKeys() error {
	ended := slices.DeleteFunc(slices.Clone(e.keys), func(k Key) bool { return k.Works(e.change.Time) })
	slices.SortStableFunc(ended, func(a, b Key) int {
		return cmp.Or(a.Revoked, a.Expires).Compare(cmp.Or(b.Revoked, b.Expires))
	})
	for _, old := range ended[:max(0, len(ended)-maxEndedKeys)] {
		e.keys = slices.DeleteFunc(e.keys, func(k Key) bool { return k.ID == old.ID })
		if err := errors.Join(e.change.Delete(keyIDPrefix+old.ID), e.change.Put(keyForgottenPrefix+old.ID, nil)); err != nil {
			return err
		}
	}
	return nil
}

// ends reports whether the key has stopped working, or is set to.
func (k Key) ends() bool { return !k.Revoked.IsZero() || !k.Expires.IsZero() }
