package policyrecord

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Share is a part of a whole, from 0 to 1.
type Share float64

// String writes the share as the policy file does: "2.5%".
func (s Share) String() string { return FormatNumber(math.Round(float64(s)*1e8)/1e6) + "%" }

// FormatNumber writes a number in its canonical form.
func FormatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// NumberIn reads a canonical number, multiplier or share, the last in percent. Other text gives zero.
func NumberIn(canonical string) float64 {
	n, _ := strconv.ParseFloat(strings.TrimSuffix(canonical, "%"), 64)
	return n
}

var numberForm = regexp.MustCompile(`^([+-]?(?:\d+(?:\.\d*)?|\.\d+)) ?([%٪x×]?)$`)

// parseNumber reads a TypeNumber, a TypeMultiplier or a TypeShare.
func (f Field) parseNumber(text string) (string, *Problem) {
	match := numberForm.FindStringSubmatch(plainDigits(text))
	if match == nil {
		return "", badQuantity("bad_"+string(f.Type), text)
	}
	n, percent := NumberIn(match[1]), match[2] == "%" || match[2] == "٪"
	least, most, sign, wellFormed := float64(f.Min), float64(f.Max), "", match[2] == ""
	switch f.Type {
	case TypeMultiplier:
		if percent {
			n /= 100
		}
		least, most, wellFormed = least/100, most/100, math.Abs(100*n-math.Round(100*n)) < 1e-6
	case TypeShare: // Without its sign, 0.5 may be a half or a half of one percent.
		least, sign, wellFormed = max(least, 0.1), "%", percent || wellFormed && n > 1
	}
	switch {
	case !wellFormed:
		return "", problem("bad_"+string(f.Type), Args{"Value": quoted(text)})
	case n < least || n > most:
		return "", problem("out_of_range", Args{"Value": quoted(text), "Min": FormatNumber(least) + sign, "Max": FormatNumber(most) + sign})
	}
	return FormatNumber(n) + sign, nil
}
