package tenant

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// fileState is what files last said of a tenant.
type fileState struct {
	// Applied is the entry last applied, or nil if the last file had none.
	Applied *policyrecord.TenantEntry `json:"applied,omitempty"`
	// AtStart is the digest of the entry in the server's own file when it was last read. While
	// that stays the same, a restart leaves alone what was applied since from elsewhere.
	AtStart []byte `json:"at_start,omitempty"`
}

// fileEdit is a tenant whose entry has changed. An absent entry reads as an empty one.
type fileEdit struct {
	*edit
	was, is policyrecord.TenantEntry
}

// ApplyFile makes, within a transaction, the changes that lie between a file's tenants and those
// last applied, and returns what it did. policy is the one that the transaction leaves live; call
// CheckPolicy afterwards. An actor of the kind file is the server reading its own file.
func ApplyFile(c *records.Change, policy *policyrecord.Policy, entries []policyrecord.TenantEntry) (done Edited, err error) {
	edits, err := changedEntries(c, entries)
	if err != nil {
		return done, err
	}
	// All keys go before any comes, so that one can move between tenants.
	for _, e := range edits {
		if err := e.withdrawKeys(); err != nil {
			return done, err
		}
	}
	for _, e := range edits {
		if err := e.apply(policy); err != nil {
			return done, err
		}
		done.add(e.edit)
	}
	return done, nil
}

// FileEntries returns the tenants as files last stated them. A file that lists these changes no
// tenant, whereas one that leaves them out revokes their keys.
func (d *Directory) FileEntries(ctx context.Context) ([]policyrecord.TenantEntry, error) {
	return records.Read(ctx, d.feed.Store(), func(r records.Reader) (entries []policyrecord.TenantEntry, err error) {
		err = records.Each(r, records.Span{Prefix: filePrefix}, func(_ string, state fileState) error {
			if state.Applied != nil {
				entries = append(entries, *state.Applied)
			}
			return nil
		})
		return entries, err
	})
}

// changedEntries stores the entries as the ones last applied, and opens the tenants that they change.
func changedEntries(c *records.Change, entries []policyrecord.TenantEntry) ([]fileEdit, error) {
	states, stated := map[string]fileState{}, map[string]*policyrecord.TenantEntry{}
	for i, entry := range entries {
		states[entry.ID], stated[entry.ID] = fileState{}, &entries[i]
	}
	err := records.Each(c, records.Span{Prefix: filePrefix}, func(key string, state fileState) error {
		states[strings.TrimPrefix(key, filePrefix)] = state
		return nil
	})
	if err != nil {
		return nil, err
	}
	var ids, keys []string
	absent := &policyrecord.TenantEntry{}
	for _, id := range slices.Sorted(maps.Keys(states)) {
		changed, err := states[id].advance(c, id, stated[id])
		if err != nil {
			return nil, err
		}
		if changed {
			ids, keys = append(ids, id), appendKeysRead(keys, id, cmp.Or(stated[id], absent).Keys)
		}
	}
	if err := c.Prefetch(keys); err != nil {
		return nil, err
	}
	var edits []fileEdit
	for _, id := range ids {
		e, err := beginEdit(c, id)
		if err != nil {
			return nil, err
		}
		edits = append(edits, fileEdit{e, *cmp.Or(states[id].Applied, absent), *cmp.Or(stated[id], absent)})
	}
	return edits, nil
}

// appendKeysRead appends the keys of the records that applying a tenant's entry reads.
func appendKeysRead(keys []string, id string, entries []policyrecord.KeyEntry) []string {
	for _, entry := range entries {
		if digest, err := ParseDigest(entry.SHA256); err == nil {
			keys = append(keys, digest.storeKey())
		}
	}
	return append(keys, tenantPrefix+id)
}

// advance stores entry as the one last applied, and reports whether it is to be applied.
func (s fileState) advance(c *records.Change, id string, entry *policyrecord.TenantEntry) (bool, error) {
	digest := entryDigest(entry)
	changed := !bytes.Equal(digest, entryDigest(s.Applied))
	if c.Actor.Kind == records.ActorFile {
		if bytes.Equal(digest, s.AtStart) {
			return false, nil
		}
		s.AtStart = digest
	} else if !changed {
		return false, nil
	}
	if s.Applied = entry; entry == nil && s.AtStart == nil {
		return changed, c.Delete(filePrefix + id)
	}
	return changed, records.Put(c, filePrefix+id, s)
}

func entryDigest(entry *policyrecord.TenantEntry) []byte {
	if entry == nil {
		return nil
	}
	encoded, _ := json.Marshal(entry) // Text, maps and limits always encode.
	digest := sha256.Sum256(encoded)
	return digest[:]
}

