package records

import (
	"context"
	"errors"
	"time"

	"github.com/falaj-gateway/falaj/enforce/background"
)

// PruneStep is how many records one transaction of pruning deletes, which keeps it to milliseconds.
const PruneStep = 500

// DeleteWhile deletes the first records under prefix for as long as they have expired, and at most
// so many. It reports whether it stopped at that bound. expired must not write.
func DeleteWhile(tx Tx, prefix string, most int, expired func(key string, value []byte) (bool, error)) (more bool, err error) {
	var keys []string
	err = tx.Scan(Span{Prefix: prefix}, func(key string, value []byte) (bool, error) {
		gone, err := expired(key, value)
		if gone {
			keys = append(keys, key)
		}
		return gone && len(keys) < most, err
	})
	return len(keys) == most, errors.Join(err, DeleteAll(tx, keys))
}

// DeleteAll deletes the records under some keys.
func DeleteAll(tx Tx, keys []string) (err error) {
	for i := 0; i < len(keys) && err == nil; i++ {
		err = tx.Delete(keys[i])
	}
	return err
}

// Prune commits step until it has no more to do. After each it leaves the store to others for twice
// as long as it held it. That is real time, since it measures a real store.
func Prune(ctx context.Context, store Store, lock string, step func(Tx) (more bool, err error)) error {
	for {
		began, more := time.Now(), false
		err := store.Update(ctx, []string{lock}, func(tx Tx) (err error) {
			more, err = step(tx)
			return err
		})
		if err != nil || !more {
			return err
		}
		if err := background.Sleep(ctx, 2*time.Since(began)); err != nil {
			return err
		}
	}
}

// PruneAudit deletes the earliest entries of the audit log, up to the first that is not from before a time.
func PruneAudit(ctx context.Context, store Store, before time.Time) error {
	return Prune(ctx, store, AuditLock, func(tx Tx) (bool, error) {
		var indexed []string
		more, err := DeleteWhile(tx, auditPrefix, PruneStep, func(key string, value []byte) (bool, error) {
			entry, err := Decode[Entry](key, value)
			if err != nil || !entry.Time.Before(before) {
				return false, err
			}
			indexed = append(indexed, Numbered(subjectPrefix(entry.Subject), entry.Number))
			return true, nil
		})
		return more, errors.Join(err, DeleteAll(tx, indexed))
	})
}
