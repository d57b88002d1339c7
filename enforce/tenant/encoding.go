package tenant

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// A tenant's record is binary, because a million are read at every start. It is a list of fields,
// each its length as a varint and then its bytes:
//
//	name, plan, language, created, suspended, suspension reason, overrides as JSON, keys,
//	service, billing day, pending plan, its moment, the plan that the lookup last gave, contact
//
// The field "keys" is such a list too, and so is each key in it:
//
//	id, digest, name, user, source, created, expires, revoked, test
//
// A time is a varint of Unix nanoseconds, or empty for none. Missing fields read as empty, so a
// later release can add fields at the end of either list.

type fieldWriter []byte

func (w *fieldWriter) text(value string) {
	*w = append(binary.AppendUvarint(*w, uint64(len(value))), value...)
}

func (w *fieldWriter) time(value time.Time) {
	if value.IsZero() {
		w.text("")
		return
	}
	w.text(string(binary.AppendVarint(nil, value.UnixNano())))
}

func (w *fieldWriter) flag(value bool) {
	if value {
		w.text("1")
		return
	}
	w.text("")
}

type fieldReader struct {
	rest   string
	broken bool
}

func (r *fieldReader) text() string {
	if r.rest == "" {
		return ""
	}
	length, width := binary.Uvarint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	if width <= 0 || length > uint64(len(r.rest)-width) {
		r.rest, r.broken = "", true
		return ""
	}
	value := r.rest[width:][:length]
	r.rest = r.rest[width+len(value):]
	return value
}

func (r *fieldReader) number() int {
	number, err := strconv.Atoi(cmp.Or(r.text(), "0"))
	r.broken = r.broken || err != nil
	return number
}

func (r *fieldReader) time() time.Time {
	field := r.text()
	if field == "" {
		return time.Time{}
	}
	nanoseconds, width := binary.Varint([]byte(field))
	r.broken = r.broken || width != len(field)
	return time.Unix(0, nanoseconds).UTC()
}

func (r *record) encode() ([]byte, error) {
	var overrides []byte
	var err error
	if len(r.overrides) > 0 {
		overrides, err = json.Marshal(r.overrides)
	}
	var w, keys fieldWriter
	for _, k := range r.keys {
		var key fieldWriter
		key.text(k.ID)
		key.text(string(k.digest[:]))
		key.text(k.Name)
		key.text(k.User)
		key.text(string(k.Source))
		key.time(k.Created)
		key.time(k.Expires)
		key.time(k.Revoked)
		key.flag(k.Test)
		keys.text(string(key))
	}
	w.text(r.Name)
	w.text(r.Plan)
	w.text(r.Language)
	w.time(r.created)
	w.flag(r.suspended)
	w.text(r.suspensionReason)
	w.text(string(overrides))
	w.text(string(keys))
	w.flag(r.Service)
	w.text(strconv.Itoa(r.BillingDay))
	pending := cmp.Or(r.pending, &PlanChange{})
	w.text(pending.Plan)
	w.time(pending.At)
	w.text(r.reported)
	w.text(r.Contact)
	return w, err
}

func decodeRecord(storeKey string, value []byte) (*record, error) {
	fields := fieldReader{rest: string(value)}
	r := &record{Profile: Profile{ID: strings.TrimPrefix(storeKey, tenantPrefix)}}
	r.Name, r.Plan, r.Language = fields.text(), fields.text(), fields.text()
	r.created, r.suspended, r.suspensionReason = fields.time(), fields.text() != "", fields.text()
	overrides := fields.text()
	keys := fieldReader{rest: fields.text()}
	r.Service, r.BillingDay = fields.text() != "", fields.number()
	if plan, at := fields.text(), fields.time(); !at.IsZero() {
		r.pending = &PlanChange{Plan: plan, At: at}
	}
	r.reported, r.Contact = fields.text(), fields.text()
	for keys.rest != "" {
		key := fieldReader{rest: keys.text()}
		k := Key{Tenant: r.ID, ID: key.text()}
		whole := copy(k.digest[:], key.text()) == len(k.digest)
		k.Name, k.User, k.Source = key.text(), key.text(), Source(key.text())
		k.Created, k.Expires, k.Revoked, k.Test = key.time(), key.time(), key.time(), key.text() != ""
		keys.broken = keys.broken || key.broken || !whole
		r.keys = append(r.keys, k)
	}
	var err error
	if fields.broken || keys.broken {
		err = errors.New("a field is cut short")
	} else if overrides != "" {
		err = json.Unmarshal([]byte(overrides), &r.overrides)
	}
	if err != nil {
		return nil, records.Unreadable(storeKey, err)
	}
	return r, nil
}
