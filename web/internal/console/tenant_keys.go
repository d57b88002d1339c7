package console

import (
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
)

func (v *visit) tenantKey(key tenant.Key) page.TenantKey {
	return page.TenantKey{
		ID: key.ID, Name: key.Name, User: key.User, Source: string(key.Source), Works: key.Works(v.now), Test: key.Test,
		Created: key.Created, Expires: key.Expires, Revoked: key.Revoked, LastUsed: key.LastUsed,
	}
}

// tenantKeysData lists the keys that work before those that have stopped.
func (c *console) tenantKeysData(v *visit, of tenantVisit) (page.TenantKeysData, error) {
	data := page.TenantKeysData{Tenant: of.heading, Import: ui.Form{ID: "import"}, TestRate: c.Gate.Live().Policy.Identity.TestRate}
	keys, err := c.Tenants.Keys(v.ctx, of.ID)
	var working, ended []page.TenantKey
	for _, key := range keys {
		if shown := v.tenantKey(key); shown.Works {
			working = append(working, shown)
		} else {
			ended = append(ended, shown)
		}
	}
	request, all := v.pageRequest(), slices.Concat(working, ended)
	if passed := slices.IndexFunc(all, func(k page.TenantKey) bool { return k.ID == request.Cursor }); passed >= 0 {
		all, data.Pages.First = all[passed+1:], of.url("/keys")
	}
	if data.Keys = all[:min(len(all), request.Size())]; len(data.Keys) < len(all) {
		data.Pages.Next = of.url("/keys?cursor=" + url.QueryEscape(data.Keys[len(data.Keys)-1].ID))
	}
	return data, err
}

func (c *console) showTenantKeys(v *visit, of tenantVisit) error {
	data, err := c.tenantKeysData(v, of)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.TenantKeys(data))
}

// refuseTenantKey shows the keys again, with the refused form where place puts it.
func (c *console) refuseTenantKey(v *visit, of tenantVisit, refused error, place func(*page.TenantKeysData, ui.Form)) error {
	data, err := c.tenantKeysData(v, of)
	if err != nil {
		return err
	}
	fields := fieldsByCode{
		"name_invalid": "name", "user_id": "user", "key_length": "secret", "key_characters": "secret",
		"key_digest": "sha256", "key_digest_empty": "sha256",
	}
	return v.refuse(refused, fields, func(form ui.Form) templ.Component {
		place(&data, form)
		return page.TenantKeys(data)
	})
}

func typedKeySpec(typed url.Values) tenant.KeySpec {
	return tenant.KeySpec{Name: typed.Get("name"), User: locales.Typed(typed.Get("user")), Test: typed.Get("test") == "true"}
}

// issueTenantKey shows the secret in the answer to the post, so that it is stored nowhere on its way.
func (c *console) issueTenantKey(v *visit, of tenantVisit) error {
	key, secret, err := c.Tenants.IssueKey(v.ctx, v.actor(), of.ID, typedKeySpec(v.form().Values))
	if err != nil {
		return c.refuseTenantKey(v, of, err, func(data *page.TenantKeysData, form ui.Form) { data.Issue = form })
	}
	return v.render(http.StatusOK, page.TenantNewKey(of.heading, v.tenantKey(key), secret, ""))
}

func typedKeyDigest(typed url.Values) (tenant.Digest, error) {
	secret, digest := typed.Get("secret"), locales.Typed(typed.Get("sha256"))
	switch {
	case (locales.Typed(secret) == "") == (digest == ""):
		return tenant.Digest{}, records.Invalid("tenant_key_or_digest", nil)
	case digest != "":
		return tenant.ParseDigest(digest)
	}
	return tenant.DigestOf(secret)
}

func (c *console) importTenantKey(v *visit, of tenantVisit) error {
	typed := v.form().Values
	digest, err := typedKeyDigest(typed)
	if err == nil {
		_, err = c.Tenants.ImportKey(v.ctx, v.actor(), of.ID, typedKeySpec(typed), digest)
	}
	if err == nil {
		return v.redirect(of.url("/keys"), v.text("tenants.keys.imported", nil))
	}
	if _, err := tenant.ParseDigest(typed.Get("sha256")); err != nil { // It may be a key in the wrong field.
		typed.Del("sha256")
	}
	return c.refuseTenantKey(v, of, err, func(data *page.TenantKeysData, form ui.Form) {
		form.ID = data.Import.ID
		data.Import = form
	})
}

func (c *console) rotateTenantKey(v *visit, of tenantVisit) error {
	var overlap time.Duration
	note := v.text("tenants.keys.old_stopped", nil)
	if typed := v.form().Values.Get("overlap"); typed != "none" {
		var problems policyrecord.Problems
		if overlap, problems = policyrecord.ParseDuration(typed); problems != nil {
			return records.Invalid("key_overlap", records.Args{"MaxDays": int64(tenant.MaxOverlap / (24 * time.Hour))})
		}
		note = v.text("tenants.keys.old_works", locales.Args{"Until": v.now.Add(overlap)})
	}
	key, secret, err := c.Tenants.RotateKey(v.ctx, v.actor(), of.ID, v.param("key"), overlap)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.TenantNewKey(of.heading, v.tenantKey(key), secret, note))
}

func (c *console) revokeTenantKey(v *visit, of tenantVisit) error {
	if err := c.Tenants.RevokeKey(v.ctx, v.actor(), of.ID, v.param("key")); err != nil {
		return err
	}
	return v.redirect(of.url("/keys"), v.text("tenants.keys.revoke_done", nil))
}
