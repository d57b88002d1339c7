package access

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"net/netip"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/web/internal/crowd"
)

// The throttle's slots are records, so that all replicas allow one set of guesses between them.
// A slot with all of its guesses has no record.
const (
	guessesPrefix = "access/guesses/"
	// guessesSwept is how many other slots each guess looks at, to delete those that have refilled.
	guessesSwept = 8
)

// takeGuess is throttle.take for the whole deployment. While the store refuses writes, each
// replica counts in its own memory.
func (d *Directory) takeGuess(ctx context.Context, name string, from netip.Addr) (refund func(), err error) {
	now := d.clock.Now()
	err = d.changeGuesses(ctx, name, from, func(account, address *int64) error { return spendGuess(now, account, address) })
	if _, throttled := errors.AsType[*ThrottledError](err); throttled {
		return nil, err
	} else if err != nil {
		return d.throttle.take(now, name, from)
	}
	return func() {
		// If it fails, the guess comes back with time.
		_ = d.changeGuesses(ctx, name, from, func(account, address *int64) error {
			refundGuess(account, address)
			return nil
		})
	}, nil
}

// forgive gives an account all of its guesses back.
func (d *Directory) forgive(ctx context.Context, name string) {
	d.throttle.forgive(name)
	// If it fails, the guesses come back with time.
	_ = d.changeGuesses(ctx, name, netip.Addr{}, func(account, _ *int64) error {
		*account = 0
		return nil
	})
}

// changeGuesses outlives its caller's leaving, which must not be a way around the stored count.
func (d *Directory) changeGuesses(ctx context.Context, name string, from netip.Addr, change func(account, address *int64) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writePatience)
	defer cancel()
	seed := d.guessesSeed.Load()
	if seed == nil {
		secret, err := records.Secret(ctx, d.store, "sign-in-throttle")
		if err != nil {
			return err
		}
		seed = &secret
		d.guessesSeed.Store(seed)
	}
	keys := [...]string{slotKey(*seed, "account/", name), slotKey(*seed, "address/", crowd.Network(from).String())}
	now := d.clock.Now()
	return d.store.Update(ctx, []string{guessesPrefix}, func(tx records.Tx) (err error) {
		var slots [len(keys)]int64
		for i, key := range keys {
			if slots[i], _, err = records.Get[int64](tx, key); err != nil {
				return err
			}
		}
		if err := change(&slots[0], &slots[1]); err != nil {
			return err
		}
		for i, key := range keys {
			if err := storeSlot(tx, now, key, slots[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func slotKey(seed []byte, table, name string) string {
	mac := hmac.New(sha256.New, seed)
	mac.Write([]byte(name))
	return records.Numbered(guessesPrefix+table, binary.BigEndian.Uint64(mac.Sum(nil))%throttleSlots)
}

// storeSlot also deletes some of the slots that follow, if they have refilled.
func storeSlot(tx records.Tx, now time.Time, key string, refilled int64) error {
	var full []string
	seen := 0
	err := tx.Scan(records.Span{Prefix: guessesPrefix, After: key}, func(other string, value []byte) (bool, error) {
		at, err := records.Decode[int64](other, value)
		if seen++; at <= now.Unix() {
			full = append(full, other)
		}
		return seen < guessesSwept, err
	})
	if refilled <= now.Unix() {
		full = append(full, key)
	} else if err == nil {
		err = records.Put(tx, key, refilled)
	}
	if err != nil {
		return err
	}
	return records.DeleteAll(tx, full)
}
