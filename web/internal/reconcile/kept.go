package reconcile

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/spreadsheet"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// MaxStatements is how many summaries are kept, and MaxDetailed how many of the latest also keep
	// their lists of differences.
	MaxStatements = 100
	MaxDetailed   = 10

	statementLock     = "statement"
	statementCountKey = "count/statement"
	statementPrefix   = "statement/"
	// partPrefix begins the differences, by statement and kind, in numbered parts of partSize.
	partPrefix = "statement-part/"
	partSize   = 250
)

func statementKey(number uint64) string { return records.Numbered(statementPrefix, number) }

func partKey(number uint64, kind Kind, part int64) string {
	return records.Numbered(records.Numbered(partPrefix, number)+"/"+string(kind)+"/", uint64(part))
}

func keep(ctx context.Context, store records.Store, s Statement, lists map[Kind][]Difference) (Statement, error) {
	err := store.Update(ctx, []string{statementLock}, func(tx records.Tx) (err error) {
		if s.Number, err = records.Next(tx, statementCountKey); err != nil {
			return err
		}
		s.Detailed = true
		for kind, list := range lists {
			for part, differences := range slices.Collect(slices.Chunk(list, partSize)) {
				if err := records.Put(tx, partKey(s.Number, kind, int64(part)), differences); err != nil {
					return err
				}
			}
		}
		if s.Number > MaxDetailed {
			err = dropDetail(tx, s.Number-MaxDetailed)
		}
		if s.Number > MaxStatements {
			err = errors.Join(err, tx.Delete(statementKey(s.Number-MaxStatements)))
		}
		return errors.Join(err, records.Put(tx, statementKey(s.Number), s))
	})
	return s, err
}

func dropDetail(tx records.Tx, number uint64) error {
	s, err := statementIn(tx, number)
	if err != nil {
		return err
	}
	for kind, tally := range s.Differences {
		for part := int64(0); part*partSize < tally.Listed; part++ {
			if err := tx.Delete(partKey(number, kind, part)); err != nil {
				return err
			}
		}
	}
	s.Detailed = false
	return records.Put(tx, statementKey(number), s)
}

func statementIn(r records.Reader, number uint64) (Statement, error) {
	s, found, err := records.Get[Statement](r, statementKey(number))
	if err == nil && !found {
		err = records.NotFound("statement_not_found", records.Args{"Max": MaxStatements})
	}
	return s, err
}

// Find returns a statement's summary.
func Find(ctx context.Context, store records.Store, number uint64) (Statement, error) {
	return records.Read(ctx, store, func(r records.Reader) (Statement, error) { return statementIn(r, number) })
}

// Statements lists the summaries, newest first.
func Statements(ctx context.Context, store records.Store, request records.PageRequest) (records.Page[Statement], error) {
	return records.Read(ctx, store, func(r records.Reader) (records.Page[Statement], error) {
		return records.List(r, records.Span{Prefix: statementPrefix, Reverse: true}, request, records.Decode[Statement])
	})
}

func errNoDetail() error {
	return records.Conflict("statement_no_detail", records.Args{"Max": MaxDetailed})
}

// Differences lists a page of a statement's differences of one kind.
func Differences(ctx context.Context, store records.Store, s Statement, kind Kind, request records.PageRequest) (page records.Page[Difference], err error) {
	var from uint64
	if request.Cursor != "" {
		if from, err = strconv.ParseUint(request.Cursor, 10, 31); err != nil {
			return page, records.Invalid("operation_cursor", nil)
		}
	}
	page.Items, err = differences(ctx, store, s, kind, int64(from), int64(request.Size()))
	if next := int64(from) + int64(len(page.Items)); next < s.Differences[kind].Listed {
		page.Next = strconv.FormatInt(next, 10)
	}
	return page, err
}

func differences(ctx context.Context, store records.Store, s Statement, kind Kind, from, count int64) ([]Difference, error) {
	return records.Read(ctx, store, func(r records.Reader) (list []Difference, err error) {
		for end := min(from+count, s.Differences[kind].Listed); from+int64(len(list)) < end; {
			at := from + int64(len(list))
			part, found, err := records.Get[[]Difference](r, partKey(s.Number, kind, at/partSize))
			if err != nil {
				return nil, err
			}
			if !found {
				return nil, errNoDetail()
			}
			list = append(list, part[at%partSize:min(partSize, at%partSize+end-at)]...)
		}
		return list, nil
	})
}

// ExportDifferences returns the function that writes all of a statement's differences as CSV. Its
// error is as Export's.
func ExportDifferences(ctx context.Context, store records.Store, s Statement, zone *time.Location) (func(io.Writer) error, error) {
	if !s.Detailed {
		return nil, errNoDetail()
	}
	return func(to io.Writer) error {
		w, decimals := bufio.NewWriter(to), policyrecord.Decimals(s.Currency)
		spreadsheet.WriteHeader(w, "kind,row,lines,tenant,operation_id,reference,class,state,reserved_at,ours,theirs,currency")
		for _, gap := range s.Gaps {
			spreadsheet.WriteRow(w, "gap", "", "", "", "", "", "", "", timeCell(gap.From, zone)+"/"+timeCell(gap.To, zone), "", "", "")
		}
		for _, kind := range Kinds() {
			for from := int64(0); from < s.Differences[kind].Listed; from += partSize {
				list, err := differences(ctx, store, s, kind, from, partSize)
				if err != nil {
					return err
				}
				for _, d := range list {
					var row, ours, theirs string
					if d.Lines > 0 {
						row, theirs = strconv.Itoa(d.Row), d.Theirs.Text(decimals)
					}
					if d.State != "" {
						ours = d.Ours.Text(decimals)
					}
					spreadsheet.WriteRow(w, string(kind), row, strconv.Itoa(d.Lines), spreadsheet.Cell(d.Tenant), spreadsheet.Cell(d.ID),
						spreadsheet.Cell(d.Reference), spreadsheet.Cell(d.Class), string(d.State), timeCell(d.ReservedAt, zone), ours, theirs, s.Currency)
				}
			}
		}
		return w.Flush()
	}, nil
}
