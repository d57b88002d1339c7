package console

import (
	"net/http"
	"testing"
)

func TestTheLanguageSwitchIsNotOfferedWhereItWouldLoseInput(t *testing.T) {
	const offer = `hreflang="ar"`
	s := newSite(t)
	s.AddTenant("acme", "")
	c := s.as("admin", admin)
	form := c.get("/policy/classes/reads/edit").is(http.StatusOK, offer)
	c.submit(form, "limits.tenant.rate", "9").is(http.StatusOK).lacks(offer)
	c.post("/tenants", "id", "a/b").is(http.StatusUnprocessableEntity).lacks(offer)
	c.post("/tenants/acme/keys").is(http.StatusOK).lacks(offer)
}
