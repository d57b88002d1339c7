package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/store/bolt"
)

const (
	// spoolName is the file in the data folder that a hot backup is made in.
	spoolName = "backup.partial"
	// syncBytes is written to a file between syncs. A disk that has much to catch up on stalls every commit.
	syncBytes = 2 << 20
	// maxRest bounds a pause, so that a snapshot never idles for long.
	maxRest = 100 * time.Millisecond
	// minRest lets short pauses add up first, since any sleep takes about this long.
	minRest = time.Millisecond
	// swellBytes is how far any file may grow under its snapshot. A larger file may double.
	swellBytes = 1 << 30
)

func (s *Stores) recordStores() map[string]records.Store {
	return map[string]records.Store{recordsName: s.Records, ledgerName: s.Ledger, deliveriesName: s.Deliveries}
}

// pace spreads work out, so that requests are served between its parts. It keeps real time.
type pace struct {
	// share is how many times longer than each rest the work before it took.
	share  time.Duration
	rested time.Time
}

func (p *pace) rest() {
	if !p.rested.IsZero() {
		owed := time.Since(p.rested) / p.share
		if owed < minRest {
			return
		}
		time.Sleep(min(owed, maxRest))
	}
	p.rested = time.Now()
}

type pacedReader struct {
	io.Reader
	pace
}

func (r *pacedReader) Read(into []byte) (int, error) {
	r.rest()
	return r.Reader.Read(into)
}

// watchSwelling returns a check that fails once a store's file has grown too far from its present
// size. A backup that is starved must not fill the disk that admissions are written to.
func (s *Stores) watchSwelling(name string) func() error {
	file := name + ".db"
	size := func() int64 {
		info, err := os.Stat(filepath.Join(s.options.Data, file))
		if err != nil {
			return 0 // The store is in PostgreSQL.
		}
		return info.Size()
	}
	before := size()
	return func() error {
		if size()-before > max(swellBytes, before) {
			return records.Conflict("backup_too_slow", records.Args{"File": file})
		}
		return nil
	}
}

// writeBackup reads each store in one snapshot. It rests only briefly: while a snapshot is open, no
// page that a commit frees can be used again, so a long one swells the store and slows its commits.
func (s *Stores) writeBackup(ctx context.Context, to io.Writer) error {
	about := About{Taken: s.options.Clock.Now().UTC(), Version: s.options.Version, Format: s.format(), Entries: map[string]int64{}}
	about.Mark = newBackupMark(about.Taken)
	brisk := pace{share: 8}
	var swollen func() error
	rest := func() error {
		brisk.rest()
		return cmp.Or(ctx.Err(), swollen())
	}
	return writeArchive(to, about.Format, rest, func(section string, to io.Writer) (err error) {
		swollen = s.watchSwelling(section)
		switch section {
		case historyName:
			return s.history.Dump(ctx, to)
		case countersName:
			about.CountersMissing = !s.dumpCounters(ctx, to)
			return ctx.Err()
		case aboutName:
			return json.NewEncoder(to).Encode(about)
		}
		s.markForBackup(ctx, section, about)
		about.Entries[section], err = dumpRecords(ctx, s.recordStores()[section], to)
		return err
	})
}

// syncedWriter syncs its file as it goes.
type syncedWriter struct {
	file     *os.File
	unsynced int
}

func (w *syncedWriter) Write(data []byte) (int, error) {
	n, err := w.file.Write(data)
	if w.unsynced += n; err == nil && w.unsynced >= syncBytes {
		w.unsynced, err = 0, w.file.Sync()
	}
	return n, err
}

// fill has write make a backup in file, and reads it back.
func fill(file *os.File, write func(io.Writer) error) (About, error) {
	if err := write(&syncedWriter{file: file}); err != nil {
		return About{}, err
	}
	about, err := Verify(&pacedReader{io.NewSectionReader(file, 0, 1<<62), pace{share: 1}})
	if err != nil {
		return About{}, fmt.Errorf("the new backup, read back, %w", err)
	}
	return about, nil
}

// Backup is a finished and verified backup, which waits in the data folder to be read.
type Backup struct {
	About
	*io.SectionReader
	// Close deletes it, and lets another be taken.
	Close func()
}

