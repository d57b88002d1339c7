package policyrecord

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/currency"
)

// Decimals is that of the deployment's currency.
func (d *Deployment) Decimals() int { return Decimals(d.Currency) }

// Decimals is how many decimals a currency's amounts are written with: 2 for SAR, 3 for KWD, 0
// for JPY, and 2 where the currency is unknown or not set.
func Decimals(code string) int {
	unit, err := currency.ParseISO(code)
	if err != nil {
		return 2
	}
	decimals, _ := currency.Standard.Rounding(unit)
	return decimals
}

// ReadMoney reads an amount as a person types it or a spreadsheet saves it: "0.25", "1,000.50",
// "٠٫٢٥", "SAR 3". It never rounds. A currency beside the amount must be the given one.
func ReadMoney(text, currency string) (Money, Problems) {
	if len(text) > maxValueBytes {
		return 0, problem("bad_money", Args{"Value": quoted(text)}).at("")
	}
	typed, p := parseAmount(text)
	if p == nil {
		p = checkCurrency(typed.currency, currency)
	}
	if p != nil {
		return 0, p.at("")
	}
	return typed.Money, nil
}

// amount is money with the currency that was typed beside it, if any. Settings keep that currency
// unless it is the deployment's, for Build to refuse.
type amount struct {
	Money
	currency string
}

func (a amount) String() string { return strings.TrimSpace(a.Money.String() + " " + a.currency) }

func checkCurrency(typed, deployments string) *Problem {
	switch {
	case typed == "" || typed == deployments:
		return nil
	case deployments == "":
		return problem("currency_not_set", Args{"Value": typed})
	}
	return problem("other_currency", Args{"Value": typed, "Currency": deployments})
}

var (
	amountForm = regexp.MustCompile(`^([^\d.,+-][^\d,+-]*?)?? ?([-+]?[\d.,](?:[\d.,_ ]*\d)?\.?(?:[eE][-+]?\d{1,2})?) ?([^\d.,][^\d]*)?$`)
	plainMoney = regexp.MustCompile(`^\+?(?:(?:\d+|[1-9]\d{0,2}(?:[, _]\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?$`)
	// oneComma is a decimal to half the world, and with three digits after it a dinar and its fils.
	oneComma  = regexp.MustCompile(`^\+?\d+,\d+$`)
	ungrouped = strings.NewReplacer(",", "", " ", "", "_", "")
)

func parseAmount(text string) (amount, *Problem) {
	value := Args{"Value": quoted(text)}
	// The Arabic thousands separator is never a decimal one, and the Arabic comma may be either.
	plain := plainDigits(strings.NewReplacer("٬", "_", "،", ",").Replace(text))
	match := amountForm.FindStringSubmatch(plain)
	if strings.HasPrefix(plain, "-") {
		return amount{}, problem("negative_money", value)
	}
	if match == nil || match[1] != "" && match[3] != "" {
		return amount{}, problem("bad_money", value)
	}
	code, known := currencyNamed(match[1] + match[3])
	switch number := match[2]; {
	case number[0] == '-':
		return amount{}, problem("negative_money", value)
	case oneComma.MatchString(number), !plainMoney.MatchString(number) && (strings.Contains(number, ",") || strings.Count(number, ".") > 1):
		return amount{}, problem("ambiguous_money", value)
	case !known || !plainMoney.MatchString(number):
		return amount{}, problem("bad_money", value)
	}
	micros, read := new(big.Rat).SetString(ungrouped.Replace(match[2]))
	switch {
	case !read:
		return amount{}, problem("bad_money", value)
	case !micros.Mul(micros, big.NewRat(microsPerUnit, 1)).IsInt():
		return amount{}, problem("money_too_precise", value)
	case micros.Cmp(big.NewRat(int64(MaxMoney), 1)) > 0:
		return amount{}, problem("money_too_large", value)
	}
	return amount{Money(micros.Num().Int64()), code}, nil
}

// currencyNamed reads a currency's code, or the Arabic abbreviation of a Gulf currency. A sign
// such as $ stands for too many currencies to be checked.
func currencyNamed(name string) (code string, known bool) {
	name = strings.NewReplacer(".", "", " ", "").Replace(name)
	abbreviated := map[string]string{"رس": "SAR", "دإ": "AED", "دك": "KWD", "دب": "BHD", "رع": "OMR", "رق": "QAR"}
	if currencyForm.MatchString(name) {
		return strings.ToUpper(name), true
	}
	return abbreviated[name], name == "" || abbreviated[name] != ""
}

const dailyWords, monthlyWords = "day d يوم اليوم", "month mo شهر الشهر"

var perCycle = regexp.MustCompile(`(?i)^(.+?) ?(?:/| per | a | في ) ?(\pL+)$`)

// cutCycle splits "200.00/month" into its amount and its cycle.
func cutCycle(text string) (string, Cycle, bool) {
	match := perCycle.FindStringSubmatch(strings.Join(strings.FieldsFunc(text, invisible), " "))
	if match == nil {
		return "", "", false
	}
	switch {
	case isAmong(match[2], dailyWords):
		return match[1], Daily, true
	case isAmong(match[2], monthlyWords):
		return match[1], Monthly, true
	}
	return "", "", false
}

func parseBudget(text string) (amount, Cycle, *Problem) {
	typed, cycle, ok := cutCycle(text)
	if !ok {
		return amount{}, "", problem("bad_budget", Args{"Value": quoted(text)})
	}
	most, p := parseAmount(typed)
	return most, cycle, p
}

func parseQuota(text string) (Quota, *Problem) {
	typed, cycle, ok := cutCycle(text)
	if !ok {
		return Quota{}, problem("bad_quota", Args{"Value": quoted(text)})
	}
	units, p := parseCount(typed, 0, MaxUnits)
	return Quota{Units: units, Per: cycle}, p
}

// ParseBudget reads a budget as Settings hold it: "200.00/month".
func ParseBudget(text string) (Budget, Problems) {
	most, cycle, p := parseBudget(text)
	return Budget{Amount: most.Money, Per: cycle}, p.at("")
}

// ParseQuota reads a quota as Settings hold it: "20000/month".
func ParseQuota(text string) (Quota, Problems) {
	quota, p := parseQuota(text)
	return quota, p.at("")
}

// String writes the budget as the policy file spells it.
func (b Budget) String() string { return b.Amount.String() + "/" + string(b.Per) }

// String writes the quota as the policy file spells it, without its mode.
func (q Quota) String() string { return strconv.FormatInt(q.Units, 10) + "/" + string(q.Per) }
