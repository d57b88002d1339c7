package blocks

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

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

// add sets three bits for each term.
func (m *Marks) add(hashes []uint64) {
	for _, hash := range hashes {
		for n := 0; n < 3; hash, n = hash>>11, n+1 {
			m[hash>>3&255] |= 1 << (hash & 7)
		}
	}
}

func (t *transaction) putEpisodes(episodes []*history.Episode) {
	// In key order, an engine appends to its pages where it would otherwise shift them.
	episodes = slices.SortedFunc(slices.Values(episodes), func(a, b *history.Episode) int { return cmp.Compare(a.ID, b.ID) })
	encoder := episodeEncoder{use: t.use, limits: map[*enforce.Limit]string{}}
	for _, e := range episodes {
		t.Put(episodesShelf, episodeKey(e.ID), encoder.encode(e))
	}
	t.index(episodes)
}

// index stores the signatures of episodes, which it reorders.
func (t *transaction) index(episodes []*history.Episode) {
	slices.SortStableFunc(episodes, func(a, b *history.Episode) int { return cmp.Compare(signatureBlockOf(a.ID), signatureBlockOf(b.ID)) })
	var keys [][]byte
	for i, e := range episodes {
		if number := signatureBlockOf(e.ID); i == 0 || number != signatureBlockOf(episodes[i-1].ID) {
			keys = append(keys, binary.BigEndian.AppendUint64(nil, number))
		}
	}
	for i, stored := range t.Get(Signatures, keys...) {
		block, marks := slices.Clone(stored), new(Marks)
		for number := binary.BigEndian.Uint64(keys[i]); len(episodes) > 0 && signatureBlockOf(episodes[0].ID) == number; episodes = episodes[1:] {
			hashes := hashTerms(episodes[0].Terms())
			marks.add(hashes)
			block = putSignature(block, episodes[0], hashes)
		}
		t.Put(Signatures, keys[i], block)
		t.AddMarks(keys[i], marks)
	}
}

func putSignature(block []byte, e *history.Episode, hashes []uint64) []byte {
	entry := binary.BigEndian.AppendUint64(make([]byte, 0, signatureEntryBytes), uint64(e.ID))
	entry = binary.LittleEndian.AppendUint64(entry, uint64(e.Minutes()))
	for _, word := range signatureOf(hashes, epochMinuteOf(e.ID.Opened())) {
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
func (t *transaction) Episode(id history.EpisodeID) (*history.Episode, error) {
	if value := t.Get(episodesShelf, episodeKey(id))[0]; value != nil {
		return t.decodeEpisode(id, value), nil
	}
	return nil, t.Err()
}

// mostFetched bounds how many episodes are asked of the engine at once.
const mostFetched = 512

// Episodes implements history.Reader. It fetches as many candidates as are wanted, and then ever more, so that neither
// one match nor thousands take many round trips or much needless reading.
func (t *transaction) Episodes(filter *history.Filter, before history.EpisodeID, visit func(*history.Episode) bool) error {
	hashes := hashTerms(filter.Terms())
	end := min(epochMinuteOf(filter.To).ceil(hourMinutes), epochMinuteOf(before.Opened())+1)
	span := Span{Shelf: Signatures, From: epochMinuteOf(filter.From).floor(hourMinutes).key(), To: end.key(), Reverse: true, Marks: new(Marks)}
	span.Marks.add(hashes)

	var candidates []history.EpisodeID
	more, atOnce := true, min(max(filter.Wanted, 1), mostFetched)
	// The candidates are those of whole minutes, so none that is still to come sorts among them.
	offer := func() {
		slices.SortFunc(candidates, func(a, b history.EpisodeID) int { return cmp.Compare(b, a) })
		for rest := candidates; more && len(rest) > 0; atOnce = min(atOnce*2, mostFetched) {
			ids := rest[:min(len(rest), 2*atOnce)]
			more, rest = t.visitMatches(ids, filter, visit), rest[len(ids):]
		}
		candidates = candidates[:0]
	}
	var wanted signature
	var minutes uint64
	minute := end
	t.Scan(span, func(key, block []byte) bool {
		if epochMinuteIn(key) != minute {
			if len(candidates) >= atOnce {
				offer()
			}
			minute = epochMinuteIn(key)
			wanted, minutes = signatureOf(hashes, minute), uint64(filter.MinutesOf(minute.floor(hourMinutes).time()))
		}
		for ; len(block) > 0; block = block[signatureEntryBytes:] {
			if wanted.within(block[16:]) && binary.LittleEndian.Uint64(block[8:])&minutes != 0 && episodeIDIn(block) < before {
				candidates = append(candidates, episodeIDIn(block))
			}
		}
		return more
	})
	offer()
	return t.Err()
}

func (t *transaction) visitMatches(ids []history.EpisodeID, filter *history.Filter, visit func(*history.Episode) bool) (more bool) {
	keys := make([][]byte, len(ids))
	for i, id := range ids {
		keys[i] = episodeKey(id)
	}
	for i, value := range t.Get(episodesShelf, keys...) {
		if value == nil { // Its hour is half pruned.
			continue
		}
		if e := t.decodeEpisode(ids[i], value); filter.Matches(e) && !visit(e) {
			return false
		}
	}
	return true
}
