package blocks

import (
	"encoding/binary"
	"time"
)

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
