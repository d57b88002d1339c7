package policyrecord

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Size is a number of bytes, typed so that a message can write it with a unit.
type Size int64

// MaxSize bounds every size in a policy.
const MaxSize = 1 << 40

// sizeUnits runs from large units to small, the decimal first, so that 512kB is not respelled
// 500KiB. The first word is the canonical one.
var sizeUnits = []struct {
	bytes int64
	words string
}{
	{1e12, "TB terabyte terabytes تيرابايت"},
	{1 << 40, "TiB Ti tebibyte tebibytes تيبيبايت"},
	{1e9, "GB gigabyte gigabytes جيجابايت غيغابايت جيغابايت جيجا غيغا"},
	{1 << 30, "GiB Gi gibibyte gibibytes غيبيبايت جيبيبايت"},
	{1e6, "MB megabyte megabytes ميجابايت ميغابايت ميجا ميغا"},
	{1 << 20, "MiB Mi mebibyte mebibytes ميبيبايت"},
	{1e3, "kB kilobyte kilobytes كيلوبايت كيلو"},
	{1 << 10, "KiB Ki kibibyte kibibytes كيبيبايت"},
	{1, "B byte bytes بايت"},
}

var (
	sizeForm     = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(?:[, _]\d{3})+)(\.\d+)? ?([\pL ]*)$`)
	dottedGroups = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)
)

// sizeUnit refuses a bare k, m or g, which is decimal to some programs and binary to others.
func sizeUnit(word string) (int64, bool) {
	word = strings.ReplaceAll(word, " ", "")
	for _, unit := range sizeUnits {
		if isAmong(word, unit.words) {
			return unit.bytes, true
		}
	}
	return 1, word == ""
}

// parseSize reads a size between least and most bytes, dropping any fraction of a byte.
func parseSize(text string, least, most int64) (int64, *Problem) {
	match := sizeForm.FindStringSubmatch(plainDigits(text))
	if match == nil {
		return 0, badQuantity("bad_size", text)
	}
	unit, known := sizeUnit(match[3])
	amount, read := new(big.Rat).SetString(notDigit.ReplaceAllString(match[1], "") + match[2] + "e0")
	switch {
	case dottedGroups.MatchString(match[1] + match[2]):
		return 0, problem("ambiguous_number", Args{"Value": quoted(text)})
	case !known || !read || unit == 1 && !amount.IsInt():
		return 0, problem("bad_size", Args{"Value": quoted(text)})
	}
	amount.Mul(amount, big.NewRat(unit, 1))
	bytes := new(big.Int).Quo(amount.Num(), amount.Denom())
	if !bytes.IsInt64() || bytes.Int64() < least || bytes.Int64() > most {
		return 0, problem("out_of_range", Args{"Value": quoted(text), "Min": Size(least), "Max": Size(most)})
	}
	return bytes.Int64(), nil
}

// ParseSize reads a number of bytes as the policy file spells it: "1MiB", "2 MB", "1,024 B".
func ParseSize(text string) (int64, Problems) {
	bytes, p := parseSize(text, 0, MaxSize)
	return bytes, p.at("")
}

// FormatSize writes a number of bytes as the policy file spells it: "1MiB", "1500kB".
func FormatSize(bytes int64) string {
	count, unit := SplitSize(bytes)
	return strconv.FormatInt(count, 10) + unit
}

// SplitSize expresses bytes in the largest unit that divides it, given by its symbol.
func SplitSize(bytes int64) (count int64, unit string) {
	for _, unit := range sizeUnits {
		if bytes != 0 && bytes%unit.bytes == 0 {
			symbol, _, _ := strings.Cut(unit.words, " ")
			return bytes / unit.bytes, symbol
		}
	}
	return 0, "B"
}
