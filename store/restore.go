package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/replica"
	"github.com/falaj-gateway/falaj/store/bolt"
	"github.com/falaj-gateway/falaj/store/postgres"
)

const restoredKey = "restored"

// Restored records a restore. What happened between the backup's Taken and At is not in the stores.
type Restored struct {
	At     time.Time `json:"at"`
	Backup About     `json:"backup"`
}

// LastRestore returns the latest restore of these records, if there has been one.
func LastRestore(ctx context.Context, store records.Store) (last Restored, found bool, err error) {
	err = store.View(ctx, func(r records.Reader) (err error) {
		last, found, err = records.Get[Restored](r, restoredKey)
		return err
	})
	return last, found, err
}

// RestoreRequest says which backup to restore.
type RestoreRequest struct {
	Path  string
	Actor records.Actor
	// Replace lets the backup take the place of data that is there.
	Replace bool
}

type restoration struct {
	RestoreRequest
	file  *os.File
	about About
}

// Restore puts a backup into PostgreSQL and Redis if the options name them, and otherwise into the
// data folder. No server may be running on them.
func Restore(ctx context.Context, options Options, request RestoreRequest) (About, error) {
	if err := checkFlags(options); err != nil {
		return About{}, err
	}
	file, err := os.Open(request.Path)
	if err != nil {
		return About{}, fmt.Errorf("%s cannot be read (%w): name a file that falaj backup made", request.Path, errors.Unwrap(err))
	}
	defer file.Close()
	r := &restoration{RestoreRequest: request, file: file}
	if r.about, err = Verify(file); err != nil {
		return About{}, fmt.Errorf("%s %w", request.Path, err)
	}
	if options.Postgres != "" {
		return r.about, r.intoShared(ctx, options)
	}
	return r.about, r.intoFolder(ctx, options)
}

// read goes through the file again, and so checks it again.
func (r *restoration) read(section func(name string, from io.Reader) error) error {
	_, err := readArchive(io.NewSectionReader(r.file, 0, 1<<62), section)
	return err
}

// load fills empty stores, and notes the restore in them.
func (r *restoration) load(ctx context.Context, s *Stores) error {
	err := r.read(func(section string, from io.Reader) error {
		switch section {
		case historyName:
			return s.history.Load(ctx, from)
		case countersName:
			return limit.ReadBalances(ctx, s.options.Clock.Now(), from, s.balances)
		}
		return loadRecords(ctx, s.recordStores()[section], from)
	})
	if err == nil {
		err = s.Records.Update(ctx, []string{restoredKey}, func(tx records.Tx) error {
			return records.Put(tx, restoredKey, Restored{At: s.options.Clock.Now().UTC(), Backup: r.about})
		})
	}
	if err == nil {
		err = s.audit(ctx, r.Actor, "backup_restored", map[string]string{"taken": r.about.Taken.Format(time.RFC3339), "backup_file": filepath.Base(r.Path)})
	}
	if err != nil {
		return fmt.Errorf("no record was changed, since the restore failed: %w", err)
	}
	return nil
}

func (r *restoration) errHasData(where any) error {
	return fmt.Errorf("%v already holds data: restore somewhere empty, or add --replace to discard it for the backup of %s",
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
	hasData, err := target.holdFolder(ctx)
	if err != nil {
		return err
	}
	if hasData && !r.Replace {
		return r.errHasData(data)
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
		err = r.load(ctx, staged)
	}
	if err == nil && target.local != nil {
		err = staged.keepCounters(ctx, target.local)
	}
	if err := errors.Join(err, staged.Close(), ctx.Err()); err != nil {
		return err
	}
	if err := errors.Join(os.Rename(options.Data, filepath.Join(data, restoredFolder)), bolt.SyncFolder(data)); err != nil {
		return err
	}
	_ = target.Close() // Its files are done with.
	return finishRestore(data)
}

// holdFolder locks the folder against servers and other restores. A file that is damaged, and so
// cannot be locked, counts as data.
func (s *Stores) holdFolder(ctx context.Context) (hasData bool, err error) {
	inUse := s.options.Data + " is in use by a running server or restore: stop it first"
	// A replica has no other file open.
	if exists(s.file(countersName)) && errors.Is(s.openLocalCounters(), bolt.ErrLocked) {
		return false, errors.New(inUse)
	}
	hasData = exists(s.file(ledgerName))
	held, err := bolt.OpenRecordsWith(s.file(recordsName), bolt.RecordsOptions{Large: true})
	if errors.Is(err, bolt.ErrDamaged) || errors.Is(err, bolt.ErrNewer) || errors.Is(err, bolt.ErrForeign) {
		return true, nil
	}
	if err != nil {
		return false, whenInUse(err, inUse)
	}
	s.closers = append(s.closers, held.Close)
	empty, err := isEmpty(ctx, held)
	return hasData || !empty || err != nil, nil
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
	return s.postgres.Replace(ctx, func(db *postgres.DB) error {
		staged := newStores(options)
		staged.usePostgres(db)
		staged.balances = s.balances
		return r.load(ctx, staged)
	})
}
