package console

import (
	"net/http"
	"regexp"
	"testing"
	"time"
)

func TestARepeatedPostMakesNoSecondSecret(t *testing.T) {
	s := newSite(t)
	s.AddTenant("acme", "")
	s.addUser("analyst", support)
	c := s.as("admin", admin)
	mark := func(page, action string) string {
		return c.get(page).find(`action="` + regexp.QuoteMeta(action) + `">(?:<h2.*?</h2>)?<input type="hidden" name="once" value="([^"]*)"`)
	}
	rotate := "/tenants/acme/keys/" + must(s.Tenants.Keys(t.Context(), "acme"))[0].ID + "/rotate"
	for _, form := range [][2]string{
		{"/tenants/acme/keys", "/tenants/acme/keys"}, {"/tenants/acme/keys", rotate}, {"/start/key", "/start/key"},
		{"/access/tokens", "/access/tokens"}, {"/access", "/access"}, {"/access", "/access/users/analyst/reset"},
	} {
		fields := []string{"once", mark(form[0], form[1]), "id", "acme", "name", "backend", "role", "support", "overlap", "1h"}
		c.post(form[1], fields...).is(http.StatusOK, "data-copy-source")
		c.post(form[1], fields...).is(http.StatusConflict, "already sent").lacks("data-copy-source")
	}
	if keys := must(s.Tenants.Keys(t.Context(), "acme")); len(keys) != 4 {
		t.Errorf("there are %d keys, want the first and three more", len(keys))
	}

	old := mark("/start/key", "/start/key")
	s.clock.Advance(keepSent + 24*time.Hour)
	c = s.as("admin", admin)
	c.post("/start/key", "once", old, "id", "acme").is(http.StatusConflict, "too long ago")
	c.edit("/start/key").is(http.StatusOK, "data-copy-source")
}
