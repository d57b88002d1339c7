package tenant

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTableAgreesWithAMap(t *testing.T) {
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 0))
		hashOf := func(n *uint64) uint64 { return *n / 3 } // Three items share each hash.
		set, model := newTable(hashOf), map[uint64]*uint64{}
		for range 20_000 {
			n := random.Uint64N(300)
			old := set.find(hashOf(&n), func(item *uint64) bool { return *item == n })
			if old != model[n] || int(set.count.Load()) != len(model) {
				t.Fatalf("seed %d: found %p for %d, want %p; count %d, want %d", seed, old, n, model[n], set.count.Load(), len(model))
			}
			if old != nil && random.IntN(2) == 0 {
				set.swap(old, nil)
				delete(model, n)
			} else {
				set.swap(old, &n)
				model[n] = &n
			}
		}
		if items, slots := len(slices.Collect(set.all())), len(*set.slots.Load()); items != len(model) || slots > 4*300 {
			t.Fatalf("seed %d: %d items in %d slots, want %d", seed, items, slots, len(model))
		}
	}
}
