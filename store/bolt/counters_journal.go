package bolt

import (
	"encoding/binary"
	"time"

	"go.etcd.io/bbolt"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

// The counters file has two buckets. "journal" holds chunks of entries under rising numbers;
// replayed in order, they give every counter. "state" holds the last header and the crashes.
//
// Updating counters in place would touch a page for each. Appending costs the same however many
// counters exist. To compact, every live counter is appended again, a share with each commit,
// and then the chunks from before that pass are deleted.
const (
	journalBucket = "journal"
	stateBucket   = "state"
	headerKey     = "header"
	crashesKey    = "crashes"

	// A commit's share of compaction is small enough not to hold up the requests that wait for it.
	queuedPerCommit  = 8192
	deletedPerCommit = 256
	// A pass starts when the journal is twice the size of the last pass, plus this.
	compactionSlackBytes = 4 << 20
	// keptEntries is the largest batch whose memory is kept for the next.
	keptEntries = 32 << 10
)

// journal writes a table's changes to the counters file. One goroutine uses it at a time.
type journal struct {
	db      *bbolt.DB
	table   *limit.Table
	batch   limit.Batch
	encoder chunkEncoder
	mapping mapping

	nextChunk uint64
	// sizeBytes counts from the start of the last pass, and compactedBytes is its value when that
	// pass had appended every counter.
	sizeBytes, compactedBytes int
	phase                     compactionPhase
	// passStart is the first chunk of the pass under way.
	passStart uint64
}

type compactionPhase int

const (
	growing compactionPhase = iota
	appending
	deleting
)

// start describes how a run begins.
type start struct {
	at      time.Time
	crashed bool
}

func openJournal(path string, format int, table *limit.Table, now time.Time) (*journal, start, error) {
	j := &journal{table: table}
	var begun start
	db, err := openFile(path, format, func(tx *bbolt.Tx) error {
		if err := j.replay(tx); err != nil {
			return err
		}
		state, err := tx.CreateBucketIfNotExists([]byte(stateBucket))
		if err != nil {
			return err
		}
		var last limit.Header
		if stored := state.Get([]byte(headerKey)); stored != nil {
			if last, err = decodeHeader(stored); err != nil {
				return err
			}
		}
		var crashes []limit.Crash
		if stored := state.Get([]byte(crashesKey)); stored != nil {
			if crashes, err = decodeCrashes(stored); err != nil {
				return err
			}
		}
		header, crashes, crashed := table.Resume(now, last, crashes)
		begun = start{at: time.UnixMicro(header.At), crashed: crashed}
		if err := state.Put([]byte(crashesKey), encodeCrashes(crashes)); err != nil {
			return err
		}
		return state.Put([]byte(headerKey), encodeHeader(header))
	})
	j.db = db
	return j, begun, err
}

func (j *journal) replay(tx *bbolt.Tx) error {
	if err := refuseOtherBuckets(tx, journalBucket, stateBucket); err != nil {
		return err
	}
	chunks, err := tx.CreateBucketIfNotExists([]byte(journalBucket))
	if err != nil {
		return err
	}
	defer readAhead(tx)()
	pages := j.mapping.meter(tx)
	defer pages.unmap()
	return chunks.ForEach(func(key, chunk []byte) error {
		j.nextChunk = binary.BigEndian.Uint64(key) + 1
		j.sizeBytes += len(chunk)
		pages.read(len(chunk))
		return decodeChunk(chunk, j.table.Restore)
	})
}

// probe commits nothing, which still writes and syncs the file.
func (j *journal) probe() error {
	return guardedUpdate(j.db, func(*bbolt.Tx) error { return nil })
}

// write commits what changed, with a share of any compaction, and says whether more remains.
func (j *journal) write() (unfinished bool, err error) {
	if j.phase == growing && j.sizeBytes > 2*j.compactedBytes+compactionSlackBytes {
		j.table.QueueAll()
		j.phase, j.passStart, j.sizeBytes = appending, j.nextChunk, 0
	}
	j.table.Collect(&j.batch, queuedPerCommit)
	var writtenBytes int
	var deletedAll bool
	err = guardedUpdate(j.db, func(tx *bbolt.Tx) (err error) {
		chunks := tx.Bucket([]byte(journalBucket))
		pages := j.mapping.meter(tx)
		pages.read(seekBytes)
		if j.phase == deleting {
			pages.read(lookEveryBytes)
			if deletedAll, err = j.deleteOld(chunks); err != nil {
				return err
			}
		}
		if writtenBytes, err = j.appendBatch(chunks); err != nil {
			return err
		}
		return tx.Bucket([]byte(stateBucket)).Put([]byte(headerKey), encodeHeader(j.batch.Header))
	})
	j.table.Settle(&j.batch, err == nil)
	backlog := j.batch.Backlog
	if len(j.batch.Entries) == 0 || cap(j.batch.Entries) > keptEntries { // What a burst needed is given back.
		j.batch, j.encoder = limit.Batch{}, chunkEncoder{}
	}
	if err != nil {
		return false, err
	}
	j.sizeBytes += writtenBytes
	if j.phase == appending && !backlog {
		j.phase, j.compactedBytes = deleting, j.sizeBytes
	} else if deletedAll {
		j.phase = growing
	}
	return backlog || j.phase != growing, nil
}

func (j *journal) appendBatch(chunks *bbolt.Bucket) (writtenBytes int, err error) {
	chunks.FillPercent = 1
	for chunk := range j.encoder.encode(j.batch.Entries) {
		// A number is never used twice, since a failed commit may have been stored all the same.
		j.nextChunk++
		if err := chunks.Put(binary.BigEndian.AppendUint64(nil, j.nextChunk-1), chunk); err != nil {
			return 0, err
		}
		writtenBytes += len(chunk)
	}
	return writtenBytes, nil
}

func (j *journal) deleteOld(chunks *bbolt.Bucket) (deletedAll bool, err error) {
	// Deleting under a cursor can skip keys, so they are listed first.
	var old []uint64
	cursor := chunks.Cursor()
	for key, _ := cursor.First(); key != nil && len(old) < deletedPerCommit; key, _ = cursor.Next() {
		number := binary.BigEndian.Uint64(key)
		if number >= j.passStart {
			break
		}
		old = append(old, number)
	}
	for _, number := range old {
		if err := chunks.Delete(binary.BigEndian.AppendUint64(nil, number)); err != nil {
			return false, err
		}
	}
	return len(old) < deletedPerCommit, nil
}
