package tenant

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	// The keys' last uses are stored in 1<<useGroupBits records, by the Hash of their ids. With a
	// record for each, a million busy keys would cost a million writes a minute.
	useGroupBits = 12
	useBytes     = 12
	// groupsPerCommit and forgottenPerCommit keep a flush from holding up other updates for long.
	groupsPerCommit    = 256
	forgottenPerCommit = 1000
)

// lastUse holds the minute of a key's last use, counted from 1970 and doubled, plus one while the
// directory has yet to collect it.
type lastUse struct{ atomic.Uint32 }

// use is the minute in which the key with some Hash was used.
type use struct {
	key    uint64
	minute uint32
}

func useGroup(key uint64) int { return int(key >> (64 - useGroupBits)) }

func useRecord(group int) string { return keyUsePrefix + strconv.Itoa(group) }

// latest sorts uses by key, in place, and keeps the last of each.
func latest(list []use) []use {
	slices.SortFunc(list, func(a, b use) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Compare(b.minute, a.minute)
	})
	return slices.CompactFunc(list, func(a, b use) bool { return a.key == b.key })
}

func readUses(r records.Reader, group int) ([]use, error) {
	value, err := r.Get(useRecord(group))
	if len(value)%useBytes != 0 {
		return nil, records.Unreadable(useRecord(group), errors.New("a use is cut short"))
	}
	list := make([]use, 0, len(value)/useBytes)
	for each := range slices.Chunk(value, useBytes) {
		list = append(list, use{binary.BigEndian.Uint64(each), binary.BigEndian.Uint32(each[8:])})
	}
	return list, err
}

func changeUses(tx records.Tx, group int, change func([]use) []use) error {
	list, err := readUses(tx, group)
	if err != nil {
		return err
	}
	list = change(list)
	value := make([]byte, 0, len(list)*useBytes)
	for _, each := range list {
		value = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(value, each.key), each.minute)
	}
	return tx.Put(useRecord(group), value)
}

// uses carries the last use of each key from requests to the store.
type uses struct {
	// noted spares an idle directory the walk over its keys.
	noted atomic.Bool
	// saving is held by one flush at a time. Meanwhile the lists in unsaved are only appended to.
	saving sync.Mutex

	mu sync.Mutex
	// unsaved is by group. Each flush leaves at most one entry for a key.
	unsaved [][]use
}

// note writes to the key once a minute, so that cores seldom contend for it.
func (u *uses) note(last *lastUse, now time.Time) {
	if state := uint32(now.Unix()/60)*2 + 1; last.Load()|1 < state {
		last.Store(state)
		if !u.noted.Load() {
			u.noted.Store(true)
		}
	}
}

// keep collects the uses noted on keys.
func (u *uses) keep(keys iter.Seq2[uint64, *lastUse]) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for key, last := range keys {
		if last.Load()&1 == 0 {
			continue
		}
		if u.unsaved == nil {
			u.unsaved = make([][]use, 1<<useGroupBits)
		}
		u.unsaved[useGroup(key)] = append(u.unsaved[useGroup(key)], use{key, last.And(^uint32(1)) / 2})
	}
}

// toSave returns the lists as they stand, and which of them have anything.
func (u *uses) toSave() (lists [][]use, groups []int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for group, list := range u.unsaved {
		if len(list) > 0 {
			u.unsaved[group], groups = latest(list), append(groups, group)
		}
	}
	return slices.Clone(u.unsaved), groups
}

func (d *Directory) saveUses(ctx context.Context) error {
	u := &d.uses
	u.saving.Lock()
	defer u.saving.Unlock()
	if u.noted.Swap(false) {
		u.keep(d.held.Load().uses)
	}
	lists, groups := u.toSave()
	if groups == nil {
		return nil
	}
	for some := range slices.Chunk(groups, groupsPerCommit) {
		var keys []string
		for _, group := range some {
			keys = append(keys, useRecord(group))
		}
		err := d.feed.Store().Update(ctx, []string{keyUsePrefix}, func(tx records.Tx) error {
			err := records.Prefetch(tx, keys)
			for i := 0; err == nil && i < len(some); i++ {
				err = changeUses(tx, some[i], func(stored []use) []use { return latest(append(stored, lists[some[i]]...)) })
			}
			return err
		})
		if err != nil {
			return err
		}
		u.mu.Lock()
		for _, group := range some {
			u.unsaved[group], lists[group] = append([]use(nil), u.unsaved[group][len(lists[group]):]...), nil
		}
		u.mu.Unlock()
	}
	return d.feed.Store().Update(ctx, []string{keyUsePrefix}, dropForgottenUses)
}

// dropForgottenUses finishes what forgetOldKeys begins, which does not hold the lock of uses.
func dropForgottenUses(tx records.Tx) error {
	var marks []string
	err := tx.Scan(records.Span{Prefix: keyForgottenPrefix}, func(mark string, _ []byte) (bool, error) {
		marks = append(marks, mark)
		return len(marks) < forgottenPerCommit, nil
	})
	for i := 0; err == nil && i < len(marks); i++ {
		key := Hash(strings.TrimPrefix(marks[i], keyForgottenPrefix))
		err = errors.Join(tx.Delete(marks[i]), changeUses(tx, useGroup(key), func(stored []use) []use {
			return slices.DeleteFunc(stored, func(each use) bool { return each.key == key })
		}))
	}
	return err
}

// withLastUse fills in LastUsed from the store and from what this instance has yet to store.
func (d *Directory) withLastUse(r records.Reader, key Key) (Key, error) {
	hash, minute := Hash(key.ID), uint32(0)
	known, err := readUses(r, useGroup(hash))
	if live, last := d.held.Load().key(fingerprint(key.digest[:])); live != nil && live.id == key.ID {
		minute = last.Load() / 2
	}
	d.uses.mu.Lock()
	defer d.uses.mu.Unlock()
	if d.uses.unsaved != nil {
		known = append(known, d.uses.unsaved[useGroup(hash)]...)
	}
	for _, each := range known {
		if each.key == hash {
			minute = max(minute, each.minute)
		}
	}
	if minute != 0 {
		key.LastUsed = time.Unix(int64(minute)*60, 0).UTC()
	}
	return key, err
}
