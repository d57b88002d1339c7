package policyrecord

import "net/netip"

// ReadNetwork reads a network or one address, as the policy file spells them.
func ReadNetwork(text string) (netip.Prefix, bool) { return readPrefix(plainDigits(text)) }
