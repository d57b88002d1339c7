package tenant

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// maxImportProblems is how many problems of a file are listed; the rest are only counted.
const maxImportProblems = 100

// ImportProblem is one thing that is wrong with a file. It never quotes a cell, since any cell of
// a row that has slipped may hold a key.
type ImportProblem struct {
	// Row is the number that a spreadsheet shows, or zero for the file as a whole.
	Row int
	// Column is the usual name of the column, or empty for the row as a whole.
	Column string
	// Code is stable, and names the message "error.<code>".
	Code string
	Args records.Args
}

// MessageKey is the key under which the catalogue words the problem.
func (p ImportProblem) MessageKey() string { return "error." + p.Code }

// ImportError refuses a file. Nothing of it was stored.
type ImportError struct {
	// Problems has the first problems, in the order of their rows.
	Problems []ImportProblem
	// Total also counts those that are not listed.
	Total int
}

func (e *ImportError) Error() string {
	return fmt.Sprintf("%d problems in the file, the first %s in row %d", e.Total, e.Problems[0].Code, e.Problems[0].Row)
}

// Unwrap gives the refusal its code.
func (e *ImportError) Unwrap() error { return records.Invalid("import_invalid", nil) }

func refuseFile(row int, code string, args records.Args) error {
	return &ImportError{Problems: []ImportProblem{{Row: row, Code: code, Args: args}}, Total: 1}
}

func (e *ImportError) add(p ImportProblem) {
	e.Total++
	at, _ := slices.BinarySearchFunc(e.Problems, p.Row+1, func(listed ImportProblem, row int) int { return cmp.Compare(listed.Row, row) })
	if at < maxImportProblems {
		e.Problems = slices.Insert(e.Problems[:min(len(e.Problems), maxImportProblems-1)], at, p)
	}
}

// note lists err if it is one that a person can act on, and returns any other.
func (e *ImportError) note(row int, column importColumn, err error) error {
	coded, ok := errors.AsType[*records.Error](err)
	if !ok {
		return err
	}
	p := ImportProblem{Row: row, Column: string(column), Code: coded.Code, Args: coded.Args}
	switch p.Code { // The usual messages for these quote the tenant's id.
	case "unknown_plan", "no_plans", "key_taken", "key_revoked", "too_many_keys", "service_billing_day", "service_raise":
		p.Code = "import_" + p.Code
		delete(p.Args, "Tenant")
		delete(p.Args, "Name")
	}
	e.add(p)
	return nil
}
