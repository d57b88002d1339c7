package delivery

import (
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	networksKey     = "webhook/networks"
	networksSubject = "webhook-networks"
	maxNetworks     = 100
	maxNoteLength   = 200
	// widestNetworkBits is that of fc00::/7, the widest private range. Anything wider would turn
	// the guard off rather than make an exception to it.
	widestNetworkBits = 7
)

// Network is a range of addresses that destinations may have although it is not public.
type Network struct {
	Prefix netip.Prefix `json:"prefix"`
	Note   string       `json:"note,omitempty"`
	Added  time.Time    `json:"added"`
}

func readNetworks(r records.Reader) ([]Network, error) {
	networks, _, err := records.Get[[]Network](r, networksKey)
	return networks, err
}

// Networks lists the allowed networks, oldest first.
func (q *Queue) Networks(ctx context.Context) ([]Network, error) {
	return records.Read(ctx, q.options.Feed.Store(), readNetworks)
}

// Allow lets every destination reach a network, or one address.
func (q *Queue) Allow(ctx context.Context, actor records.Actor, text, note string) (Network, error) {
	note, err := cleanText(note, maxNoteLength, "network_note")
	if err != nil {
		return Network{}, err
	}
	added := Network{Note: note, Added: q.now()}
	err = q.editNetworks(ctx, actor, text, "network_allowed", note, func(networks []Network, prefix netip.Prefix, at int) ([]Network, error) {
		switch {
		case at >= 0:
			return nil, records.Conflict("network_exists", nil)
		case prefix.Bits() < widestNetworkBits:
			return nil, records.Invalid("network_too_wide", nil)
		case len(networks) >= maxNetworks:
			return nil, records.Conflict("networks_full", records.Args{"Max": int64(maxNetworks)})
		}
		added.Prefix = prefix
		return append(networks, added), nil
	})
	return added, err
}

// Withdraw ends an allowance, from the next attempt on.
func (q *Queue) Withdraw(ctx context.Context, actor records.Actor, text string) error {
	return q.editNetworks(ctx, actor, text, "network_withdrawn", "", func(networks []Network, _ netip.Prefix, at int) ([]Network, error) {
		if at < 0 {
			return nil, records.NotFound("network_not_found", nil)
		}
		return slices.Delete(networks, at, at+1), nil
	})
}

// editNetworks tells change where the network is in the list, as slices.Index does.
func (q *Queue) editNetworks(ctx context.Context, actor records.Actor, text, action, note string,
	change func(networks []Network, prefix netip.Prefix, at int) ([]Network, error),
) error {
	prefix, ok := policyrecord.ReadNetwork(text)
	if !ok {
		return records.Invalid("network_invalid", nil)
	}
	return q.audited(ctx, actor, func(c *records.Change) error {
		networks, err := readNetworks(c)
		if err != nil {
			return err
		}
		if networks, err = change(networks, prefix, slices.IndexFunc(networks, func(n Network) bool { return n.Prefix == prefix })); err != nil {
			return err
		}
		if err := records.Put(c, networksKey, networks); err != nil {
			return err
		}
		c.Announce(networksKey)
		return c.Audit(action, networksSubject, map[string]string{"network": prefix.String(), "note": note})
	})
}
