package records

import (
	"context"
	"maps"
	"net/url"
	"strings"
	"time"
)

// AuditLock must be among the locks of every update that calls Audit.
const AuditLock = "audit"

const (
	auditCountKey      = "count/audit"
	auditPrefix        = "audit/"
	auditSubjectPrefix = "audit-subject/"
)

// ActorKind says by which way a change came.
type ActorKind string

// The kinds of actor.
const (
	ActorUser   ActorKind = "user"
	ActorToken  ActorKind = "token"
	ActorFile   ActorKind = "file"
	ActorCLI    ActorKind = "cli"
	ActorSystem ActorKind = "system"
)

// Actor is who made a change.
type Actor struct {
	Kind ActorKind `json:"kind"`
	// Name is the user's, the token's or the file's.
	Name string `json:"name,omitempty"`
	// Owner is the user who made a token, or made the token that did; empty if none is known.
	Owner string `json:"owner,omitempty"`
}

// Person is the user who is behind the actor, or empty if that is not known.
func (a Actor) Person() string {
	if a.Kind == ActorUser {
		return a.Name
	}
	return a.Owner
}

// MessageKey is the key under which the catalogue words the kind of actor.
func (a Actor) MessageKey() string { return "actor." + string(a.Kind) }

// Entry is one line of the audit log.
type Entry struct {
	// Number is set by Audit.
	Number uint64    `json:"number"`
	Time   time.Time `json:"time"`
	Actor  Actor     `json:"actor"`
	// Action is stable, such as "key_issued", and names the message "audit.<action>".
	Action string `json:"action"`
	// Subject is what changed, such as "policy" or "tenant/acme".
	Subject string `json:"subject"`
	// Detail never holds a secret.
	Detail map[string]string `json:"detail,omitempty"`
}

// MessageKey is the key under which the catalogue words the action.
func (e Entry) MessageKey() string { return "audit." + e.Action }

// Audit appends an entry to the log, in the transaction of the change that it describes.
// Details with no value are left out.
func Audit(tx Tx, entry Entry) error {
	number, err := Next(tx, auditCountKey)
	if err != nil {
		return err
	}
	entry.Number, entry.Time, entry.Detail = number, entry.Time.UTC(), maps.Clone(entry.Detail)
	maps.DeleteFunc(entry.Detail, func(_, value string) bool { return value == "" })
	if err := Put(tx, Numbered(auditPrefix, number), entry); err != nil {
		return err
	}
	return tx.Put(Numbered(subjectPrefix(entry.Subject), number), nil)
}

// AuditLog lists the entries about a subject, or all if it is empty, newest first.
func AuditLog(ctx context.Context, store Store, subject string, request PageRequest) (Page[Entry], error) {
	return Read(ctx, store, func(r Reader) (Page[Entry], error) {
		if subject == "" {
			return List(r, Span{Prefix: auditPrefix, Reverse: true}, request, Decode[Entry])
		}
		prefix := subjectPrefix(subject)
		return ListIndexed[Entry](r, Span{Prefix: prefix, Reverse: true}, request, func(key string, _ []byte) string {
			return auditPrefix + strings.TrimPrefix(key, prefix)
		})
	})
}

// subjectPrefix escapes the subject, so that no subject's entries lie under another's.
func subjectPrefix(subject string) string {
	return auditSubjectPrefix + url.PathEscape(subject) + "/"
}
