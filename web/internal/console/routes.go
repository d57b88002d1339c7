package console

import (
	"net/http"
	"slices"

	"github.com/falaj-gateway/falaj/web/internal/access"
)

// routes lists every screen.
func (c *console) routes() []route {
	return slices.Concat(
		c.signInRoutes(),
		c.linkRoutes(),
		c.accountRoutes(),
		c.accessRoutes(),
		c.auditRoutes(),
		c.backupRoutes(),
		c.replicaRoutes(),
		c.overviewRoutes(),
		c.rejectionsRoutes(),
		c.tenantRoutes(),
		c.workerRoutes(),
		c.usageRoutes(),
		c.adviceRoutes(),
		c.importRoutes(),
		c.explainRoutes(),
		c.policyRoutes(),
		c.approvalRoutes(),
		c.releaseRoutes(),
		c.healthRoutes(),
		c.capacityRoutes(),
		c.inventoryRoutes(),
		c.limitsPageRoutes(),
		c.startRoutes(),
		c.spendingRoutes(),
		c.webhookRoutes(),
		c.alertRoutes(),
	)
}

// Who may call a route. An admin may call whatever support may.
const (
	anonymous access.Role = "anonymous"
	support               = access.Support
	admin                 = access.Admin
)

// maxFormBytes is far above any typed form. A larger body gets 413.
const maxFormBytes = 1 << 20

// maxAnonymousFormBytes is for the forms that anyone may send, on any number of connections.
const maxAnonymousFormBytes = 16 << 10

type route struct {
	method, path string
	who          access.Role
	handle       func(*visit) error
	maxBodyBytes int64
}

func get(path string, who access.Role, handle func(*visit) error) route {
	return route{http.MethodGet, path, who, handle, 0}
}

func post(path string, who access.Role, handle func(*visit) error) route {
	if who == anonymous {
		return route{http.MethodPost, path, who, handle, maxAnonymousFormBytes}
	}
	return route{http.MethodPost, path, who, handle, maxFormBytes}
}
