package policyrecord

import (
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

const microsPerUnit = 1_000_000

// ErrNotMoney is the error of ParseMoney.
var ErrNotMoney = errors.New("not an amount from 0 to 999999999999.999999, with a point before its decimals")

var moneyForm = regexp.MustCompile(`^(\d{1,20}\.?\d{0,40}|\.\d{1,40})([eE][-+]?\d{1,2})?$`)

// ParseMoney reads an amount as programs write it, such as "0.30" or "2.5e-5". What is finer than
// a millionth is rounded to the nearest.
func ParseMoney(text string) (Money, error) {
	if !moneyForm.MatchString(text) {
		return 0, ErrNotMoney
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok {
		return 0, ErrNotMoney
	}
	exact.Add(exact.Mul(exact, big.NewRat(microsPerUnit, 1)), big.NewRat(1, 2))
	micros := new(big.Int).Quo(exact.Num(), exact.Denom())
	if !micros.IsInt64() || Money(micros.Int64()) > MaxMoney {
		return 0, ErrNotMoney
	}
	return Money(micros.Int64()), nil
}

// Text writes the amount exactly, with at least that many decimals.
func (m Money) Text(decimals int) string {
	sign := ""
	if m < 0 {
		sign, m = "-", -m
	}
	fraction := strconv.FormatInt(int64(microsPerUnit+m%microsPerUnit), 10)[1:] // The leading 1 kept its zeros.
	fraction = fraction[:max(min(decimals, len(fraction)), len(strings.TrimRight(fraction, "0")))]
	return strings.TrimSuffix(sign+strconv.FormatInt(int64(m/microsPerUnit), 10)+"."+fraction, ".")
}

// String writes the amount exactly, with at least two decimals.
func (m Money) String() string { return m.Text(2) }
