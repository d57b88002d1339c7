package reconcile

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// reading writes what a file says, or the row and the code of its refusal.
func reading(text string, o Options) string {
	riyadh := time.FixedZone("", 3*3600)
	f, err := readFile([]byte(text), o, "SAR", time.Date(2027, 2, 1, 0, 0, 0, 0, riyadh))
	if coded, ok := errors.AsType[*records.Error](err); ok {
		return fmt.Sprint(RowOf(err), " ", coded.Code)
	}
	var lines []string
	for _, l := range f.lines {
		lines = append(lines, fmt.Sprint(l.operation+l.reference, " ", l.amount, " ", l.date.In(riyadh).Format(time.DateOnly)))
	}
	return strings.Join(lines, "; ")
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	const clean, want = "id,amount,date\na1,0.25,2027-01-02\nb2,1250.5,2027-01-13\n", "a1 0.25 2027-01-02; b2 1250.50 2027-01-13"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	dated := func(first, second string) string { return "id|amount|date\na1|0.25|" + first + "\nb2|1250.5|" + second }
	priced := func(first, second string) string {
		return "id|amount|date\na1|" + first + "|2027-01-02\nb2|" + second + "|2027-01-13"
	}
	for _, text := range []string{
		clean, wide, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"Statement of account\nDate,January\n\n Operation-ID ,Cost (SAR),DATE\n,,\na1,0.25,2027-01-02\n\nb2,1250.5,2027-01-13\nTotal,1250.75,\nMade by the billing system",
		clean + ",1250.75,\n",
		"id,amount,date\na1,0.25,2027-01-02\nid,amount,date\nb2,1250.5,2027-01-13",
		"معرّف العملية;المبلغ;التاريخ\na١;٠٫٢٥;٢٠٢٧/٠١/٠٢\nb2;١٬٢٥٠٫٥٠ ر.س.;13 يناير 2027\nالمجموع;١٬٢٥٠٫٧٥;",
		"Body,SentDate,AccountSid,Sid,Price,PriceUnit\n\"Hi,\nthere\",\"Sat, 02 Jan 2027 10:00:00 +0000\",AC1,a1,-0.25000,sar\nx,2027-01-12T22:00:00Z,AC1,b2,-1250.50000,SAR",
		priced("0,25", "1.250,50"), priced("SAR 0.25", "1,250.50 SR"), priced("(0.25)", "1 250.50-"), priced("2.5E-01", "1250.5000000000002"),
		dated("02/01/2027", "13/01/2027 23:10"), dated("1/2/27 9:05 AM", "1/13/27"), dated("Jan 2, 2027", "13-Jan-27"), dated("20270102", "46400.5"),
		dated("1798887900", "2027-01-13 10:00:00.123 UTC"), dated("2027-01-02 10:00:00 PST", "2027-01-13T10:00:00"),
	} {
		if got := reading(text, Options{}); got != want {
			t.Errorf("%q reads as %s", text, got)
		}
	}
	if got := reading("Msg,Price,Net,Date\na1,9,0.25,01/02/2027", Options{IDColumn: "msg", AmountColumn: "NET", DateOrder: MonthFirst}); got != "a1 0.25 2027-01-02" {
		t.Errorf("with options it reads as %s", got)
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                                 "0 import_empty",
		"PK\x03\x04":                          "0 import_workbook",
		"a,1\nb,2":                            "0 statement_no_header",
		"to,amount\na,1":                      "1 statement_no_id",
		"id,net\na,1":                         "1 statement_no_amount",
		"id,price,total\na,1,2":               "1 statement_two_amounts",
		"id,amount\n":                         "0 statement_no_lines",
		"id,amount\na,0,25":                   "2 import_extra_cells",
		"id;amount\na;1,250":                  "2 statement_decimals",
		"id;amount\na;0.25\nb;0,25":           "3 statement_decimals",
		"id,amount\na,15%":                    "2 statement_amount",
		"id,amount\na,#N/A":                   "2 statement_amount",
		"id,amount\na,999999999999\nb,5":      "3 statement_amount",
		"id,amount\na,$1":                     "2 statement_currency",
		"id,cost_usd\na,1":                    "1 statement_currency",
		"id,amount,currency\na,1,SAR\nb,1,KD": "3 statement_currency",
		"id,amount\n1.23E+15,1":               "2 import_scientific",
		"id,amount\n\xe3\xd1,1":               "2 import_code_page",
		"id,amount\n\"a,1\nb,1":               "2 import_quotes",
		"id,amount,date\na,1,01/02/2027":      "2 statement_date_order",
		"id,amount,date\na,1,14:05":           "2 statement_date",
	} {
		if got := reading(text, Options{}); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}
