package bolt

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"go.etcd.io/bbolt"

	"github.com/falaj-gateway/falaj/enforce/history"
)

// Every key of history begins with a time or a serial number, so a write lands at the ends of a
// few buckets, and pruning takes their beginnings. Every value ends in a checksum.
const (
	historyHeaderBucket   = "history"
	historyNamesBucket    = "names"
	historyEpisodesBucket = "episodes"
	historyIndexBucket    = "signatures"
	historyEventsBucket   = "events"
	historyHeaderKey      = "header"

	// historyFill packs pages that are mostly appended to.
	historyFill = 0.9
)

// History is a history.Store in one file.
type History struct {
	path  string
	db    *bbolt.DB
	names *historyNames
}

// historyHeader is stored as it stands, so its fields never change.
type historyHeader struct {
	Batch          uint64
	Running        bool
	CompleteMillis int64
	// PrunedAll and PrunedDetail are zero until something is pruned.
	PrunedAll, PrunedDetail epochMinute
	DetailBytes             int64
}

// epochMinute counts minutes from 1970.
type epochMinute uint32

func epochMinuteOf(t time.Time) epochMinute { return epochMinute(min(max(t.Unix()/60, 0), 1<<31)) }

func (m epochMinute) time() time.Time { return time.Unix(int64(m)*60, 0).UTC() }

func (m epochMinute) timeOrZero() time.Time {
	if m == 0 {
		return time.Time{}
	}
	return m.time()
}

func (m epochMinute) floor(unit epochMinute) epochMinute { return m - m%unit }
func (m epochMinute) ceil(unit epochMinute) epochMinute  { return (m + unit - 1).floor(unit) }
func (m epochMinute) key() []byte                        { return binary.BigEndian.AppendUint32(nil, uint32(m)) }

func epochMinuteIn(key []byte) epochMinute { return epochMinute(binary.BigEndian.Uint32(key)) }

// OpenHistory opens or creates the file at path.
func OpenHistory(path string) (*History, error) {
	h := &History{path: path}
	db, err := openFile(path, h.load)
	if err != nil {
		return nil, err
	}
	h.db = db
	return h, nil
}

func (h *History) load(tx *bbolt.Tx) (err error) {
	buckets := []string{historyHeaderBucket, historyNamesBucket, historyEpisodesBucket, historyIndexBucket, historyEventsBucket}
	for table := range countTables {
		buckets = append(buckets, table.bucketName())
	}
	if tx.Bucket([]byte(historyHeaderBucket)) == nil {
		err = tx.ForEach(func(name []byte, _ *bbolt.Bucket) error {
			if string(name) != formatBucket {
				return ErrForeign
			}
			return nil
		})
	}
	for _, name := range buckets {
		if err == nil {
			_, err = tx.CreateBucketIfNotExists([]byte(name))
		}
	}
	if err == nil {
		_, err = h.begin(context.Background(), tx)
	}
	if err == nil {
		h.names, err = loadHistoryNames(tx.Bucket([]byte(historyNamesBucket)))
	}
	return err
}

// Close waits for running transactions and releases the file.
func (h *History) Close() error { return h.db.Close() }

// historyTx is one transaction, and implements history.Reader.
type historyTx struct {
	ctx    context.Context
	tx     *bbolt.Tx
	header historyHeader
	names  *historyNames
	// texts holds every name that this transaction's rows can refer to, by number.
	texts []string
}

func (h *History) begin(ctx context.Context, tx *bbolt.Tx) (*historyTx, error) {
	t := &historyTx{ctx: ctx, tx: tx, names: h.names}
	if value := t.bucket(historyHeaderBucket).Get([]byte(historyHeaderKey)); value != nil {
		if _, err := binary.Decode(mustUnseal(value), binary.BigEndian, &t.header); err != nil {
			return nil, damage{err}
		}
	}
	return t, ctx.Err()
}

func (t *historyTx) bucket(name string) *bbolt.Bucket {
	bucket := t.tx.Bucket([]byte(name))
	if t.tx.Writable() {
		bucket.FillPercent = historyFill
	}
	return bucket
}

