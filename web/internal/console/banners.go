package console

import (
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/identity"
)

// banners are the notices at the top of every signed-in page: what is wrong with the deployment now.
func (v *visit) banners() (banners []ui.Banner) {
	banners = v.outageBanners()
	if since, down := v.console.Ledger.Outage(); down {
		banners = append(banners, ui.Banner{Tone: ui.Danger, Text: v.text("banner.ledger", locales.Args{"Since": since})})
	}
	banners = append(banners, v.restoreBanners()...)
	banners = append(banners, v.circuitBanners()...)
	for _, source := range v.console.Verifier.Status() {
		if source.State == identity.StateDown {
			banners = append(banners, v.identityBanner(source))
		}
	}
	trusted := v.console.Gate.Live().Policy.Deployment.TrustedProxies
	if peers := v.console.Gateway.Proxies.List(trusted); len(peers) > 0 {
		line := locales.IsolateLTR(identity.TrustLine(trusted, peers...))
		banners = append(banners, ui.Banner{Tone: ui.Warning, Text: v.printer.Text("banner.proxies", locales.Args{"Line": line})})
	}
	return append(banners, v.approvalBanners()...)
}

// identityBanner only warns while the keys that were fetched earlier still verify tokens.
func (v *visit) identityBanner(source identity.SourceStatus) ui.Banner {
	tone, key := ui.Danger, "banner.identity."+source.Source
	if source.Keys > 0 && source.KeysExpire.After(v.now) {
		tone, key = ui.Warning, "banner.identity.jwt_cached"
	}
	text := v.text(key, locales.Args{"Since": source.Since, "Until": source.KeysExpire})
	if fault := source.LastFault; fault != nil {
		text += " " + v.text("banner.identity.fault."+string(fault.Code), locales.Args{"Detail": fault.Detail})
	}
	return ui.Banner{Tone: tone, Text: text}
}
