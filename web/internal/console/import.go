package console

import (
	"errors"
	"net/http"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
)

// importScreen is the console with the files that wait to be confirmed.
type importScreen struct {
	*console
	waiting waitingImports
}

func (c *console) importRoutes() []route {
	s := &importScreen{console: c, waiting: waitingImports{c.Records, c.Clock}}
	upload := post(page.ImportURL, admin, s.upload)
	upload.maxBodyBytes += tenant.MaxImportBytes
	return []route{
		get(page.ImportURL, admin, func(v *visit) error { return showImportForm(v, http.StatusOK, page.ImportData{}) }),
		upload,
		get(page.ImportURL+"/:file", admin, s.showPreview),
		post(page.ImportURL+"/:file", admin, s.confirm),
	}
}

func showImportForm(v *visit, status int, data page.ImportData) error {
	data.MaxRows, data.MaxMiB = tenant.MaxImportRows, tenant.MaxImportBytes>>20
	return v.render(status, page.Import(data))
}

// refuseImport lists a file's problems below the form that takes the corrected one.
func refuseImport(v *visit, err error) error {
	refused, ok := errors.AsType[*tenant.ImportError](err)
	if !ok {
		return err
	}
	data := page.ImportData{Total: int64(refused.Total)}
	for _, p := range refused.Problems {
		data.Problems = append(data.Problems, page.ImportProblem{Row: p.Row, Column: p.Column, Message: v.text(p.MessageKey(), p.Args)})
	}
	return showImportForm(v, http.StatusUnprocessableEntity, data)
}

func (s *importScreen) upload(v *visit) error {
	name, data, sent := v.upload("file")
	if !sent {
		var form ui.Form
		form.Fail("file", v.text("import.file_missing", nil))
		return showImportForm(v, http.StatusUnprocessableEntity, page.ImportData{Form: form})
	}
	file, err := tenant.ReadImport(data)
	if err != nil {
		return refuseImport(v, err)
	}
	preview, err := s.Tenants.PreviewImport(v.ctx, file)
	if err != nil {
		return refuseImport(v, err)
	}
	id, err := s.waiting.add(v.ctx, waitingImport{User: v.user.Name, Name: name, Preview: preview}, file)
	if err != nil {
		return err
	}
	return v.redirect(page.ImportURL+"/"+id, "")
}

// showImportGone answers for a file that was not found, unless an error is the cause.
func showImportGone(v *visit, err error) error {
	if err != nil {
		return err
	}
	return showImportForm(v, http.StatusGone, page.ImportData{Form: ui.Form{Problem: v.text("import.expired", nil)}})
}

func (s *importScreen) showPreview(v *visit) error {
	waiting, err := s.waiting.find(v.ctx, v.param("file"), v.user.Name, nil)
	if err != nil || waiting == nil {
		return showImportGone(v, err)
	}
	r := waiting.Preview
	data := page.ImportPreviewData{
		URL: page.ImportURL + "/" + waiting.ID, File: waiting.Name, IgnoredColumns: r.IgnoredColumns,
		Rows: int64(r.Rows), Created: int64(r.Created), Changed: int64(r.Changed), Unchanged: int64(r.Unchanged),
		KeysAdded: int64(r.KeysAdded), Downgrades: int64(r.Downgrades), Cancelled: int64(r.Cancelled),
	}
	for _, change := range r.Sample {
		shown := page.ImportChange{
			Row: change.Row, Tenant: page.TenantRef{ID: change.ID, Name: change.Name}, Created: change.Created,
			Plan: change.Plan, OldPlan: change.OldPlan, KeysAdded: int64(change.KeysAdded),
		}
		if change.Pending != nil {
			shown.PendingPlan, shown.PendingAt = change.Pending.Plan, change.Pending.At
		}
		for _, step := range change.Steps {
			shown.Steps = append(shown.Steps, page.AuditEntry{ActionKey: records.Entry{Action: step.Action}.MessageKey(), Detail: step.Detail})
		}
		data.Sample = append(data.Sample, shown)
	}
	return v.render(http.StatusOK, page.ImportPreview(data))
}

// confirm checks the file again, since the tenants and the policy may have changed after its preview.
func (s *importScreen) confirm(v *visit) error {
	var file tenant.ImportFile
	waiting, err := s.waiting.find(v.ctx, v.param("file"), v.user.Name, &file)
	if err != nil || waiting == nil {
		return showImportGone(v, err)
	}
	r, err := s.Tenants.Import(v.ctx, v.actor(), &file)
	if err != nil {
		return refuseImport(v, err)
	}
	_ = s.waiting.remove(v.ctx, waiting.ID) // The import is done; a file that stays expires, and does no harm twice.
	return v.redirect("/tenants", v.text("import.done", locales.Args{
		"Created": int64(r.Created), "Changed": int64(r.Changed), "Keys": int64(r.KeysAdded), "Downgrades": int64(r.Downgrades),
	}))
}
