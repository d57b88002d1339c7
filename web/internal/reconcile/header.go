package reconcile

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/spreadsheet"
	"github.com/falaj-gateway/falaj/enforce/tenant"
)

type column string

const (
	columnOperation column = "operation"
	columnReference column = "reference"
	columnTenant    column = "tenant"
	columnAmount    column = "amount"
	columnCurrency  column = "currency"
	columnDate      column = "date"
)

// titles has what each column answers to. Of two titles in one file, the one listed first is read;
// but two amounts are refused, since one may be the price of a unit and the other a total.
var titles = map[column][]string{
	columnOperation: words("operation id, falaj operation id, operation, idempotency key, client reference, client ref, client request id, " +
		"external id, معرف العملية, رقم العملية, العملية, مفتاح منع التكرار"),
	columnReference: words("falaj reference, provider reference, provider id, sid, message sid, call sid, message id, message uuid, " +
		"reference, reference id, reference number, ref, transaction id, request id, " +
		"مرجع المزود, المرجع, الرقم المرجعي, رقم المرجع, معرف الرسالة, رقم الرسالة, id, المعرف"),
	columnTenant:   words("tenant, tenant id, falaj tenant, معرف الجهة, الجهة"),
	columnAmount:   words("amount, cost, price, charge, charged, total, total amount, total cost, total price, المبلغ, التكلفة, السعر, القيمة, الإجمالي"),
	columnCurrency: words("currency, currency code, price unit, العملة"),
	columnDate: words("date, date time, timestamp, sent date, date sent, sent at, date created, created at, created, reserved at, start time, " +
		"التاريخ, التاريخ والوقت, تاريخ الإرسال, تاريخ العملية"),
}

// ourTitles can stand only over our ids, where a "client reference" may be the application's own.
var ourTitles = words("operation id, falaj operation id, معرف العملية")

var totalWords = words("total, totals, grand total, subtotal, sum, المجموع, الإجمالي, المجموع الكلي")

func words(list string) (plain []string) {
	for title := range strings.SplitSeq(list, ",") {
		plain = append(plain, letters(title))
	}
	return plain
}

// letters is a title without its letter case, spacing, signs and Arabic spelling.
func letters(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, tenant.Fold(brief(title)))
}

// brief bounds text from a file that is to be compared with a title, or quoted.
func brief(text string) string { return strings.ToValidUTF8(text[:min(len(text), 80)], "") }

// titleUnit finds the currency or the zone after a title, as in "Cost (USD)" or "cost_usd".
var titleUnit = regexp.MustCompile(`^(.+?)(?: *[(\[](.+)[)\]]|[ _-]([A-Za-z]{3}))$`)

// maxTitleRows is how many rows that are not blank may stand above the header.
const maxTitleRows = 30

// header is the row that names the columns.
type header struct {
	row       int
	separator rune
	titles    []string
	at        map[column]int
	// units has what followed each column's title, if anything did.
	units map[column]string
	// otherAmount is the title of a second column of amounts.
	otherAmount string
}

func (h header) has(c column) bool { _, found := h.at[c]; return found }

func (h header) named() bool { return h.has(columnOperation) || h.has(columnReference) }

// weight prefers a row that has what is needed to one that has much else.
func (h header) weight() int {
	if h.named() && h.has(columnAmount) {
		return len(titles) + len(h.at)
	}
	return len(h.at)
}

func (h header) cell(cells []string, c column) string {
	if at, found := h.at[c]; found && at < len(cells) {
		return spreadsheet.Plain(cells[at])
	}
	return ""
}

func findHeader(text, separators string, o Options) (best header, err error) {
	known := maps.Clone(titles)
	if o.IDColumn != "" {
		known[columnOperation], known[columnReference] = nil, []string{letters(o.IDColumn)}
	}
	if o.AmountColumn != "" {
		known[columnAmount] = []string{letters(o.AmountColumn)}
	}
	var unread spreadsheet.Row
	for _, separator := range separators {
		above := 0
		for row := range spreadsheet.Rows(text, separator) {
			if row.Fault != "" && row.Fault != "import_quotes" && unread.Fault == "" { // Quotes depend on the separator.
				unread = row
			}
			if h := readHeader(row, separator, known); h.weight() > best.weight() {
				best = h
			}
			if above++; above > maxTitleRows {
				break
			}
		}
	}
	found := records.Args{"Titles": strings.Join(best.titles[:min(len(best.titles), 30)], ", ")}
	switch {
	case unread.Fault != "":
		return best, refuse(unread.Number, unread.Fault, nil)
	case len(best.at) == 0:
		return best, refuse(0, "statement_no_header", nil)
	case !best.named():
		return best, refuse(best.row, "statement_no_id", found)
	case !best.has(columnAmount):
		return best, refuse(best.row, "statement_no_amount", found)
	case best.otherAmount != "":
		return best, refuse(best.row, "statement_two_amounts", records.Args{"First": best.titles[best.at[columnAmount]], "Second": best.otherAmount})
	}
	return best, nil
}

func readHeader(row spreadsheet.Row, separator rune, known map[column][]string) header {
	h := header{row: row.Number, separator: separator, at: map[column]int{}, units: map[column]string{}}
	ranks := map[column]int{}
	for i, cell := range row.Cells[:min(spreadsheet.Filled(row.Cells), maxColumns)] {
		title := spreadsheet.Plain(brief(cell))
		h.titles = append(h.titles, title)
		parts := titleUnit.FindStringSubmatch(title)
		for c, spellings := range known {
			rank, unit := slices.Index(spellings, letters(title)), ""
			if parts != nil && (c == columnAmount && (parts[2] != "" || isCurrencyCode(parts[3])) || c == columnDate) {
				if bare := slices.Index(spellings, letters(parts[1])); rank >= 0 || bare >= 0 {
					rank, unit = max(rank, bare), parts[2]+parts[3]
				}
			}
			switch {
			case rank < 0:
			case c == columnAmount && h.has(c):
				h.otherAmount = title
			case !h.has(c) || rank < ranks[c]:
				h.at[c], h.units[c], ranks[c] = i, unit, rank
			}
		}
	}
	return h
}
