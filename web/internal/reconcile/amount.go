package reconcile

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

var (
	amountParts = regexp.MustCompile(`^(\D*?)([.,]?\d(?:[\d.,' ]*\d)?)([eE][-+]?\d\d?)?(\D*)$`)
	amountSigns = strings.NewReplacer("٫", ".", "٬", "'", "’", "'", "،", ",", "−", "-", "–", "-")
	// The forms of a number whose decimals follow a point, and of one whose decimals follow a comma.
	withPoint = regexp.MustCompile(`^(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+)(?:\.\d+)?$`)
	withComma = regexp.MustCompile(`^(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?$`)
	fromPoint = strings.NewReplacer(",", "", "'", "", " ", "")
	fromComma = strings.NewReplacer(".", "", "'", "", " ", "", ",", ".")
	// signs has the currencies that each sign or word may stand for.
	signs = map[string][]string{
		"$": {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"}, "US$": {"USD"}, "€": {"EUR"}, "£": {"GBP", "EGP"}, "¥": {"JPY", "CNY"}, "₹": {"INR"},
		"SR": {"SAR"}, "﷼": {"SAR", "QAR", "OMR"}, "ريال": {"SAR", "QAR", "OMR"}, "ريال سعودي": {"SAR"}, "درهم": {"AED", "MAD"},
		"دينار": {"KWD", "BHD", "JOD", "IQD"}, "دولار": {"USD"},
	}
)

// written is an amount as a cell has it.
type written struct {
	cell             string
	row              int
	number, exponent string
	negative         bool
	// point and comma say which marks can be its decimal one.
	point, comma bool
	value        policyrecord.Money
}

// amounts reads a column together, since 1,250 alone cannot be read and beside 0,25 it can.
type amounts struct {
	currency string
	// cells has each different text once, in the order of its first row.
	cells  []*written
	byText map[string]*written
	// named has the currencies that were checked.
	named map[string]bool
}

// add returns nil for a cell that gives no amount. The value is set by finish.
func (a *amounts) add(row int, cell string) (*written, error) {
	if w, seen := a.byText[cell]; seen {
		return w, nil
	}
	text := strings.TrimPrefix(amountSigns.Replace(locales.Typed(cell)), "'")
	if slices.Contains([]string{"", "-", "—", "null", "n/a"}, strings.ToLower(text)) {
		return nil, nil
	}
	parts := amountParts.FindStringSubmatch(text)
	if parts == nil {
		return nil, refuse(row, "statement_amount", records.Args{"Value": brief(cell)})
	}
	beside := parts[1] + parts[4]
	w := &written{
		cell: cell, row: row, number: parts[2], exponent: parts[3], negative: strings.ContainsAny(beside, "-("),
		point: withPoint.MatchString(parts[2]), comma: withComma.MatchString(parts[2]),
	}
	a.cells, a.byText[cell] = append(a.cells, w), w
	if name := strings.Trim(beside, "-+() "); name != "" && !namesCurrency(name) {
		return nil, refuse(row, "statement_amount", records.Args{"Value": brief(cell)})
	} else if err := a.checkCurrency(row, name); err != nil {
		return nil, err
	}
	return w, nil
}

func isCurrencyCode(name string) bool {
	_, err := currency.ParseISO(name)
	return err == nil
}

// namesCurrency tells a currency from such text as "each" or "%".
func namesCurrency(name string) bool {
	if signs[name] != nil || isCurrencyCode(name) {
		return true
	}
	_, problems := policyrecord.ReadMoney("1 "+name, "")
	return len(name) > 3 && problems != nil && problems[0].Code == "currency_not_set"
}

// checkCurrency refuses any but the deployment's, if it has one.
func (a *amounts) checkCurrency(row int, name string) error {
	if name == "" || a.currency == "" || a.named[name] {
		return nil
	}
	if _, problems := policyrecord.ReadMoney("1 "+name, a.currency); problems != nil && !slices.Contains(signs[name], a.currency) {
		return refuse(row, "statement_currency", records.Args{"Value": brief(name), "Currency": a.currency})
	}
	a.named[name] = true
	return nil
}

// finish takes the decimal mark from the first amount that shows it. If none does, 1.250 is one and
// a quarter, as in every file of a three-decimal currency, and 1,250 is refused.
func (a *amounts) finish() error {
	shown := slices.IndexFunc(a.cells, func(w *written) bool { return w.point != w.comma })
	comma := shown >= 0 && a.cells[shown].comma
	for _, w := range a.cells {
		plain, fits := fromPoint.Replace(w.number), w.point && (shown >= 0 || !strings.Contains(w.number, ","))
		if comma {
			plain, fits = fromComma.Replace(w.number), w.comma
		}
		if !fits && (w.point || w.comma) {
			return refuse(w.row, "statement_decimals", records.Args{"Value": brief(w.cell)})
		}
		var err error
		if w.value, err = policyrecord.ParseMoney(plain + w.exponent); err != nil || !fits {
			return refuse(w.row, "statement_amount", records.Args{"Value": brief(w.cell)})
		}
		if w.negative {
			w.value = -w.value
		}
	}
	return nil
}