// mustUnseal meets damage as bbolt does, with a panic that guard reports. What passes its
// checksum is trusted, so the decoders carry no errors.
func mustUnseal(value []byte) []byte {
	value, err := unseal(value)
	if err != nil {
		panic(err)
	}
	return value
}

// View implements history.Store.
func (h *History) View(ctx context.Context, read func(history.Reader) error) error {
	return h.transact(ctx, h.db.View, func(t *historyTx) error {
		t.texts = h.names.snapshot()
		return read(t)
	})
}

// update commits what change wrote, unless it returns errNothingWritten.
func (h *History) update(ctx context.Context, change func(*historyTx) error) (wrote bool, err error) {
	update := func(change func(*bbolt.Tx) error) error { return guardedUpdate(h.db, change) }
	err = h.transact(ctx, update, func(t *historyTx) error {
		if err := change(t); err != nil {
			return err
		}
		return t.bucket(historyHeaderBucket).Put([]byte(historyHeaderKey), encodeFixed(t.header))
	})
	if errors.Is(err, errNothingWritten) {
		return false, nil
	}
	return err == nil, err
}

func (h *History) transact(ctx context.Context, run func(func(*bbolt.Tx) error) error, use func(*historyTx) error) error {
	err := guard(func() error {
		return run(func(tx *bbolt.Tx) error {
			t, err := h.begin(ctx, tx)
			if err != nil {
				return err
			}
			return use(t)
		})
	})
	if errors.Is(err, ErrDamaged) {
		return explain(h.path, err)
	}
	return err
}

// Write implements history.Store.
func (h *History) Write(ctx context.Context, batch *history.Batch) error {
	_, err := h.update(ctx, func(t *historyTx) error {
		if batch.Mark.Batch <= t.header.Batch {
			// Its commit failed after it could be read. Committing again puts it safely on disk.
			return nil
		}
		t.header.Batch, t.header.Running = batch.Mark.Batch, batch.Mark.Running
		t.header.CompleteMillis = batch.Mark.Complete.UnixMilli()
		return errors.Join(t.putEpisodes(batch.Episodes), t.addCounts(batch.Counts), t.putEvents(batch.Events),
			h.names.putUnsaved(t.bucket(historyNamesBucket)))
	})
	if err == nil {
		h.names.markSaved()
	}
	return err
}

// State implements history.Reader.
func (t *historyTx) State() (history.State, error) {
	db := t.tx.DB()
	stats := db.Stats()
	return history.State{
		Mark: history.Mark{
			Batch: t.header.Batch, Running: t.header.Running, Complete: time.UnixMilli(t.header.CompleteMillis).UTC(),
		},
		Pruned:      history.Horizon{All: t.header.PrunedAll.timeOrZero(), Detail: t.header.PrunedDetail.timeOrZero()},
		Next:        t.nextHorizon(),
		Bytes:       t.tx.Size() - int64(stats.FreeAlloc),
		DetailBytes: t.header.DetailBytes,
	}, nil
}

func historyEventKey(id uint64) []byte { return binary.BigEndian.AppendUint64(nil, id) }

func (t *historyTx) putEvents(events []history.Event) error {
	bucket := t.bucket(historyEventsBucket)
	for _, e := range events {
		value := append(appendVarints(nil, e.From.UnixMilli(), e.To.UnixMilli()), e.Kind...)
		if err := bucket.Put(historyEventKey(e.ID), seal(value, 0)); err != nil {
			return err
		}
	}
	return nil
}

func decodeHistoryEvent(key, value []byte) history.Event {
	r := historyDecoder{data: mustUnseal(value)}
	span := history.Range{From: time.UnixMilli(r.signed()).UTC(), To: time.UnixMilli(r.signed()).UTC()}
	return history.Event{ID: binary.BigEndian.Uint64(key), Kind: history.EventKind(r.data[r.at:]), Range: span}
}

// Events implements history.Reader.
func (t *historyTx) Events(span history.Range) (events []history.Event, err error) {
	err = t.bucket(historyEventsBucket).ForEach(func(key, value []byte) error {
		if event := decodeHistoryEvent(key, value); event.Touches(span) {
			events = append(events, event)
		}
		return nil
	})
	return events, err
}
