package delivery

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// The keys among the audited records.
const (
	destinationPrefix = "webhook/destination/"
	// ownedPrefix lists destinations by tenant and address, and keeps each tenant's URLs apart.
	ownedPrefix      = "webhook/owned/"
	ownedCountPrefix = "webhook/count/"
)

const (
	destinationMark = "dst_"
	// destinationTagLength is the random part of a destination's id, which its deliveries' ids repeat.
	destinationTagLength = 12
	maxNameLength        = 80
)

// Destination is where deliveries go. One that the queue returns is not to be changed.
type Destination struct {
	ID string `json:"id"`
	// Tenant is empty for the deployment's own.
	Tenant string `json:"tenant,omitempty"`
	Name   string `json:"name,omitempty"`
	// URL may be a secret in itself. Show Address to anyone but an admin.
	URL  string            `json:"url"`
	Pace policyrecord.Rate `json:"pace"`
	// MaxPace is the most that the tenant may set for itself, and is never below Pace.
	MaxPace policyrecord.Rate `json:"max_pace"`
	// Disabled holds what is waiting and refuses anything new. Gone says that a 410 was the cause.
	Disabled bool      `json:"disabled,omitempty"`
	Gone     bool      `json:"gone,omitempty"`
	Created  time.Time `json:"created"`

	Channel Channel `json:"channel,omitzero"`

	Secret string `json:"secret,omitempty"`
	// OldSecret signs beside Secret until OldUntil.
	OldSecret string    `json:"old_secret,omitempty"`
	OldUntil  time.Time `json:"old_until,omitzero"`
}

// Settings are what is stated of a destination. What is nil stays as it is, or takes its default.
type Settings struct {
	Name, URL, Pace, MaxPace *string
	Disabled                 *bool
}

// Subject is a destination's subject in the audit log.
func Subject(id string) string { return "destination/" + id }

// ErrNoDestination is the error for a destination that does not exist, or is not the caller's.
func ErrNoDestination() error { return records.NotFound("destination_not_found", nil) }

func ownerKey(prefix, tenant string) string { return prefix + url.PathEscape(tenant) + "/" }

func (d *Destination) ownedKey() string {
	digest := sha256.Sum256([]byte(d.URL))
	return ownerKey(ownedPrefix, d.Tenant) + d.Address() + " " + hex.EncodeToString(digest[:16])
}

func (d *Destination) apply(s Settings) (err error) {
	if s.Name != nil {
		if d.Name, err = cleanText(*s.Name, maxNameLength, "destination_name"); err != nil {
			return err
		}
	}
	if s.URL != nil {
		wasMail, isNew := d.IsMail(), d.URL == ""
		if d.URL, err = cleanURL(d.Tenant, *s.URL); err != nil {
			return err
		}
		if !isNew && wasMail != d.IsMail() {
			return records.Invalid("destination_kind", nil)
		}
	}
	if s.Disabled != nil && *s.Disabled != d.Disabled {
		d.Disabled, d.Gone = *s.Disabled, false
	}
	return d.applyPaces(s.Pace, s.MaxPace)
}

// Add makes a destination for a tenant, or for the deployment if that is empty. It signs with the
// given secret, or else with a new one.
func (q *Queue) Add(ctx context.Context, actor records.Actor, tenant string, settings Settings, secret string) (*Destination, error) {
	return q.add(ctx, actor, tenant, settings, secret, Channel{})
}

func (q *Queue) add(ctx context.Context, actor records.Actor, tenant string, settings Settings, secret string, channel Channel) (*Destination, error) {
	d := &Destination{
		ID: destinationMark + strings.ToLower(rand.Text()[:destinationTagLength]), Tenant: tenant,
		Pace: defaultPace(), MaxPace: defaultMaxPace(), Created: q.now(), Channel: channel,
	}
	err := d.apply(settings)
	switch {
	case err != nil:
	case d.URL == "":
		err = records.Invalid("destination_url", nil)
	case !d.IsMail():
		d.Secret, err = secretFrom(secret)
	}
	if err == nil {
		err = q.checkTenant(ctx, tenant)
	}
	if err != nil {
		return nil, err
	}
	return d, q.audited(ctx, actor, func(c *records.Change) error {
		if err := d.claimURL(c); err != nil {
			return err
		}
		if err := q.countOwned(c, tenant, 1); err != nil {
			return err
		}
		return d.save(c, "destination_added", map[string]string{"name": d.Name, "pace": d.Pace.String()})
	})
}

func (q *Queue) checkTenant(ctx context.Context, tenant string) error {
	if tenant == "" || q.options.HasTenant(tenant) {
		return nil
	}
	if err := q.options.Feed.CatchUp(ctx); err != nil || q.options.HasTenant(tenant) {
		return err
	}
	return records.NotFound("tenant_not_found", records.Args{"Tenant": tenant})
}

