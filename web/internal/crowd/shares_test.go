package crowd

import (
	"fmt"
	"net/netip"
	"testing"
)

func takeAll(s *Shares, tenant string) (places []Place) {
	for {
		place, ok := s.Take(func() Holder { return Holder{Tenant: tenant} })
		if !ok {
			return places
		}
		places = append(places, place)
	}
}

func TestOneHolderLeavesAQuarterToOthers(t *testing.T) {
	s := NewShares(1000)
	held := takeAll(s, "first")
	if len(held) != 750 {
		t.Fatalf("a holder that is alone got %d of 1000", len(held))
	}
	for other := 0; s.Taken() < 1000; other++ {
		got := takeAll(s, fmt.Sprint(other))
		if len(got) == 0 || len(got) > 250/8 {
			t.Fatalf("holder %d got %d, with %d taken", other, len(got), s.Taken())
		}
		held = append(held, got...)
	}
	if got := takeAll(s, "last"); len(got) != 0 || len(held) != 1000 {
		t.Fatalf("%d places were given out, and then %d", len(held), len(got))
	}
	for _, place := range held {
		place.Leave()
	}
	if s.Taken() != 0 || len(s.held) != 0 {
		t.Errorf("%d places and %d holders are left", s.Taken(), len(s.held))
	}
}

func TestNetwork(t *testing.T) {
	for address, want := range map[string]string{"192.0.2.7": "192.0.2.7", "::ffff:192.0.2.7": "192.0.2.7", "2001:db8:1:2:3:4:5:6": "2001:db8:1:2::"} {
		if got := Network(netip.MustParseAddr(address)); got.String() != want {
			t.Errorf("%s is in %s, want %s", address, got, want)
		}
	}
}
