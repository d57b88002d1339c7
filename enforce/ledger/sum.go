package ledger

import (
	"math/bits"

	"github.com/falaj-gateway/falaj/enforce/varint"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// maxSum is where a reported sum saturates: above every budget, and two still fit a Money.
const maxSum = 4 * policyrecord.MaxMoney

// sum adds money exactly, in 128 bits. A stored sum that saturated would come out too low once a
// part of it was released.
type sum struct{ high, low uint64 }

func (s *sum) add(amount policyrecord.Money) { s.addSum(sum{uint64(amount >> 63), uint64(amount)}) }

func (s *sum) addSum(other sum) {
	var carry uint64
	s.low, carry = bits.Add64(s.low, other.low, 0)
	s.high += other.high + carry
}

func (s sum) money() policyrecord.Money {
	if s.high != 0 || s.low > uint64(maxSum) {
		return maxSum
	}
	return policyrecord.Money(s.low)
}

func appendSum(b []byte, s sum) []byte {
	return varint.AppendUnsigned(b, s.high, s.low)
}

func (d *decoder) sum() sum { return sum{d.Unsigned(), d.Unsigned()} }
