package ledger

import (
	"context"
	"crypto/rand"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
)

const (
	// deliveredPrefix begins, in the audit log's store, a mark for each entry that has reached it.
	// Marks last as long as entries do: however late a second process comes with the same one, it is known.
	deliveredPrefix = "audit-from-ledger/"
	// anonymousSubject is the audit log's subject for operations with no tenant.
	anonymousSubject = "ledger"
	deliveryBatch    = 256
)

func (d *draft) audit(r *ruling, before Operation) error {
	line := records.Entry{Time: r.now, Actor: r.actor, Action: r.action, Detail: map[string]string{
		"operation_id": before.ID, "class": before.Class, "resolved_by": string(r.Cause), "note": r.Note,
	}}
	if before.Paid {
		line.Detail["operation_estimate"] = before.Estimate.String() + " " + before.Currency
		line.Detail["operation_cost"] = r.amount.String() + " " + before.Currency
	}
	if r.action == actionCorrected {
		line.Detail["old_operation_cost"] = before.Cost.String() + " " + before.Currency
	}
	return d.post(before.Tenant, line)
}

func (d *draft) auditDispute(e *entry, now time.Time) error {
	return d.post(e.Tenant, records.Entry{Time: now, Actor: records.Actor{Kind: records.ActorSystem}, Action: actionDisputed, Detail: map[string]string{
		"operation_id": e.ID, "class": e.Class,
		"operation_cost": e.Cost.String() + " " + e.Currency, "answer_cost": e.AnswerCost.String() + " " + e.Currency,
	}})
}

// post puts an entry in the outbox. The audit log is in another store, so no transaction covers both.
func (d *draft) post(tenantID string, line records.Entry) error {
	if line.Subject = anonymousSubject; tenantID != "" {
		line.Subject = tenant.Subject(tenantID)
	}
	// The random part keeps a restored ledger from using a number whose mark is already there.
	d.head.audited++
	return records.Put(d.tx, records.Numbered(outboxPrefix, d.head.audited)+rand.Text(), line)
}

// rounds lets callers who come together share one emptying of the outbox.
type rounds struct {
	begun atomic.Uint64
	// turn guards finished, which is the latest round that succeeded.
	turn     background.Turn
	finished uint64
}

// deliverAudit returns once all that was in the outbox at the call is in the audit log.
func (l *Ledger) deliverAudit(ctx context.Context) error {
	before := l.rounds.begun.Load()
	return l.rounds.turn.Take(ctx, func() error {
		if l.rounds.finished > before {
			return nil
		}
		round := l.rounds.begun.Add(1)
		err := l.emptyOutbox(ctx)
		if err == nil {
			l.rounds.finished = round
		}
		return err
	})
}

// emptyOutbox moves its entries to the audit log, in order and once each.
func (l *Ledger) emptyOutbox(ctx context.Context) error {
	type letter struct {
		key  string
		line records.Entry
	}
	for {
		page, err := records.Read(ctx, l.options.Store, func(r records.Reader) (records.Page[letter], error) {
			return records.List(r, records.Span{Prefix: outboxPrefix}, records.PageRequest{Limit: deliveryBatch},
				func(key string, value []byte) (letter, error) {
					line, err := records.Decode[records.Entry](key, value)
					return letter{key, line}, err
				})
		})
		if err != nil || len(page.Items) == 0 {
			return err
		}
		marks := make([]string, len(page.Items))
		for i, letter := range page.Items {
			marks[i] = letter.key
		}
		err = l.options.Audit.Update(ctx, []string{records.AuditLock}, func(tx records.Tx) error {
			if err := records.PrefetchUnder(tx, deliveredPrefix, marks); err != nil {
				return err
			}
			for _, letter := range page.Items {
				if err := deliver(tx, deliveredPrefix+letter.key, letter.line); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		err = l.do(ctx, &job{apply: func(d *draft) error {
			d.wrote = true
			for _, letter := range page.Items {
				if err := d.tx.Delete(letter.key); err != nil {
					return err
				}
			}
			return nil
		}})
		if err != nil || page.Next == "" {
			return err
		}
	}
}

func deliver(tx records.Tx, markKey string, line records.Entry) error {
	if mark, err := tx.Get(markKey); err != nil || mark != nil {
		return err
	}
	if err := records.Audit(tx, line); err != nil {
		return err
	}
	return records.Put(tx, markKey, line.Time.UTC())
}

// PruneAuditMarks deletes the marks of the audit entries from before a time.
func (l *Ledger) PruneAuditMarks(ctx context.Context, before time.Time) error {
	return records.Prune(ctx, l.options.Audit, records.AuditLock, func(tx records.Tx) (bool, error) {
		return records.DeleteWhile(tx, deliveredPrefix, records.PruneStep, func(key string, value []byte) (bool, error) {
			at, err := records.Decode[time.Time](key, value)
			return err == nil && at.Before(before), err
		})
	})
}
