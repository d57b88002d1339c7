package blocks

import (
	"encoding/binary"
	"runtime/metrics"
	"testing"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
)

// FuzzValues reads a value as every kind. A decoder may panic, which each engine reports as damage.
// It must not ask for memory out of proportion, since nothing recovers from the lack of that.
func FuzzValues(f *testing.F) {
	encoder := episodeEncoder{use: func(string, epochMinute) uint32 { return 0 }, limits: map[*enforce.Limit]string{}}
	episode := &history.Episode{Checks: []enforce.Check{{Limit: new(enforce.Limit)}}, Keys: history.Top{Tallies: []history.Tally{{Name: "key", Count: 2}}}}
	f.Add(encoder.encode(episode))
	f.Add(encodeCountBlock([]countRow{{requests: 3}}))
	f.Add(binary.AppendVarint(make([]byte, 12), 1<<20))  // the number of checks
	f.Add(binary.AppendUvarint(make([]byte, 15), 1<<20)) // the number of keys
	key := make([]byte, 9)
	allocated := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		before := allocated()
		for _, decode := range []func(){
			func() { (&transaction{edition: &edition{dictionary: new(dictionary)}}).decodeEpisode(0, value) },
			func() { decodeEvent(key, value) },
			func() { decodeMark(key, value) },
			func() { decodeHeader(value) },
			func() {
				for block := openCountBlock(key, value); block.next(); {
				}
			},
		} {
			func() {
				defer func() { _ = recover() }()
				decode()
			}()
		}
		if took := allocated() - before; took > 8<<20+1000*uint64(len(value)) {
			t.Fatalf("%x took %d bytes", value, took)
		}
	})
}
