package console

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/views/ui"
)

const (
	// oncePrefix, with a ui.Once value, is the key of a form that has been sent.
	oncePrefix = "console-sent/"
	// keepSent is how long that is remembered. An older form is refused, since it may have been sent.
	keepSent     = 30 * 24 * time.Hour
	maxOnceBytes = 64
)

// onlyOnce guards a handler that makes a secret from a form that was sent before, as by a reload.
func onlyOnce(handle func(*visit) error) func(*visit) error {
	return func(v *visit) error {
		if err := v.markSent(); err != nil {
			return err
		}
		return handle(v)
	}
}

// markSent remembers across restarts. A post with no ui.Once came from no page, and is let through.
func (v *visit) markSent() error {
	mark := v.form().Values.Get(ui.OnceField)
	if mark == "" {
		return nil
	}
	key, oldest := oncePrefix+mark, oncePrefix+ui.OnceStamp(v.now.Add(-keepSent))
	return v.console.Records.Update(v.ctx, []string{oncePrefix}, func(tx records.Tx) error {
		if key < oldest || len(mark) > maxOnceBytes {
			return records.Conflict("form_too_old", nil)
		}
		sent, err := tx.Get(key)
		if err != nil {
			return err
		}
		if sent != nil {
			return records.Conflict("form_repeated", nil)
		}
		if err := forgetSent(tx, oldest); err != nil {
			return err
		}
		return tx.Put(key, []byte{1})
	})
}

func forgetSent(tx records.Tx, before string) error {
	var old []string
	err := tx.Scan(records.Span{Prefix: oncePrefix}, func(key string, _ []byte) (bool, error) {
		if key < before {
			old = append(old, key)
		}
		return key < before, nil
	})
	if err != nil {
		return err
	}
	return records.DeleteAll(tx, old)
}
