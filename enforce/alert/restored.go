package alert

func (e *evaluation) judgeRestores() {
	var v verdict
	for _, r := range e.options.Restores.Waiting() {
		v.found = append(v.found, Alert{Subject: r.ID, Facts: Facts{Name: r.File, Paused: r.Pauses(), Since: r.From, Until: r.To}})
	}
	e.verdicts[Restored] = v
}