// edited is the three-way choice of one value: the file's if the file changed it.
func edited[T comparable](was, is, current T) T { return or(changed(was, is), current) }

// changed is a value of the file as a field of a Patch.
func changed[T comparable](was, is T) *T {
	if was == is {
		return nil
	}
	return &is
}

func (e fileEdit) apply(policy *policyrecord.Policy) error {
	if err := e.applyProfile(policy); err != nil {
		return err
	}
	if err := e.applyKeys(); err != nil {
		return err
	}
	e.applyOverrides()
	return e.save()
}

func (e fileEdit) applyProfile(policy *policyrecord.Policy) error {
	if e.is.ID == "" {
		return nil // A tenant that leaves the file stays as it is.
	}
	return e.patch(policy, Patch{
		Name:       changed(e.was.Name, e.is.Name),
		Plan:       changed(e.was.Plan, e.is.Plan),
		Language:   changed(e.was.Language, e.is.Language),
		Contact:    changed(e.was.Contact, e.is.Contact),
		Service:    changed(e.was.Service, e.is.Service),
		BillingDay: changed(e.was.BillingDay, e.is.BillingDay),
	})
}

func findKeyEntry(keys []policyrecord.KeyEntry, digest string) (policyrecord.KeyEntry, bool) {
	if i := slices.IndexFunc(keys, func(k policyrecord.KeyEntry) bool { return k.SHA256 == digest }); i >= 0 {
		return keys[i], true
	}
	return policyrecord.KeyEntry{}, false
}

// withdrawKeys revokes the keys that left the entry. Unless a person had already ended one, its
// digest is freed, so that undoing an edit of the file brings the key back.
func (e fileEdit) withdrawKeys() error {
	for _, entry := range e.was.Keys {
		if _, kept := findKeyEntry(e.is.Keys, entry.SHA256); kept {
			continue
		}
		digest, err := ParseDigest(entry.SHA256)
		if err != nil {
			return err
		}
		key := e.workingKey(digest)
		if key == nil {
			continue
		}
		if e.revoke(key); key.Expires.IsZero() {
			if err := e.change.Delete(digest.storeKey()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e fileEdit) applyKeys() error {
	for _, is := range e.is.Keys {
		was, known := findKeyEntry(e.was.Keys, is.SHA256)
		digest, err := ParseDigest(is.SHA256)
		if err != nil {
			return err
		}
		switch key := e.workingKey(digest); {
		case key != nil:
			err = e.describeKey(key, KeySpec{
				Name: edited(was.Name, is.Name, key.Name), User: edited(was.User, is.User, key.User), Test: edited(was.Test, is.Test, key.Test),
			})
		case !known:
			_, err = e.addKey(KeySpec{Name: is.Name, User: is.User, Test: is.Test}, FromFile, digest)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *edit) describeKey(key *Key, spec KeySpec) error {
	spec, err := spec.clean()
	if err == nil && (spec.Name != key.Name || spec.User != key.User) {
		key.Name, key.User = spec.Name, spec.User
		e.did("key_changed", detail{"key": key.ID, "name": key.Name, "user": key.User})
	}
	if err == nil && spec.Test != key.Test {
		key.Test = spec.Test
		action := "key_made_production"
		if key.Test {
			action = "key_made_test"
		}
		e.did(action, detail{"key": key.ID, "name": key.Name})
	}
	return err
}

func (e fileEdit) applyOverrides() {
	classes := slices.AppendSeq(slices.Collect(maps.Keys(e.was.Overrides)), maps.Keys(e.is.Overrides))
	slices.Sort(classes)
	for _, class := range slices.Compact(classes) {
		was, is := e.was.Overrides[class], e.is.Overrides[class]
		if maps.EqualFunc(was, is, policyrecord.Limit.Equal) {
			continue
		}
		// An override that expires would take the file's change with it, so the file's replaces it.
		next := Override{Class: class, Limits: is}
		if at, found := e.findOverride(class); found && e.overrides[at].Expires.IsZero() {
			next = e.overrides[at]
			next.Limits = editedLimits(was, is, next.Limits)
		}
		if len(next.Limits) == 0 {
			e.removeOverride(class, "override_removed")
		} else {
			e.setOverride(next)
		}
	}
}

func editedLimits(was, is, current policyrecord.Limits) policyrecord.Limits {
	merged := policyrecord.Limits{}
	for _, scope := range policyrecord.CallerScopes() {
		var limit policyrecord.Limit
		for _, field := range policyrecord.LimitFields() {
			name := field.Path
			_ = limit.Set(name, edited(was[scope].Text(name), is[scope].Text(name), current[scope].Text(name))) // Each is canonical.
		}
		if !limit.IsZero() {
			merged[scope] = limit
		}
	}
	return merged
}
