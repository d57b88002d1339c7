package console

import (
	"net/http"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/backup"
)

const backupsShown = 10

func (c *console) backupRoutes() []route {
	return []route{
		get("/backup", admin, c.showBackups),
		post("/backup", admin, c.takeBackup),
		post("/backup/restores/:id", admin, c.acknowledgeRestore),
	}
}

func (c *console) showBackups(v *visit) error {
	log, err := records.AuditLog(v.ctx, c.Records, restore.Subject, records.PageRequest{Limit: backupsShown})
	if err != nil {
		return err
	}
	data := page.BackupData{Entries: auditEntries(log.Items), Shared: c.Stores.Shared(), Gaps: gapViews(c.Restores.Gaps(time.Time{}, time.Time{}))}
	for _, r := range c.Restores.Waiting() {
		shown := page.Restore{ID: r.ID, RestoreGap: page.RestoreGap(r.Gap), Pauses: r.Pauses()}
		for _, part := range restore.Parts() {
			shown.Effects = append(shown.Effects, r.MessageKey(part))
		}
		data.Waiting = append(data.Waiting, shown)
	}
	return v.render(http.StatusOK, page.Backup(data))
}

func (c *console) acknowledgeRestore(v *visit) error {
	if err := c.Restores.Acknowledge(v.ctx, v.actor(), v.now, v.param("id")); err != nil {
		return err
	}
	return v.redirect("/backup", v.text("restore.acknowledged", nil))
}

func (v *visit) restoreBanners() (banners []ui.Banner) {
	for _, r := range v.console.Restores.Waiting() {
		banner, key := ui.Banner{Tone: ui.Warning}, "restore.banner"
		if r.Pauses() {
			banner.Tone, key = ui.Danger, "restore.banner_paused"
		}
		banner.Text = v.text(key, locales.Args{"From": r.From, "To": r.To})
		if v.user.Role == admin && v.request.URL.Path != "/backup" {
			banner.Link = ui.Link{Label: v.text("restore.review", nil), URL: "/backup"}
		}
		banners = append(banners, banner)
	}
	return banners
}

func gapViews(gaps []restore.Gap) (shown []page.RestoreGap) {
	for _, gap := range gaps {
		shown = append(shown, page.RestoreGap(gap))
	}
	return shown
}

func (c *console) takeBackup(v *visit) error {
	return backup.Send(v.ctx, v.echo.Response(), c.Stores, v.actor())
}
