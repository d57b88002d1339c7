package alert

import (
	"strconv"
	"time"
)

// judgePending alerts of each held draft, and of each emergency raise as its end nears. One that
// was given less time than the threshold alerts at once.
func (e *evaluation) judgePending() {
	pending := e.options.Publisher.Pending()
	var held, expiring verdict
	for _, draft := range pending.Held {
		held.found = append(held.found, Alert{Subject: strconv.FormatUint(draft.ID, 10), Facts: Facts{Name: draft.Author.Name, Since: draft.Held}})
	}
	notice := time.Duration(e.Setting(EmergencyExpiring).Threshold) * time.Minute
	for _, raise := range pending.Emergencies {
		if raise.Expires.Sub(e.now) <= notice {
			facts := Facts{Name: raise.Reason, Since: raise.Declared, Until: raise.Expires}
			expiring.found = append(expiring.found, Alert{Subject: strconv.FormatUint(raise.ID, 10), Facts: facts})
		}
	}
	e.verdicts[DraftHeld], e.verdicts[EmergencyExpiring] = held, expiring
}
