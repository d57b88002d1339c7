package bolt

import (
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"go.etcd.io/bbolt"
)

// historyNames numbers the texts that rows repeat: tenants, classes, routes, codes and limits.
// Numbers keep a row to about eight bytes, and let a sum by tenant index an array. Number zero is
// the empty text.
type historyNames struct {
	// mu guards texts and numbers against readers. Only the one writer changes them.
	mu sync.RWMutex
	// texts is appended to or replaced, never changed, so a reader can keep it.
	texts   []string
	numbers map[string]uint32
	// until is when each name's last row ends, rounded up so that a name is rewritten once a week.
	until   []epochMinute
	unsaved map[uint32]struct{}
	// limits caches the *enforce.Limit that a text describes.
	limits sync.Map
}

func loadHistoryNames(bucket *bbolt.Bucket) (*historyNames, error) {
	n := &historyNames{texts: []string{""}, numbers: map[string]uint32{"": 0}, until: []epochMinute{0}, unsaved: map[uint32]struct{}{}}
	return n, bucket.ForEach(func(key, value []byte) error {
		value = mustUnseal(value)
		number, text := binary.BigEndian.Uint32(value), string(value[8:])
		if number != binary.BigEndian.Uint32(key) || int(number) < len(n.texts) {
			return damage{"its names are out of order"}
		}
		unused := int(number) - len(n.texts)
		n.texts = append(append(n.texts, make([]string, unused)...), text)
		n.until = append(append(n.until, make([]epochMinute, unused)...), epochMinuteIn(value[4:]))
		n.numbers[text] = number
		return nil
	})
}

func (n *historyNames) snapshot() []string {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.texts
}

func (n *historyNames) find(text string) (number uint32, known bool) {
	n.mu.RLock()
	defer n.mu.RUnlock()
	number, known = n.numbers[text]
	return number, known
}

// use returns the number of a text for a row of the given time.
func (n *historyNames) use(text string, at epochMinute) uint32 {
	const week = 7 * dayMinutes
	if text == "" {
		return 0
	}
	number, known := n.numbers[text]
	if !known {
		n.mu.Lock()
		number = uint32(len(n.texts))
		n.texts, n.until, n.numbers[text] = append(n.texts, text), append(n.until, 0), number
		n.mu.Unlock()
	}
	if at >= n.until[number] {
		n.until[number], n.unsaved[number] = at.floor(week)+week, struct{}{}
	}
	return number
}

func historyNameKey(number uint32) []byte { return binary.BigEndian.AppendUint32(nil, number) }

func (n *historyNames) putUnsaved(bucket *bbolt.Bucket) error {
	for _, number := range slices.Sorted(maps.Keys(n.unsaved)) {
		value := slices.Concat(historyNameKey(number), n.until[number].key(), []byte(n.texts[number]))
		if err := bucket.Put(historyNameKey(number), seal(value, 0)); err != nil {
			return err
		}
	}
	return nil
}

func (n *historyNames) markSaved() { n.unsaved = map[uint32]struct{}{} }

// forget drops up to limit names whose rows all precede the given time, and returns their numbers.
// Those rows must be deleted already.
func (n *historyNames) forget(before epochMinute, limit int) (numbers []uint32) {
	for number, until := range n.until {
		if until != 0 && until <= before && len(numbers) < limit {
			numbers = append(numbers, uint32(number))
		}
	}
	if len(numbers) == 0 {
		return nil
	}
	texts := slices.Clone(n.texts)
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, number := range numbers {
		// If an earlier deletion failed, the text has since been given a second number.
		if n.numbers[texts[number]] == number {
			delete(n.numbers, texts[number])
		}
		n.limits.Delete(texts[number])
		delete(n.unsaved, number)
		texts[number], n.until[number] = "", 0
	}
	n.texts = texts
	return numbers
}
