package alert

import (
	"context"
	"slices"
	"strconv"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// Setting is what an admin has made of a rule.
type Setting struct {
	Off       bool  `json:"off,omitempty"`
	Threshold int64 `json:"threshold,omitempty"`
}

type settings map[Rule]Setting

const settingsKey = "alert/settings"

func (s settings) of(rule Rule) Setting {
	setting := s[rule]
	if setting.Threshold == 0 {
		setting.Threshold = rule.Terms().Default
	}
	return setting
}

// Setting returns how a rule is set now.
func (w *Watcher) Setting(rule Rule) Setting { return w.settings.Load().of(rule) }

// Set changes whichever of a rule's switch and threshold is not nil. Switching a rule off resolves its alerts.
func (w *Watcher) Set(ctx context.Context, actor records.Actor, rule Rule, off *bool, threshold *int64) error {
	switch terms := rule.Terms(); {
	case terms.Rule == "":
		return errNoRule()
	case threshold != nil && terms.Max == 0:
		return records.Invalid("alert_no_threshold", nil)
	case threshold != nil && (*threshold < terms.Min || *threshold > terms.Max):
		return records.Invalid("alert_threshold", records.Args{"Min": terms.Min, "Max": terms.Max})
	}
	return w.options.Feed.Update(ctx, actor, w.now(), func(c *records.Change) error {
		stored, found, err := records.Get[settings](c, settingsKey)
		if !found {
			stored = settings{}
		}
		next, detail := stored.of(rule), map[string]string{"alert_rule": string(rule), "alert_state": "on"}
		if off != nil {
			next.Off = *off
		}
		if threshold != nil {
			next.Threshold, detail["alert_threshold"] = *threshold, strconv.FormatInt(*threshold, 10)
		}
		if err != nil || next == stored.of(rule) {
			return err
		}
		if stored[rule] = next; next.Off {
			detail["alert_state"] = "off"
		}
		c.Announce(settingsKey)
		if err := records.Put(c, settingsKey, stored); err != nil {
			return err
		}
		return c.Audit("alert_rule_changed", auditSubject, detail)
	})
}

// follow also notes that some record has changed, which may have left a plan notice.
func (w *Watcher) follow(r records.Reader, changed records.Changed) (apply func(), err error) {
	if !changed.All && !slices.Contains(changed.Keys, settingsKey) {
		return func() { w.mayHaveMail.Store(true) }, nil
	}
	stored, _, err := records.Get[settings](r, settingsKey)
	return func() {
		w.settings.Store(&stored)
		w.settingsChanged.Store(true)
	}, err
}
