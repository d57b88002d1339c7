package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/store/bolt"
)

// A backup leaves a mark in each store just before it reads it. A store that has the mark went on
// from that backup, and so knows all that the backup does and more. Neither a deployment's name nor
// a time would show that: a folder that was left behind by a move has both.
const (
	backupMarkPrefix = "backup-mark/" // + when it was taken, and a random part
	backupMarkLife   = 2 * 366 * 24 * time.Hour
	// markPatience keeps a store that takes no writes from holding up its own backup.
	markPatience = 5 * time.Second
)

func newBackupMark(taken time.Time) string {
	return records.Numbered("", uint64(taken.Unix())) + rand.Text()[:16]
}

// markForBackup also deletes a few marks that have had their time.
func (s *Stores) markForBackup(ctx context.Context, name string, about About) {
	patient, cancel := context.WithTimeout(ctx, markPatience)
	defer cancel()
	expired := records.Numbered(backupMarkPrefix, uint64(about.Taken.Add(-backupMarkLife).Unix()))
	err := s.recordStores()[name].Update(patient, []string{backupMarkPrefix}, func(tx records.Tx) error {
		_, err := records.DeleteWhile(tx, backupMarkPrefix, 4, func(key string, _ []byte) (bool, error) { return key < expired, nil })
		return errors.Join(err, tx.Put(backupMarkPrefix+about.Mark, []byte{1}))
	})
	if err != nil && ctx.Err() == nil {
		s.options.Log.Warn("a store takes no writes; its backup goes on, but restoring that backup over it will keep nothing newer", "store", name, "cause", err)
	}
}

// KeepRevocations ends in restored records what has been ended in those that they replace.
type KeepRevocations func(ctx context.Context, replaced, restored records.Store, actor records.Actor, now time.Time) error

// chooseKept decides what to keep of the target's stores, of which those that cannot be read are nil.
func (r *restoration) chooseKept(ctx context.Context, target *Stores) error {
	for _, each := range []struct {
		part  restore.Part
		store records.Store
	}{{restore.Ledger, target.Ledger}, {restore.Deliveries, target.Deliveries}, {restore.Revocations, target.Records}} {
		if each.store == nil || slices.Contains(r.Forget, each.part) || each.part == restore.Revocations && r.Revocations == nil {
			continue
		}
		mark, err := records.Read(ctx, each.store, func(in records.Reader) ([]byte, error) { return in.Get(backupMarkPrefix + r.about.Mark) })
		if err == nil && mark != nil && !target.Shared() { // A file shows damage only where it is read.
			_, err = dumpRecords(ctx, each.store, io.Discard)
		}
		switch {
		case errors.Is(err, bolt.ErrDamaged):
			target.options.Log.Warn("a file is damaged, so the backup takes its place", "cause", err)
		case err != nil:
			return errKeeping(each.part, err)
		case mark != nil:
			r.record.Kept = append(r.record.Kept, each.part)
		}
	}
	return nil
}

func errKeeping(part restore.Part, cause error) error {
	return fmt.Errorf("the newer %s could not be kept (%w): try again, or go without by adding --forget %[1]s", part, cause)
}

func (r *restoration) keeps(part restore.Part) bool { return slices.Contains(r.record.Kept, part) }

// keepsStore says whether a whole store of the target stays as it is.
func (r *restoration) keepsStore(name string) bool {
	return name == ledgerName && r.keeps(restore.Ledger) || name == deliveriesName && r.keeps(restore.Deliveries)
}

func (r *restoration) keepRevocations(ctx context.Context, target, staged *Stores) error {
	for i := 0; r.keeps(restore.Revocations) && i < len(r.Revocations); i++ {
		if err := r.Revocations[i](ctx, target.Records, staged.Records, r.Actor, r.record.To); err != nil {
			return errKeeping(restore.Revocations, err)
		}
	}
	return nil
}

// earlierGaps returns the restores whose gaps are still in what is kept. A ledger has a list of its
// own, since the records may be what was lost. Where an id repeats, the last knows most.
func (r *restoration) earlierGaps(ctx context.Context, target, staged *Stores) (gaps []restore.Record, err error) {
	var from []records.Store
	if r.keeps(restore.Ledger) {
		from = append(from, target.Ledger, staged.Records)
	}
	if r.keeps(restore.Revocations) {
		from = append(from, target.Records)
	}
	for _, store := range from {
		list, err := records.Read(ctx, store, restore.List)
		if err != nil {
			return nil, err
		}
		gaps = append(gaps, list...)
	}
	return gaps, nil
}
