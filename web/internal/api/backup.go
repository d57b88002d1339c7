package api

import (
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/web/internal/backup"
)

func (a *api) backupCalls() {
	take := operation("POST /backup", admin, "take-backup", "A backup of everything, for falaj restore")
	take.Responses = map[string]*huma.Response{"200": {
		Description: "The answer begins once the backup is made and verified. It holds the deployment's secrets.",
		Content:     map[string]*huma.MediaType{backup.ContentType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}},
	}}
	register(a, take, a.takeBackup)
	answer(a, operation("GET /restores", support, "list-restores", "The restores, the latest first, and what each lacks"), a.listRestores)
	perform(a, operation("POST /restores/{restore}/acknowledge", admin, "acknowledge-restore", "Accept what a restore lacks, and resume paid operations"), a.acknowledgeRestore)
}

func (a *api) takeBackup(c *call, _ *struct{}) (*huma.StreamResponse, error) {
	return streamed(func(w http.ResponseWriter) {
		if err := backup.Send(c, w, a.Stores, c.actor()); err != nil {
			refused := c.problemOf(err)
			writeJSON(w, refused.Status, problemType, refused)
		}
	}), nil
}

type restoreView struct {
	ID string `json:"id"`
	restore.Gap
	File           string        `json:"file"`
	Moved          bool          `json:"moved" doc:"The operator said that nothing was served after the backup, so nothing is missing."`
	Kept           []string      `json:"kept" nullable:"false" doc:"What the replaced data still knew: ledger, deliveries, revocations. All else of that time is missing."`
	Paused         bool          `json:"paused" doc:"New paid operations get 503 until it is acknowledged."`
	Acknowledged   time.Time     `json:"acknowledged,omitzero"`
	AcknowledgedBy records.Actor `json:"acknowledged_by,omitzero"`
}

func viewRestore(r restore.Record) restoreView {
	kept := each(r.Kept, func(part restore.Part) string { return string(part) })
	return restoreView{r.ID, r.Gap, r.File, r.Moved, kept, r.Pauses(), r.Acknowledged, r.AcknowledgedBy}
}

func (a *api) listRestores(*call, *struct{}) (list[restoreView], error) {
	return listOf(a.Restores.All(), "", viewRestore), nil
}

func (a *api) acknowledgeRestore(c *call, in *struct {
	Restore string `path:"restore" doc:"The restore's id, which begins with rst_."`
}) error {
	return a.Restores.Acknowledge(c, c.actor(), c.now, in.Restore)
}
