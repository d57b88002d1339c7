package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/falaj-gateway/falaj/locales"
)

type reconcileCommand struct {
	File         string   `arg:"" help:"The provider's statement, as CSV."`
	From         string   `placeholder:"DAY" help:"The first day to compare; by default that of the file's first date."`
	To           string   `placeholder:"DAY" help:"The last day to compare; by default that of the file's last date."`
	Class        []string `help:"The classes that the provider bills; by default those that the statement names."`
	IDColumn     string   `name:"id-column" placeholder:"TITLE" help:"The title of the column of our ids or the provider's, if it is not a known one."`
	AmountColumn string   `placeholder:"TITLE" help:"The title of the column of amounts, if it is not a known one."`
	DateOrder    string   `placeholder:"ORDER" help:"dmy or mdy, for dates such as 01/02/2027."`

	Settle        bool   `help:"Settle uncertain and pending operations at the statement's amount."`
	Correct       bool   `help:"Correct costs that differ to the statement's amount."`
	ReleaseAbsent bool   `help:"Release uncertain operations because they are not on the statement."`
	Note          string `placeholder:"TEXT" help:"For the audit log."`
	remote
}

// statementDiffers is the exit status for differences that remain.
const statementDiffers exitStatus = 3

// compared is the server's account of a statement.
type compared struct {
	Number                             uint64
	Currency, From, To, Ours, Theirs   string
	Classes                            []string
	Lines, Outside, Agreed, Unresolved int64
	Gaps                               []struct{ From, To string }
	Differences                        map[string]struct {
		Count, Applied, Skipped int64
		Items                   []struct {
			Row                                 int
			Tenant, ID, Reference, Ours, Theirs string
		}
	}
}

func (c *reconcileCommand) Run(ctx context.Context, printer *locales.Printer) error {
	data, err := readCSV(c.File)
	if err != nil {
		return err
	}
	if len(data) == 0 { // The server would speak of a body, not of the file.
		return errors.New(c.File + ": " + printer.Text("error.import_empty", nil))
	}
	var s compared
	err = c.decode(ctx, &s, remoteCall{method: http.MethodPost, path: "/statements", body: data, file: c.File, query: url.Values{
		"name": {filepath.Base(c.File)}, "from": {c.From}, "to": {c.To}, "class": c.Class,
		"id_column": {c.IDColumn}, "amount_column": {c.AmountColumn}, "date_order": {c.DateOrder},
	}})
	if err != nil {
		return err
	}
	path := "/statements/" + strconv.FormatUint(s.Number, 10)
	if err := c.apply(ctx, path+"/apply"); err != nil {
		return err
	}
	var whole json.RawMessage
	if err := c.decode(ctx, &whole, remoteCall{path: path}); err != nil {
		return err
	}
	if err = json.Unmarshal(whole, &s); err == nil && c.JSON {
		err = printJSON(whole)
	} else if err == nil {
		s.print(printer)
	}
	if err == nil && s.Unresolved > 0 {
		return statementDiffers
	}
	return err
}

func (c *reconcileCommand) apply(ctx context.Context, path string) error {
	var kinds []string
	for kind, chosen := range map[string]bool{"open_charged": c.Settle, "other_amount": c.Correct, "open_absent": c.ReleaseAbsent} {
		if chosen {
			kinds = append(kinds, kind)
		}
	}
	body, err := json.Marshal(map[string]any{"kinds": kinds, "note": c.Note})
	for done := (struct{ Remaining int }{len(kinds)}); err == nil && done.Remaining > 0; {
		err = c.decode(ctx, &done, remoteCall{method: http.MethodPost, path: path, body: body})
	}
	return err
}

func (s compared) print(printer *locales.Printer) {
	var applied int64
	for _, kind := range strings.Fields("unknown not_charged other_amount open_charged open_absent ambiguous untraceable undecided") {
		tally := s.Differences[kind]
		if applied += tally.Applied; tally.Count == 0 {
			continue
		}
		fmt.Printf("%s: %d", printer.Text("spending.kind."+kind, nil), tally.Count)
		if tally.Applied+tally.Skipped > 0 {
			fmt.Printf(" (%d applied, %d skipped)", tally.Applied, tally.Skipped)
		}
		fmt.Println()
		for _, d := range tally.Items {
			name := strconv.Quote(cmp.Or(d.ID, d.Reference))
			if d.Tenant != "" {
				name += " of " + strconv.Quote(d.Tenant)
			}
			if d.Row > 0 {
				name += ", row " + strconv.Itoa(d.Row)
			}
			fmt.Printf("  %s: statement %s, ledger %s\n", name, cmp.Or(d.Theirs, "-"), cmp.Or(d.Ours, "-"))
		}
		if more := tally.Count - int64(len(tally.Items)); more > 0 {
			fmt.Printf("  and %d more, in the console at /spending/statements/%d\n", more, s.Number)
		}
	}
	fmt.Printf("Compared %s from %s to %s. Lines: %d, of which %d outside that range.\n", strings.Join(s.Classes, ", "), s.From, s.To, s.Lines, s.Outside)
	fmt.Printf("Statement: %s. Ledger: %s. Operations that agree: %d. Differences left: %d.\n",
		strings.TrimSpace(s.Theirs+" "+s.Currency), strings.TrimSpace(s.Ours+" "+s.Currency), s.Agreed, s.Unresolved)
	for _, gap := range s.Gaps {
		fmt.Printf("The ledger lacks the operations from %s to %s, which a restore lost.\n", gap.From, gap.To)
	}
	if applied == 0 && s.Unresolved > 0 {
		fmt.Println("No operation was changed. To apply the statement, see --settle, --correct and --release-absent.")
	}
}
