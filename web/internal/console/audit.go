package console

import (
	"net/http"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
)

func (c *console) auditRoutes() []route {
	return []route{get("/audit", support, c.showAudit)}
}

func actorView(actor records.Actor) page.Actor {
	return page.Actor{KindKey: actor.MessageKey(), Name: actor.Name}
}

func (c *console) showAudit(v *visit) error {
	filter := v.form()
	subject := locales.Typed(filter.Values.Get("subject"))
	log, err := records.AuditLog(v.ctx, c.Records, subject, v.pageRequest())
	if err != nil {
		return err
	}
	data := page.AuditData{Entries: auditEntries(log.Items), Filter: filter, Filtered: subject != "", Pages: v.pages(log.Next)}
	return v.render(http.StatusOK, page.Audit(data))
}

func auditEntries(log []records.Entry) (entries []page.AuditEntry) {
	for _, entry := range log {
		entries = append(entries, page.AuditEntry{
			Time: entry.Time, Actor: actorView(entry.Actor), ActionKey: entry.MessageKey(),
			Subject: entry.Subject, Detail: entry.Detail,
		})
	}
	return entries
}