const urlTaken = "destination_exists"

func (d *Destination) claimURL(tx records.Tx) error {
	holder, err := tx.Get(d.ownedKey())
	if err != nil {
		return err
	}
	if holder != nil {
		return records.Conflict(urlTaken, records.Args{"ID": string(holder)})
	}
	return tx.Put(d.ownedKey(), []byte(d.ID))
}

func (q *Queue) countOwned(tx records.Tx, tenant string, more int64) error {
	key, most := ownerKey(ownedCountPrefix, tenant), q.options.Bounds.Destinations
	if tenant == "" {
		most = q.options.Bounds.OwnDestinations
	}
	count, _, err := records.Get[int64](tx, key)
	if err != nil {
		return err
	}
	if more > 0 && count >= most {
		return records.Conflict("destinations_full", records.Args{"Max": most})
	}
	return records.Put(tx, key, count+more)
}

func (d *Destination) save(c *records.Change, action string, detail map[string]string) error {
	if err := records.Put(c, destinationPrefix+d.ID, d); err != nil {
		return err
	}
	c.Announce(destinationPrefix + d.ID)
	return d.audit(c, action, detail)
}

func (d *Destination) audit(c *records.Change, action string, detail map[string]string) error {
	detail["destination_tenant"], detail["destination_address"] = d.Tenant, d.Address()
	return c.Audit(action, Subject(d.ID), detail)
}

// edit gives change the destination as it is stored, and returns what change made of it.
func (q *Queue) edit(ctx context.Context, actor records.Actor, id string, change func(*records.Change, *Destination) error) (*Destination, error) {
	if _, err := q.Destination(ctx, id); err != nil {
		return nil, err
	}
	var d Destination
	err := q.audited(ctx, actor, func(c *records.Change) (err error) {
		var found bool
		if d, found, err = records.Get[Destination](c, destinationPrefix+id); err != nil {
			return err
		}
		if !found {
			return ErrNoDestination()
		}
		return change(c, &d)
	})
	return &d, err
}

// Change applies an admin's settings. What is waiting goes to the new URL, at the new pace.
func (q *Queue) Change(ctx context.Context, actor records.Actor, id string, settings Settings) (*Destination, error) {
	return q.edit(ctx, actor, id, func(c *records.Change, d *Destination) error {
		old := *d
		if err := d.apply(settings); err != nil || *d == old {
			return err
		}
		if d.URL != old.URL {
			if err := d.claimURL(c); err != nil {
				return err
			}
			if err := c.Delete(old.ownedKey()); err != nil {
				return err
			}
		}
		return d.saveChanges(c, &old)
	})
}

func (d *Destination) saveChanges(c *records.Change, old *Destination) error {
	detail := map[string]string{}
	if d.Name != old.Name {
		detail["name"], detail["old_name"] = d.Name, old.Name
	}
	if d.URL != old.URL {
		detail["old_destination_address"] = old.Address()
	}
	if d.Pace != old.Pace {
		detail["pace"], detail["old_pace"] = d.Pace.String(), old.Pace.String()
	}
	if d.MaxPace != old.MaxPace {
		detail["max_pace"] = d.MaxPace.String()
	}
	switch {
	case d.Disabled == old.Disabled:
		return d.save(c, "destination_changed", detail)
	case d.Gone:
		return d.save(c, "destination_gone", detail)
	case d.Disabled:
		return d.save(c, "destination_disabled", detail)
	}
	return d.save(c, "destination_enabled", detail)
}

// markGone disables a destination, unless its URL is no longer the one that answered.
func (q *Queue) markGone(ctx context.Context, answered *Destination) error {
	_, err := q.edit(ctx, system(), answered.ID, func(c *records.Change, d *Destination) error {
		if d.Disabled || d.URL != answered.URL {
			return nil
		}
		old := *d
		d.Disabled, d.Gone = true, true
		return d.saveChanges(c, &old)
	})
	if errors.Is(err, records.ErrNotFound) {
		return nil
	}
	return err
}

// Remove deletes a destination, and all its deliveries whatever their state.
func (q *Queue) Remove(ctx context.Context, actor records.Actor, id string) error {
	_, err := q.edit(ctx, actor, id, func(c *records.Change, d *Destination) error {
		c.Announce(destinationPrefix + id)
		return errors.Join(
			c.Delete(destinationPrefix+id), c.Delete(d.ownedKey()), q.countOwned(c, d.Tenant, -1),
			d.audit(c, "destination_removed", map[string]string{"name": d.Name}),
		)
	})
	if err != nil {
		return err
	}
	// The leader deletes them, since there may be a million.
	defer q.woken.Raise()
	return q.commit(context.WithoutCancel(ctx), []string{standingPrefix + id}, func(b *books) error {
		_, err := b.call(id)
		return err
	})
}
