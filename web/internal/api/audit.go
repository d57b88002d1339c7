package api

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

func (a *api) auditCalls() {
	answer(a, operation("GET /audit", support, "list-audit", "The audit log, newest first"), a.listAudit)
}

type auditEntryView struct {
	Number  uint64            `json:"number"`
	Time    time.Time         `json:"time"`
	Actor   records.Actor     `json:"actor"`
	Action  string            `json:"action" example:"key_issued"`
	Subject string            `json:"subject"`
	Detail  map[string]string `json:"detail,omitempty"`
}

func (a *api) listAudit(c *call, in *struct {
	Subject string `query:"subject" doc:"policy, tenant/ID, user/NAME or token/ID."`
	Paging
}) (list[auditEntryView], error) {
	page, err := records.AuditLog(c, a.Records, in.Subject, in.request())
	return listOf(page.Items, page.Next, func(entry records.Entry) auditEntryView { return auditEntryView(entry) }), err
}
