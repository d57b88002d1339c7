package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/replica"
	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/store/bolt"
	"github.com/falaj-gateway/falaj/store/postgres"
)

// RestoreRequest says which backup to restore.
type RestoreRequest struct {
	Path  string
	Actor records.Actor
	// Replace lets the backup take the place of data that is there. What that data knows of the time
	// since the backup is kept where it can be, except for the parts to Forget.
	Replace bool
	Forget  []restore.Part
	// Moved is as in restore.Record.
	Moved bool
	// Revocations has a function for each kind of record that can be revoked.
	Revocations []KeepRevocations
}

// Restored is what a restore did.
type Restored struct {
	restore.Record
	Backup About `json:"backup"`
	// Paused says that paid operations wait for this restore, or an earlier one, to be acknowledged.
	Paused bool `json:"paused"`
}

type restoration struct {
	RestoreRequest
	file   *os.File
	about  About
	record restore.Record
	paused bool
}

// Restore puts a backup into PostgreSQL and Redis if the options name them, and otherwise into the
// data folder. No server may be running on them.
func Restore(ctx context.Context, options Options, request RestoreRequest) (_ Restored, err error) {
	if err := checkFlags(options); err != nil {
		return Restored{}, err
	}
	r := &restoration{RestoreRequest: request}
	if r.file, r.about, err = openVerified(request.Path); err != nil {
		return Restored{}, err
	}
	defer r.file.Close()
	r.record = restore.New(filepath.Base(r.Path), r.about.Taken, options.Clock.Now())
	if r.record.Moved = r.Moved; options.Postgres != "" {
		err = r.intoShared(ctx, options)
	} else {
		err = r.intoFolder(ctx, options)
	}
	return Restored{r.record, r.about, r.paused}, err
}

// load fills empty stores, except those of the target that are kept, and notes the restore in them.
// It reads the file again, and so checks it again.
func (r *restoration) load(ctx context.Context, target, staged *Stores) error {
	steps, now := staged.options.Steps, staged.options.Clock.Now()
	_, err := readArchive(io.NewSectionReader(r.file, 0, 1<<62), func(section string, from io.Reader) error {
		switch {
		case section == historyName:
			return staged.history.LoadOlder(ctx, from, steps.HistoryFrom(r.about.Format))
		case section == countersName:
			return limit.ReadBalances(ctx, now, from, staged.balances)
		case r.keepsStore(section):
			return nil
		}
		store := staged.recordStores()[section]
		if err := loadRecords(ctx, store, from); err != nil {
			return err
		}
		return store.Update(ctx, nil, func(tx records.Tx) error { return steps.ApplyToRecords(tx, section, r.about.Format) })
	})
	if err == nil {
		err = r.keepRevocations(ctx, target, staged)
	}
	if err == nil {
		err = r.note(ctx, target, staged)
	}
	if err != nil {
		return fmt.Errorf("no record was changed, since the restore failed: %w", err)
	}
	return nil
}

// note marks the gap in the records, in history and, if it has one, in the ledger.
func (r *restoration) note(ctx context.Context, target, staged *Stores) error {
	earlier, err := r.earlierGaps(ctx, target, staged)
	if err == nil && r.record.Lacks(restore.Ledger) {
		err = staged.Ledger.Update(ctx, nil, func(tx records.Tx) error { return restore.Add(tx, r.record) })
	}
	if err == nil && !r.Moved {
		err = history.MarkRestored(ctx, staged.History, r.record.From, r.record.To)
	}
	if err != nil {
		return err
	}
	return records.NewFeed(staged.Records).Update(ctx, r.Actor, r.record.To, func(c *records.Change) error {
		errAdd := restore.Add(c, append(earlier, r.record)...)
		all, errList := restore.List(c)
		r.paused = slices.ContainsFunc(all, restore.Record.Pauses)
		return errors.Join(errAdd, errList, c.Audit("backup_restored", restore.Subject, r.record.Detail()))
	})
}

func (r *restoration) errHasData(where any) error {
	return fmt.Errorf("%v already holds data: restore somewhere empty, or add --replace to put it back to the backup of %s",
		where, r.about.Taken.Format("2006-01-02 15:04 MST"))
}

