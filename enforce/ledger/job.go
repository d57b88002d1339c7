package ledger

import (
	"context"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// job is one change to the ledger.
type job struct {
	// keys are those that apply is known to read.
	keys []string
	// about is the operation that apply may find, and numbers those that it knows; if any.
	about   *name
	numbers []uint64
	// apply may run more than once, and sets its whole result each time.
	apply func(*draft) error
	// done is as in records.Submission.
	done func(error)
	// wrote says that the job's update had something to commit.
	wrote bool
}

// jobError comes from a job rather than from a commit. It may be one damaged record, so it does
// not show that the store is down.
type jobError struct{ error }

func (e jobError) Unwrap() error { return e.error }

func (l *Ledger) submission(j *job) records.Submission[*job] {
	return records.Submission[*job]{Locks: []string{lock}, Keys: j.keys, Item: j, Done: func(err error) {
		l.observe(j, err)
		if j.done != nil {
			j.done(err)
		}
	}}
}

func (l *Ledger) submit(j *job) error { return l.group.Submit(l.submission(j)) }

// do waits for the job's commit, whose result may be read only if there is no error.
func (l *Ledger) do(ctx context.Context, j *job) error { return l.group.Do(ctx, l.submission(j)) }

func (l *Ledger) apply(tx records.Tx, jobs []*job) error {
	s, err := l.openSheet(tx)
	if err != nil {
		return err
	}
	if err := s.readAhead(jobs); err != nil {
		return jobError{err}
	}
	d := &draft{sheet: s, tx: tx, maxAnswersBytes: l.options.MaxAnswersBytes}
	for _, j := range jobs {
		if err := j.apply(d); err != nil {
			return jobError{err}
		}
	}
	for _, j := range jobs {
		j.wrote = d.wrote
	}
	if !d.wrote {
		return nil
	}
	return d.finish(l.options.Usage)
}

// readAhead fetches in two trips what the jobs will read but could not name: the operations and
// their blocks, and then those operations' accounts and answers.
func (s *sheet) readAhead(jobs []*job) error {
	if _, remote := s.Reader.(records.Prefetcher); !remote {
		return nil
	}
	var numbers []uint64
	for _, j := range jobs {
		numbers = append(numbers, j.numbers...)
		if j.about != nil {
			if number, err := s.numberOf(*j.about); err != nil {
				return err
			} else if number != 0 {
				numbers = append(numbers, number)
			}
		}
	}
	var keys []string
	for next := s.head.operations + 1; next <= s.head.operations+uint64(len(jobs))+blockRows; next += blockRows {
		keys = append(keys, blockKey(next/blockRows))
	}
	for _, number := range numbers {
		keys = append(keys, entryKey(number), blockKey(number/blockRows))
	}
	if err := s.prefetch(keys); err != nil {
		return err
	}
	keys = nil
	for _, number := range numbers {
		if e, err := s.entry(number); err != nil {
			return err
		} else if e != nil {
			accounts := accountKeys(e.Tenant, e.Class)
			keys = append(keys, accounts[:]...)
			if e.answer > s.head.droppedAnswers {
				keys = append(keys, answerKey(e.answer))
			}
		}
	}
	return s.prefetch(keys)
}
