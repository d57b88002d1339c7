package console

import (
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/identity"
)

// banners are the notices at the top of every signed-in page: what is wrong with the deployment now.
func (v *visit) banners() (banners []ui.Banner) {
	if outage := v.console.Gate.Outage(v.now); outage != nil {
		banners = append(banners, ui.Banner{
			Tone: ui.Danger,
			Text: v.text("banner.outage", locales.Args{"Since": outage.Since}),
			Link: ui.Link{Label: v.text("banner.outage_link", nil), URL: "/"},
		})
	}
	trusted := v.console.Gate.Live().Policy.Deployment.TrustedProxies
	if peers := v.console.Gateway.Proxies.List(trusted); len(peers) > 0 {
		line := locales.IsolateLTR(identity.TrustLine(trusted, peers...))
		banners = append(banners, ui.Banner{Tone: ui.Warning, Text: v.printer.Text("banner.proxies", locales.Args{"Line": line})})
	}
	return banners
}
