package bolt

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"
	"go.etcd.io/bbolt"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
)

// Episodes are kept by id. Their index is a signature file: for each episode its id, its minutes,
// and a 256-bit Bloom filter of its terms, in blocks of up to 64 by minute and serial number.
// Unlike an index by tenant or user, it is written only at its end, and one pass over 48 bytes an
// episode answers any combination of terms.
const signatureEntryBytes = 8 + 8 + 32

type signature [4]uint64

func hashTerms(terms []history.Term) []uint64 {
	hashes := make([]uint64, len(terms))
	for i, term := range terms {
		hashes[i] = xxhash.Sum64String(term.Value) ^ bits.RotateLeft64(xxhash.Sum64String(term.Field), 17)
	}
	return hashes
}

// signatureOf sets six bits for each term. They differ from minute to minute, so that no rare
// term can always hide behind common ones.
func signatureOf(hashes []uint64, minute epochMinute) (s signature) {
	for _, hash := range hashes {
		high, low := bits.Mul64(hash^uint64(minute)*0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9)
		for mixed, n := high^low, 0; n < 6; mixed, n = mixed>>8, n+1 {
			s[mixed>>6&3] |= 1 << (mixed & 63)
		}
	}
	return s
}

func (s *signature) within(stored []byte) bool {
	_ = stored[31]
	return s[0]&^binary.LittleEndian.Uint64(stored)|s[1]&^binary.LittleEndian.Uint64(stored[8:])|
		s[2]&^binary.LittleEndian.Uint64(stored[16:])|s[3]&^binary.LittleEndian.Uint64(stored[24:]) == 0
}

func episodeKey(id history.EpisodeID) []byte { return binary.BigEndian.AppendUint64(nil, uint64(id)) }

func episodeIDIn(b []byte) history.EpisodeID { return history.EpisodeID(binary.BigEndian.Uint64(b)) }

func signatureBlockOf(id history.EpisodeID) uint64 {
	serial := id - history.FirstEpisodeID(id.Opened())
	return uint64(epochMinuteOf(id.Opened()))<<32 | uint64(serial/64)
}

func (t *historyTx) putEpisodes(episodes []*history.Episode) error {
	// In key order, bbolt appends to its nodes where it would otherwise shift them.
	episodes = slices.SortedFunc(slices.Values(episodes), func(a, b *history.Episode) int { return cmp.Compare(a.ID, b.ID) })
	bucket := t.bucket(historyEpisodesBucket)
	encoder := episodeEncoder{names: t.names, limits: map[*enforce.Limit]string{}}
	for _, e := range episodes {
		if err := bucket.Put(episodeKey(e.ID), encoder.encode(e)); err != nil {
			return err
		}
	}

	slices.SortStableFunc(episodes, func(a, b *history.Episode) int { return cmp.Compare(signatureBlockOf(a.ID), signatureBlockOf(b.ID)) })
	index := t.bucket(historyIndexBucket)
	for len(episodes) > 0 {
		number := signatureBlockOf(episodes[0].ID)
		key := binary.BigEndian.AppendUint64(nil, number)
		var block []byte
		if stored := index.Get(key); stored != nil {
			block = slices.Clone(mustUnseal(stored))
		}
		for ; len(episodes) > 0 && signatureBlockOf(episodes[0].ID) == number; episodes = episodes[1:] {
			block = putSignature(block, episodes[0])
		}
		if err := index.Put(key, seal(block, 0)); err != nil {
			return err
		}
	}
	return nil
}

func putSignature(block []byte, e *history.Episode) []byte {
	entry := binary.BigEndian.AppendUint64(make([]byte, 0, signatureEntryBytes), uint64(e.ID))
	entry = binary.LittleEndian.AppendUint64(entry, uint64(e.Minutes()))
	for _, word := range signatureOf(hashTerms(e.Terms()), epochMinuteOf(e.ID.Opened())) {
		entry = binary.LittleEndian.AppendUint64(entry, word)
	}
	for old := range slices.Chunk(block, signatureEntryBytes) {
		if episodeIDIn(old) == e.ID {
			copy(old, entry)
			return block
		}
	}
	return append(block, entry...)
}

// Episode implements history.Reader.
func (t *historyTx) Episode(id history.EpisodeID) (*history.Episode, error) {
	return t.episodeIn(t.bucket(historyEpisodesBucket), id), nil
}

func (t *historyTx) episodeIn(bucket *bbolt.Bucket, id history.EpisodeID) *history.Episode {
	value := bucket.Get(episodeKey(id))
	if value == nil {
		return nil
	}
	return t.decodeEpisode(id, value)
}

// Episodes implements history.Reader.
func (t *historyTx) Episodes(filter *history.Filter, before history.EpisodeID, visit func(*history.Episode) bool) error {
	episodes, cursor := t.bucket(historyEpisodesBucket), t.bucket(historyIndexBucket).Cursor()
	hashes := hashTerms(filter.Terms())
	first := epochMinuteOf(filter.From).floor(hourMinutes)
	end := min(epochMinuteOf(filter.To).ceil(hourMinutes), epochMinuteOf(before.Opened())+1)

	var candidates []history.EpisodeID
	key, value := lastKeyBefore(cursor, end.key())
	for key != nil && epochMinuteIn(key) >= first {
		minute := epochMinuteIn(key)
		wanted, minutes := signatureOf(hashes, minute), uint64(filter.MinutesOf(minute.floor(hourMinutes).time()))
		for candidates = candidates[:0]; key != nil && epochMinuteIn(key) == minute; key, value = cursor.Prev() {
			for block := mustUnseal(value); len(block) > 0; block = block[signatureEntryBytes:] {
				if wanted.within(block[16:]) && binary.LittleEndian.Uint64(block[8:])&minutes != 0 && episodeIDIn(block) < before {
					candidates = append(candidates, episodeIDIn(block))
				}
			}
		}
		slices.Sort(candidates)
		for _, id := range slices.Backward(candidates) {
			// An episode is missing while its hour is half pruned.
			if e := t.episodeIn(episodes, id); e != nil && filter.Matches(e) && !visit(e) {
				return nil
			}
		}
	}
	return t.ctx.Err()
}

func lastKeyBefore(cursor *bbolt.Cursor, bound []byte) (key, value []byte) {
	if key, _ = cursor.Seek(bound); key == nil {
		return cursor.Last()
	}
	return cursor.Prev()
}

// deleteBefore deletes keys below bound while the budget lasts, and returns the bytes they held.
func deleteBefore(bucket *bbolt.Bucket, bound []byte, budgetBytes *int) (freed int, err error) {
	var keys [][]byte
	cursor := bucket.Cursor()
	for key, value := cursor.First(); key != nil && bytes.Compare(key, bound) < 0 && freed < *budgetBytes; key, value = cursor.Next() {
		keys, freed = append(keys, slices.Clone(key)), freed+len(key)+len(value)
	}
	*budgetBytes -= freed
	for _, key := range keys {
		err = errors.Join(err, bucket.Delete(key))
	}
	return freed, err
}
