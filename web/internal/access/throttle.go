package access

import (
	"hash/maphash"
	"net/netip"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/web/internal/crowd"
)

// ThrottledError is returned, before any password or code is looked at, after too many wrong ones.
type ThrottledError struct {
	Until time.Time
}

func (e *ThrottledError) Error() string {
	return "too many failed sign-ins; try again at " + e.Until.UTC().Format(time.RFC3339)
}

// An account gets 10 wrong guesses and then one every 5 minutes; an address, 30 and one a minute.
const (
	accountGuesses, accountInterval = 10, 5 * time.Minute
	addressGuesses, addressInterval = 30, time.Minute
	accountCost, addressCost        = int64(accountInterval / time.Second), int64(addressInterval / time.Second)

	throttleSlots = 1 << 15
)

// throttle counts guesses in fixed tables, so a flood of made-up names can neither grow it nor
// push a real count out. Names that share a slot share its guesses; the seed is secret, so nobody
// can arrange that.
type throttle struct {
	seed maphash.Seed

	mu sync.Mutex
	// Each slot holds the Unix second by which all of its guesses will have come back.
	accounts, addresses [throttleSlots]int64
}

func newThrottle() *throttle { return &throttle{seed: maphash.MakeSeed()} }

func (t *throttle) accountSlot(name string) *int64 {
	return &t.accounts[maphash.String(t.seed, name)%throttleSlots]
}

func (t *throttle) addressSlot(from netip.Addr) *int64 {
	return &t.addresses[maphash.Comparable(t.seed, crowd.Network(from))%throttleSlots]
}

func spendGuess(now time.Time, account, address *int64) error {
	opens := max(*account-(accountGuesses-1)*accountCost, *address-(addressGuesses-1)*addressCost)
	if now.Unix() < opens {
		return &ThrottledError{Until: time.Unix(opens, 0)}
	}
	*account, *address = max(*account, now.Unix())+accountCost, max(*address, now.Unix())+addressCost
	return nil
}

func refundGuess(account, address *int64) {
	*account, *address = *account-accountCost, *address-addressCost
}

// take spends a guess from both the account and the address, or from neither. It is spent before
// the check, so that parallel guesses count; refund gives it back.
func (t *throttle) take(now time.Time, name string, from netip.Addr) (refund func(), err error) {
	account, address := t.accountSlot(name), t.addressSlot(from)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := spendGuess(now, account, address); err != nil {
		return nil, err
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		refundGuess(account, address)
	}, nil
}

// forgive gives an account all of its guesses back.
func (t *throttle) forgive(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	*t.accountSlot(name) = 0
}
