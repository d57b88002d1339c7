package cost

import (
	"bytes"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/jsonscan"
)

const (
	tokensPerPrice = 1_000_000
	// tooMany stands for every count from a million million up.
	tooMany = 1_000_000_000_000
	// maxNameBytes bounds a model's name and a reference, which the ledger stores.
	maxNameBytes = 255
)

// bill adds up tokens times their prices exactly. Its 128 bits hold millions of the largest terms.
type bill struct{ high, low uint64 }

func (b *bill) add(tokens int64, perMillion policyrecord.Money) {
	high, low := bits.Mul64(uint64(tokens), uint64(perMillion))
	b.include(bill{high, low})
}

func (b *bill) include(other bill) {
	var carry uint64
	b.low, carry = bits.Add64(b.low, other.low, 0)
	b.high += other.high + carry
}

func (b bill) exceeds(other bill) bool {
	return b.high > other.high || b.high == other.high && b.low > other.low
}

// total rounds up. If the amount does not fit, it is MaxMoney.
func (b bill) total() (amount policyrecord.Money, fits bool) {
	if b.include(bill{low: tokensPerPrice - 1}); b.high < tokensPerPrice {
		if micros, _ := bits.Div64(b.high, b.low, tokensPerPrice); micros <= uint64(policyrecord.MaxMoney) {
			return policyrecord.Money(micros), true
		}
	}
	return policyrecord.MaxMoney, false
}

// times multiplies numbers that are not negative, and stops at most.
func times(a, b, most int64) int64 {
	if b != 0 && a > most/b {
		return most
	}
	return a * b
}

// ByRecords is the estimate for a request that is not priced by its tokens. With Models, it is the
// least that an estimate can be.
func ByRecords(spend *policyrecord.Spend, records int64) policyrecord.Money {
	if !spend.PerRecord {
		return spend.Reserve
	}
	return policyrecord.Money(times(int64(spend.Reserve), max(1, records), int64(policyrecord.MaxMoney)))
}

// parseCount reads a JSON number that is whole and not negative: 12, or 12.0 as Python may write it.
func parseCount(text []byte, quoted bool) (n int64, ok bool) {
	digits := jsonscan.LeadingDigits(text)
	if quoted || digits == 0 || len(bytes.TrimLeft(text[digits:], ".0")) > 0 {
		return 0, false
	}
	for _, c := range text[:digits] {
		n = min(n*10+int64(c-'0'), tooMany)
	}
	return n, true
}

// nameOf is empty for a text that is unfit to store and show.
func nameOf(text []byte) string {
	if len(text) > maxNameBytes || !utf8.Valid(text) || bytes.ContainsFunc(text, unicode.IsControl) {
		return ""
	}
	return string(text)
}
