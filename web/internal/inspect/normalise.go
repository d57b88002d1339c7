package inspect

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// plain has the digits of every script as ASCII, and drops what cannot be seen.
func plain(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r):
			return -1
		case r <= unicode.MaxASCII:
			return r
		case unicode.Is(unicode.Cf, r):
			return -1
		case unicode.IsDigit(r):
			zero := r // Unicode keeps each script's ten digits together and in order.
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			return '0' + (r-zero)%10
		}
		return r
	}, norm.NFKC.String(text)))
}

// pageSize passes only what every framework reads as the same number, from 1 to most. To some,
// zero, a negative number or a word means everything, 5e3 is 5,000, and so is 5.000.
// The size seen is zero unless some reading of it is over most.
func pageSize(text string, most int64) (seen int64, within bool) {
	text, _, _ = strings.Cut(text, ";")
	if text == "" {
		return 0, true
	}
	text = plain(text)
	digits := strings.TrimSuffix(strings.TrimPrefix(text, "+"), ".0")
	if n, err := strconv.ParseUint(digits, 10, 63); err == nil && n > 0 {
		return int64(n), int64(n) <= most
	}
	size, _ := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		size = float64(n)
	}
	if size > float64(most) && !math.IsInf(size, 0) {
		return int64(min(size, 1<<53-1)), false // the largest number that a refusal's JSON keeps exact
	}
	return 0, false
}

// wholeNumber spells a JSON number as a server that wants text would: 9.665e3 is 9665.
func wholeNumber(word string) string {
	if n, err := strconv.ParseFloat(word, 64); err == nil && strings.ContainsAny(word, ".eE") {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return word
}

// normalise gives one spelling to all the ways of typing a value. A phone number's is E.164.
func normalise(text, region string) string {
	if text = plain(text); emailAddress.MatchString(text) {
		return cases.Fold().String(text)
	}
	if number, ok := phoneNumber(text, region); ok {
		return number
	}
	// A phone library drops what follows the number, such as an extension, however long it is.
	if number, err := phonenumbers.Parse(firstNumber.FindString(text), region); err == nil && phonenumbers.IsValidNumber(number) {
		return phonenumbers.Format(number, phonenumbers.E164)
	}
	return cases.Fold().String(text)
}

var (
	firstNumber  = regexp.MustCompile(`\+?[(\p{Nd}][\p{Nd} ().-]*`)
	emailAddress = regexp.MustCompile(`^[^\s@+][^\s@]*@[^\s@+]+\.\pL{2,}$`)
)

// The digits in a phone number as it may be typed, with prefixes and an extension.
const minPhoneDigits, maxPhoneDigits = 7, 24

// phoneNumber also finds a valid number among other characters, since many servers keep only the digits.
func phoneNumber(text, region string) (string, bool) {
	digits := phonenumbers.NormalizeDigitsOnly(text)
	if len(digits) < minPhoneDigits || len(digits) > maxPhoneDigits {
		return "", false
	}
	spellings := []string{text, digits, "+" + strings.TrimPrefix(digits, "00")}
	if strings.HasPrefix(text, "+") || strings.HasPrefix(digits, "00") {
		spellings[1], spellings[2] = spellings[2], spellings[1]
	}
	possible := ""
	for _, spelling := range spellings {
		number, err := phonenumbers.Parse(spelling, region)
		switch {
		case err != nil:
		case phonenumbers.IsValidNumber(number):
			return phonenumbers.Format(number, phonenumbers.E164), true
		case possible == "" && phonenumbers.IsPossibleNumber(number):
			possible = phonenumbers.Format(number, phonenumbers.E164)
		}
	}
	switch {
	case strings.ContainsFunc(text, unicode.IsLetter):
		return "", false
	case possible != "": // in a range newer than the library's tables
		return possible, true
	}
	return digits, true
}
