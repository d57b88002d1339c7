package console

import (
	"net/http"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/web/internal/backup"
)

const backupsShown = 10

func (c *console) backupRoutes() []route {
	return []route{get("/backup", admin, c.showBackups), post("/backup", admin, c.takeBackup)}
}

func (c *console) showBackups(v *visit) error {
	log, err := records.AuditLog(v.ctx, c.Records, store.BackupSubject, records.PageRequest{Limit: backupsShown})
	if err != nil {
		return err
	}
	last, _, err := store.LastRestore(v.ctx, c.Records)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.Backup(page.BackupData{
		Entries: auditEntries(log.Items), Restored: last.At, RestoredFrom: last.Backup.Taken, Shared: c.Stores.Shared(),
	}))
}

func (c *console) takeBackup(v *visit) error {
	return backup.Send(v.ctx, v.echo.Response(), c.Stores, v.actor())
}
