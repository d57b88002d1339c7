package limit

import (
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Crash records an unclean stop. Each counter in its shards, whether or not the disk has ever
// seen it, is charged its rule's slice that many Times, as of At.
type Crash struct {
	At     int64
	Times  int64
	Shards ShardSet
}

// maxCrashes bounds the list. Beyond it the two oldest become one, which errs towards charging.
const maxCrashes = 32

// Resume starts a run from the last stored header and the crashes on record. It returns both as
// they must be stored before any claim is taken, and whether the last run counts as a crash.
func (t *Table) Resume(now time.Time, last Header, crashes []Crash) (Header, []Crash, bool) {
	at := max(now.UnixMicro(), last.At)
	crashes = slices.DeleteFunc(slices.Clone(crashes), func(crash Crash) bool {
		return crash.At < at-policyrecord.MaxRefill.Microseconds()
	})
	crashed := last.Armed != ShardSet{}
	if crashed {
		at = max(at, last.At+1) // later than every stored counter, so that each one meets it
		crashes = append(crashes, Crash{At: at, Times: 1, Shards: last.Armed})
	}
	if len(crashes) > maxCrashes {
		crashes[1].Times += crashes[0].Times
		for i, word := range crashes[0].Shards {
			crashes[1].Shards[i] |= word
		}
		crashes = crashes[1:]
	}
	t.each(func(index int, s *shard) {
		s.tick(at)
		for _, crash := range crashes {
			if crash.Shards.has(index) {
				s.crashes = append(s.crashes, crash)
			}
		}
	})
	return Header{At: at}, crashes, crashed
}