func (r *restoration) intoFolder(ctx context.Context, options Options) (err error) {
	options.Timeout = time.Minute // No request waits for this disk.
	data, target := options.Data, newStores(options)
	if err := finishRestore(data); err != nil {
		return err
	}
	guardFolder(data, options.Log)
	defer func() { err = errors.Join(err, target.Close()) }()
	hasData, err := target.holdFolder(ctx, r.Replace)
	if err != nil {
		return err
	}
	if hasData && !r.Replace {
		return r.errHasData(data)
	}
	if !exists(filepath.Join(data, replicaMark)) { // Its files have been out of use since it became a replica.
		if err := r.chooseKept(ctx, target); err != nil {
			return err
		}
	}
	options.Data = filepath.Join(data, restoringFolder)
	defer func() { _ = os.RemoveAll(options.Data) }()
	staged := newStores(options)
	if err = os.RemoveAll(options.Data); err == nil {
		err = staged.openFiles()
	}
	if err == nil {
		err = staged.openLocalCounters()
	}
	if err == nil {
		err = r.load(ctx, target, staged)
	}
	if err == nil && target.local != nil {
		err = staged.keepCounters(ctx, target.local)
	}
	if err := errors.Join(err, staged.Close(), ctx.Err()); err != nil {
		return err
	}
	for _, name := range []string{ledgerName, deliveriesName} {
		if r.keepsStore(name) { // With no staged file to take its place, it stays.
			if err := errors.Join(os.Remove(staged.file(name)), bolt.SyncFolder(options.Data)); err != nil {
				return err
			}
		}
	}
	if err := errors.Join(os.Rename(options.Data, filepath.Join(data, restoredFolder)), bolt.SyncFolder(data)); err != nil {
		return err
	}
	_ = target.Close() // Its files are done with.
	return finishRestore(data)
}

// holdFolder locks the folder against servers and other restores, and opens what it can of it. A file
// that cannot be read, and so cannot be locked, counts as data. An older one is read only if it may be upgraded.
func (s *Stores) holdFolder(ctx context.Context, upgrade bool) (hasData bool, err error) {
	inUse := s.options.Data + " is in use by a running server or restore: stop it first"
	for _, name := range []string{countersName, recordsName, ledgerName, deliveriesName} {
		if name != recordsName && !exists(s.file(name)) {
			continue
		}
		err := s.holdFile(ctx, name, upgrade)
		unreadable := slices.ContainsFunc([]error{bolt.ErrDamaged, bolt.ErrNewer, bolt.ErrOlder, bolt.ErrForeign}, func(e error) bool { return errors.Is(err, e) })
		if err != nil && !unreadable {
			return false, whenInUse(err, inUse)
		}
		// A replica has no file but its counters.
		hasData = hasData || name == ledgerName || unreadable && name != countersName
	}
	if s.Records == nil {
		return true, nil
	}
	empty, err := isEmpty(ctx, s.Records)
	return hasData || !empty || err != nil, nil
}

func (s *Stores) holdFile(ctx context.Context, name string, upgrade bool) error {
	if upgrade {
		if _, err := bolt.Migrate(ctx, s.options.Steps, s.file(name)); err != nil {
			return err
		}
	}
	if name == countersName {
		return s.openLocalCounters()
	}
	held, err := bolt.OpenRecordsWith(s.file(name), bolt.RecordsOptions{Large: true, Format: s.format()})
	if err == nil {
		*map[string]*records.Store{recordsName: &s.Records, ledgerName: &s.Ledger, deliveriesName: &s.Deliveries}[name] = held
		s.closers = append(s.closers, held.Close)
	}
	return err
}

func whenInUse(err error, sentence string) error {
	if errors.Is(err, bolt.ErrLocked) {
		return errors.New(sentence)
	}
	return err
}

func (r *restoration) intoShared(ctx context.Context, options Options) (err error) {
	options.Name = "falaj restore"
	s := newStores(options)
	defer func() { err = errors.Join(err, s.Close()) }()
	if err := s.openPostgres(ctx); err != nil {
		return err
	}
	// As a replica whose setup is like no other's, it joins only if none runs, and none joins it.
	if err := s.join(ctx, func() replica.Setup { return replica.Setup{restoreSetup: s.Run} }); err != nil {
		return err
	}
	for _, store := range s.recordStores() {
		if empty, err := isEmpty(ctx, store); err != nil {
			return err
		} else if !empty && !r.Replace {
			return r.errHasData(s.postgres)
		}
	}
	if err := s.openRedis(ctx); err != nil {
		return err
	}
	if err := s.bindRedis(ctx); err != nil {
		return err
	}
	if err := s.migratePostgres(ctx); err != nil {
		return err
	}
	if err := r.chooseKept(ctx, s); err != nil {
		return err
	}
	return s.postgres.Replace(ctx, func(db *postgres.DB) error {
		staged := newStores(options)
		staged.usePostgres(db)
		staged.balances = s.balances
		return r.load(ctx, s, staged)
	})
}
