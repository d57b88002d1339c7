package ledger

import (
	"encoding/binary"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/varint"
)

const (
	// DefaultMaxAnswersBytes caps all stored answers together.
	DefaultMaxAnswersBytes = 1 << 30
	// AnswerLife is how long an answer is kept.
	AnswerLife = 24 * time.Hour
	// maxAnswerSlack is how far below the cap a trim goes, so that not every commit needs one.
	maxAnswerSlack = 4 << 20
)

// encodeAnswer returns nil for an answer that is not kept.
func encodeAnswer(now time.Time, answer *Answer) []byte {
	if answer == nil || len(answer.Body) > MaxAnswerBytes {
		return nil
	}
	b := binary.AppendVarint(appendTime(newRecord(128+len(answer.Body)), now), int64(answer.Status))
	b = binary.AppendUvarint(b, uint64(len(answer.Header)))
	for name, values := range answer.Header {
		b = binary.AppendUvarint(varint.AppendText(b, name), uint64(len(values)))
		for _, value := range values {
			b = varint.AppendText(b, value)
		}
	}
	return append(binary.AppendUvarint(b, uint64(len(answer.Body))), answer.Body...)
}

func decodeAnswer(key string, value []byte) (*Answer, error) {
	d := decode(key, value)
	d.time()
	answer := &Answer{Status: int(d.Signed()), Header: map[string][]string{}}
	for range d.count() {
		name, values := d.text(), make([]string, d.count())
		for i := range values {
			values[i] = d.text()
		}
		answer.Header[name] = values
	}
	answer.Body = make([]byte, d.count())
	d.fill(answer.Body)
	return answer, d.err()
}

// keepAnswer stores an encoded answer and returns its number, or zero if it is not kept.
func (d *draft) keepAnswer(answer []byte) (uint64, error) {
	if answer == nil || int64(len(answer)) > d.maxAnswersBytes {
		return 0, nil
	}
	d.head.answers++
	d.head.answerBytes += int64(len(answer))
	return d.head.answers, d.tx.Put(answerKey(d.head.answers), answer)
}

func (d *draft) capAnswers() error {
	if d.head.answerBytes <= d.maxAnswersBytes {
		return nil
	}
	// A cap that was lowered is reached over several commits.
	target := d.maxAnswersBytes - min(d.maxAnswersBytes/64, maxAnswerSlack)
	_, err := d.dropAnswers(func(time.Time) bool { return d.head.answerBytes > target })
	return err
}

// maxAnswersDropped bounds one commit's deletions. It is more than a group can add.
const maxAnswersDropped = 2048

// dropAnswers deletes the oldest answers for as long as drop says so, and reports whether it
// stopped short of that.
func (d *draft) dropAnswers(drop func(storedAt time.Time) bool) (more bool, err error) {
	first := d.head.droppedAnswers + 1
	err = d.Scan(records.Span{Prefix: answerPrefix, After: answerKey(first - 1)}, func(key string, value []byte) (bool, error) {
		stored := decode(key, value)
		if !drop(stored.time()) {
			return false, nil
		}
		d.head.droppedAnswers, d.wrote = numberOf(key), true
		d.head.answerBytes -= int64(len(value))
		more = d.head.droppedAnswers-first+1 >= maxAnswersDropped
		return !more, nil
	})
	for number := first; number <= d.head.droppedAnswers && err == nil; number++ {
		err = d.tx.Delete(answerKey(number))
	}
	return more, err
}
