package tenant

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// Where things are in the store.
const (
	tenantPrefix       = "tenant/"            // + id: the record, with its keys and overrides
	overriddenPrefix   = "tenant-overridden/" // + id: present if the tenant has overrides
	filePrefix         = "tenant-file/"       // + id: what a file last said of the tenant
	keyDigestPrefix    = "key-digest/"        // + hex digest: the tenant's id; outlives the key
	keyIDPrefix        = "key-id/"            // + key id: the tenant's id
	keyUsePrefix       = "key-used/"          // + group: the minutes in which its keys were last used
	keyForgottenPrefix = "key-forgotten/"     // + key id: present until its last use has been dropped
)

// record is all that is stored of a tenant.
type record struct {
	Profile
	created          time.Time
	suspended        bool
	suspensionReason string
	overrides        []Override
	pending          *PlanChange
	// reported is the plan that the lookup last gave.
	reported string
	// keys is in the order of their creation.
	keys []Key
}

// findRecord returns nil for a tenant that does not exist.
func findRecord(r records.Reader, id string) (*record, error) {
	value, err := r.Get(tenantPrefix + id)
	if err != nil || value == nil {
		return nil, err
	}
	return decodeRecord(tenantPrefix+id, value)
}

func getRecord(r records.Reader, id string) (*record, error) {
	stored, err := findRecord(r, id)
	if err == nil && stored == nil {
		err = errNoTenant(id)
	}
	return stored, err
}

// edit is a tenant's record being changed within a transaction.
type edit struct {
	*record
	change *records.Change
	isNew  bool
	// opened is where the tenant stood before the edit, and storedPlan the plan that it was stored on.
	opened     Terms
	storedPlan string
	// done lists what the edit did, as it was audited.
	done []Step
}

// Step is one audited action on a tenant.
type Step struct {
	Tenant string `json:"tenant"`
	// Action names the message "audit.<action>".
	Action string            `json:"action"`
	Detail map[string]string `json:"detail,omitempty"`
}

type detail = map[string]string

// did notes an action, which save audits. An edit that did nothing is not saved.
func (e *edit) did(action string, d detail) {
	maps.DeleteFunc(d, func(_, value string) bool { return value == "" })
	e.done = append(e.done, Step{Tenant: e.ID, Action: action, Detail: d})
}

func (e *edit) save() error {
	if len(e.done) == 0 {
		return nil
	}
	return e.write()
}

func (e *edit) write() error {
	for _, step := range e.done {
		if err := e.change.Audit(step.Action, Subject(e.ID), step.Detail); err != nil {
			return err
		}
	}
	if err := errors.Join(e.forgetOldKeys(), e.indexOverrides(), e.leaveNotice()); err != nil {
		return err
	}
	value, err := e.encode()
	if err != nil {
		return err
	}
	e.change.Announce(tenantPrefix + e.ID)
	return e.change.Put(tenantPrefix+e.ID, value)
}

func (e *edit) indexOverrides() error {
	if len(e.overrides) == 0 {
		return e.change.Delete(overriddenPrefix + e.ID)
	}
	return e.change.Put(overriddenPrefix+e.ID, nil)
}

// edit changes an existing tenant in one transaction.
func (d *Directory) edit(ctx context.Context, actor records.Actor, id string, change func(*edit) error) error {
	return d.update(ctx, actor, id, func(c *records.Change) error {
		e, err := openStored(c, id)
		if err == nil {
			err = change(e)
		}
		if err != nil {
			return err
		}
		return d.saveGuarded(e)
	})
}

// update runs a transaction on one tenant, once the store knows all that memory does of it.
func (d *Directory) update(ctx context.Context, actor records.Actor, id string, change func(*records.Change) error) error {
	if err := d.storeNoteOf(ctx, id); err != nil {
		return err
	}
	return d.feed.Update(ctx, actor, d.clock.Now(), change)
}

// readRecord is getRecord for a reader, who also finds a tenant that Admit has yet to store.
func (d *Directory) readRecord(r records.Reader, id string) (*record, error) {
	stored, err := getRecord(r, id)
	if errors.Is(err, records.ErrNotFound) && d.Tenant(id) != nil {
		return &record{}, nil
	}
	return stored, err
}
