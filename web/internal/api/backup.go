package api

import (
	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/falaj-gateway/falaj/web/internal/backup"
)

func (a *api) backupCalls() {
	take := operation("POST /backup", admin, "take-backup", "A backup of everything, for falaj restore")
	take.Responses = map[string]*huma.Response{"200": {
		Description: "The answer begins once the backup is made and verified. It holds the deployment's secrets.",
		Content:     map[string]*huma.MediaType{backup.ContentType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}},
	}}
	register(a, take, a.takeBackup)
}

func (a *api) takeBackup(c *call, _ *struct{}) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		_, w := humago.Unwrap(ctx)
		if err := backup.Send(c, w, a.Stores, c.actor()); err != nil {
			refused := c.problemOf(err)
			writeJSON(w, refused.Status, problemType, refused)
		}
	}}, nil
}
