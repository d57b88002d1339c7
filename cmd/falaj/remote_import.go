package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
)

type tenantsCommand struct {
	Import importCommand `cmd:"" help:"Create and change tenants, and add their existing keys, from a CSV file."`
}

type importCommand struct {
	File   string `arg:"" help:"The CSV file, with a header such as id,name,plan,key."`
	DryRun bool   `help:"Say what would change, and change nothing."`
	remote
}

func (c *importCommand) Run(ctx context.Context, printer *locales.Printer) error {
	data, err := readCSV(c.File)
	if err != nil {
		return err
	}
	if len(data) == 0 || len(data) > tenant.MaxImportBytes { // The server would speak of a body, not of the file.
		_, err := tenant.ReadImport(data)
		if refused, ok := errors.AsType[*tenant.ImportError](err); ok {
			return c.printFileProblem(printer, refused.Problems[0])
		}
	}
	query := url.Values{"dry_run": {strconv.FormatBool(c.DryRun)}}
	return report(ctx, &c.remote, remoteCall{method: http.MethodPost, path: "/tenants/import", query: query, body: data, file: c.File}, imported.print)
}

// readCSV reads an import or a statement, which a server holds to the same size.
func readCSV(path string) ([]byte, error) {
	return readFile(path, tenant.MaxImportBytes, "give the path of a CSV file")
}

// printFileProblem prints a problem as the server's own are printed.
func (c *importCommand) printFileProblem(printer *locales.Printer, p tenant.ImportProblem) error {
	message := printer.Text(p.MessageKey(), p.Args)
	if c.JSON {
		problems := []map[string]string{{"code": p.Code, "message": message}}
		return errors.Join(printJSON(map[string]any{"code": "import_invalid", "problems": problems}), exitStatus(1))
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", c.File, message)
	return exitStatus(1)
}

// imported is the server's account of an import.
type imported struct {
	DryRun                            bool `json:"dry_run"`
	Rows, Created, Changed, Unchanged int
	KeysAdded                         int      `json:"keys_added"`
	Downgrades                        int      `json:"downgrades_scheduled"`
	Cancelled                         int      `json:"downgrades_cancelled"`
	IgnoredColumns                    []string `json:"ignored_columns"`
	Sample                            []importedTenant
}

type importedTenant struct {
	ID, Name, Plan string
	Created        bool
	KeysAdded      int `json:"keys_added"`
	Changes        []tenant.Step
}

func (i imported) print() {
	for _, t := range i.Sample {
		fmt.Println(t)
	}
	if more := i.Created + i.Changed - len(i.Sample); more > 0 {
		fmt.Printf("  and %d more\n", more)
	}
	if len(i.IgnoredColumns) > 0 {
		fmt.Fprintln(os.Stderr, "These columns are not read:", strings.Join(i.IgnoredColumns, ", "))
	}
	fmt.Printf("Rows: %d. Tenants: %d new, %d changed, %d unchanged. Keys: %d added. Downgrades: %d scheduled, %d cancelled.\n",
		i.Rows, i.Created, i.Changed, i.Unchanged, i.KeysAdded, i.Downgrades, i.Cancelled)
	switch {
	case i.Created+i.Changed == 0:
		fmt.Println("Nothing to change.")
	case i.DryRun:
		fmt.Println("Nothing was changed. Run it without --dry-run to import.")
	default:
		fmt.Println("The file was imported.")
	}
}

func (t importedTenant) String() string {
	sign, facts := "~ ", []string{}
	if t.Created {
		if sign = "+ "; t.Name != "" {
			facts = append(facts, t.Name)
		}
		if t.Plan != "" {
			facts = append(facts, "plan "+t.Plan)
		}
	}
	for _, step := range t.Changes {
		facts = append(facts, stepLine(step))
	}
	if t.KeysAdded > 0 {
		facts = append(facts, fmt.Sprint("keys +", t.KeysAdded))
	}
	return strings.TrimSuffix(sign+t.ID+": "+strings.Join(facts, "; "), ": ")
}

// stepLine writes a change as "plan change scheduled, effective 2027-02-01T00:00:00Z, plan pro -> free".
func stepLine(step tenant.Step) string {
	var parts []string
	if step.Action != "tenant_changed" {
		parts = append(parts, strings.ReplaceAll(step.Action, "_", " "))
	}
	for _, name := range slices.Sorted(maps.Keys(step.Detail)) {
		value := step.Detail[name]
		if old, had := step.Detail["old_"+name]; had {
			value = old + " -> " + value
		}
		if _, paired := step.Detail[strings.TrimPrefix(name, "old_")]; !paired || !strings.HasPrefix(name, "old_") {
			parts = append(parts, strings.ReplaceAll(name, "_", " ")+" "+value)
		}
	}
	return strings.Join(parts, ", ")
}