// Backup makes a backup of a running node and audits it. No snapshot is held once it returns,
// however slowly the backup is read. There is one at a time.
func (s *Stores) Backup(ctx context.Context, actor records.Actor) (_ *Backup, err error) {
	if !s.backingUp.CompareAndSwap(false, true) {
		return nil, records.Conflict("backup_running", nil)
	}
	path := filepath.Join(s.options.Data, spoolName)
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	_ = os.Remove(path) // Where an open file can lose its name, a crash then leaves nothing.
	backup := &Backup{Close: func() {
		_, _ = file.Close(), os.Remove(path)
		s.backingUp.Store(false)
	}}
	if err == nil {
		backup.About, err = fill(file, func(to io.Writer) error { return s.writeBackup(ctx, to) })
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == path {
		err = records.Conflict("backup_no_room", records.Args{"Cause": failed.Err.Error()})
	}
	var size int64
	if err == nil {
		size, err = file.Seek(0, io.SeekCurrent)
	}
	if err == nil {
		err = s.audit(ctx, actor, "backup_taken", nil)
	}
	if err != nil {
		backup.Close()
		return nil, err
	}
	backup.SectionReader = io.NewSectionReader(file, 0, size)
	return backup, nil
}

func (s *Stores) audit(ctx context.Context, actor records.Actor, action string, detail map[string]string) error {
	return s.Records.Update(ctx, []string{records.AuditLock}, func(tx records.Tx) error {
		return records.Audit(tx, records.Entry{Time: s.options.Clock.Now(), Actor: actor, Action: action, Subject: restore.Subject, Detail: detail})
	})
}

// Save has write give a backup, which appears at path only once it is whole, verified and on the
// disk. Only its owner can read it. It replaces an earlier backup, and no other file.
func Save(path string, write func(io.Writer) error) (About, error) {
	if err := refuseToOverwrite(path); err != nil {
		return About{}, err
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return About{}, fmt.Errorf("%s cannot be written (%w): name a file in a folder that you can write to", path, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(file.Name()) }()
	about, err := fill(file, write)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return About{}, err
	}
	return about, bolt.SyncFolder(filepath.Dir(path))
}

func refuseToOverwrite(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return nil
	}
	heading := make([]byte, len(backupHeading))
	if info.Mode().IsRegular() {
		if old, err := os.Open(path); err == nil {
			_, _ = io.ReadFull(old, heading)
			_ = old.Close()
		}
	}
	if string(heading) != backupHeading {
		return fmt.Errorf("%s exists and is not a backup: name another file", path)
	}
	return nil
}

// BackUp saves a backup without a server: of the data folder of one that is stopped, or else of
// PostgreSQL and, if it is given, Redis.
func BackUp(ctx context.Context, options Options, actor records.Actor, path string) (_ About, err error) {
	s := newStores(options)
	defer func() { err = errors.Join(err, s.Close()) }()
	if options.Postgres == "" {
		err = s.openStoppedFolder()
	} else {
		err = s.openSharedForBackup(ctx)
	}
	if err != nil {
		return About{}, err
	}
	about, err := Save(path, func(to io.Writer) error { return s.writeBackup(ctx, to) })
	if err != nil {
		return About{}, err
	}
	if err := s.audit(ctx, actor, "backup_taken", nil); err != nil {
		return About{}, fmt.Errorf("%s is whole, but the audit log could not be told of it: %w", path, err)
	}
	return about, nil
}

func (s *Stores) openStoppedFolder() error {
	data := s.options.Data
	if err := CheckFolder(data); err != nil {
		return err
	}
	if err := s.openFiles(); err != nil {
		return whenInUse(err, data+" is in use by a running server: leave out --data and set FALAJ_ADMIN_TOKEN, or stop it first")
	}
	return s.openLocalCounters()
}

func (s *Stores) openSharedForBackup(ctx context.Context) error {
	if err := s.openPostgres(ctx); err != nil {
		return err
	}
	if s.postgres.Format() < s.format() {
		return fmt.Errorf("%s is in the format of an older release of Falaj: back it up with that release", s.postgres)
	}
	empty, err := isEmpty(ctx, s.Records)
	if err == nil && empty {
		err = fmt.Errorf("%s holds no Falaj data: give --postgres and --namespace as falaj serve has them", s.postgres)
	}
	if err != nil || s.options.Redis == "" {
		return err
	}
	if err := s.openRedis(ctx); err != nil {
		return err
	}
	if err := s.bindRedis(ctx); !errors.Is(err, limit.ErrUnavailable) {
		return err
	}
	return nil // The backup will say that it lacks the counters.
}
