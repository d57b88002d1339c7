package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/access"
	"github.com/falaj-gateway/falaj/web/internal/crowd"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

const (
	prefix       = "/api/v1"
	documentPath = prefix + "/openapi.json"
)

type api struct {
	*node.Node
	mux     *http.ServeMux
	huma    huma.API
	uploads crowd.Uploads
}

// registerAll lists every group of calls.
func (a *api) registerAll() {
	a.statusCalls()
	a.policyCalls()
	a.versionCalls()
	a.draftCalls()
	a.approvalCalls()
	a.emergencyCalls()
	a.releaseCalls()
	a.classCalls()
	a.capacityCalls()
	a.inventoryCalls()
	a.limitsPageCalls()
	a.tenantCalls()
	a.importCalls()
	a.overrideCalls()
	a.limitCalls()
	a.keyCalls()
	a.accessCalls()
	a.auditCalls()
	a.backupCalls()
	a.replicaCalls()
	a.reviewCalls()
	a.rejectionCalls()
	a.overviewCalls()
	a.explainCalls()
	a.adaptiveCalls()
	a.spendingCalls()
	a.usageCalls()
	a.adviceCalls()
	a.destinationCalls()
	a.deliveryCalls()
	a.alertCalls()
	a.workerCalls()
}

// New returns the handler for everything under /api/.
func New(n *node.Node) http.Handler {
	a := &api{Node: n, mux: http.NewServeMux(), uploads: crowd.NewUploads()}
	a.huma = humago.NewWithPrefix(a.mux, prefix, config())
	a.registerAll()
	return a
}

// config starts from nothing, since huma's defaults add a page that loads from another host, and
// a $schema member to every body.
func config() huma.Config {
	schemas := huma.NewMapRegistry("#/components/schemas/", func(t reflect.Type, hint string) string {
		name := strings.TrimSuffix(huma.DefaultSchemaNamer(t, hint), "View")
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if strings.HasSuffix(t.PkgPath(), "/evidence") { // Its names, such as Step, are too plain to be unique.
			return "Evidence" + name
		}
		return name
	})
	schemas.RegisterTypeAlias(reflect.TypeFor[huma.ErrorModel](), reflect.TypeFor[problem]())
	format := huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: unmarshalStrictly}
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{Title: "Falaj admin API", Version: "1"},
			Components: &huma.Components{
				Schemas:         schemas,
				SecuritySchemes: map[string]*huma.SecurityScheme{securityScheme: {Type: "http", Scheme: "bearer"}},
			},
		},
		Formats:                      map[string]huma.Format{"application/json": format, "json": format},
		RejectUnknownQueryParameters: true,
		Transformers:                 []huma.Transformer{rewordValidation},
	}
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &call{
		Context: r.Context(), now: a.Clock.Now(), log: a.Log,
		printer: a.Catalogue.Printer(locales.Choose(r.Header.Get("Accept-Language"), locales.English)),
	}
	w.Header().Set("Falaj-Api", "1") // So that a client can tell that it has the right address.
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Content-Language", string(c.printer.Language))
	if r.URL.Path == documentPath && r.Method == http.MethodGet {
		writeJSON(w, http.StatusOK, "application/json", a.huma.OpenAPI())
		return
	}
	if refused := a.admit(c, w.Header(), r); refused != nil {
		writeJSON(w, refused.Status, problemType, refused)
		return
	}
	r = r.Clone(context.WithValue(r.Context(), callKey{}, c))
	// A call reads its body one way whatever it is labelled, and curl labels any body a form.
	r.Header.Del("Content-Type")
	a.mux.ServeHTTP(w, r)
}

// admit finds the request's token and its call, or says which is lacking.
func (a *api) admit(c *call, header http.Header, r *http.Request) *problem {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	err := access.ErrTokenUnknown
	if strings.EqualFold(scheme, "Bearer") {
		c.token, err = a.Access.VerifyToken(c, strings.TrimSpace(secret))
	}
	_, badQuery := url.ParseQuery(r.URL.RawQuery)
	switch {
	case errors.Is(err, access.ErrTokenUnknown):
		header.Set("WWW-Authenticate", "Bearer")
		return c.refuse(http.StatusUnauthorized, "unauthenticated", nil)
	case err != nil:
		return c.problemOf(err)
	case badQuery != nil:
		return c.refuse(http.StatusBadRequest, "query_invalid", nil)
	case a.serves(r, r.Method):
		return nil
	}
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPut, http.MethodPost, http.MethodDelete} {
		if a.serves(r, method) {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		return c.refuse(http.StatusNotFound, "call_not_found", locales.Args{"Document": documentPath})
	}
	header.Set("Allow", strings.Join(allowed, ", "))
	return c.refuse(http.StatusMethodNotAllowed, "method_not_allowed", locales.Args{"Methods": header.Get("Allow")})
}

func (a *api) serves(r *http.Request, method string) bool {
	_, pattern := a.mux.Handler(&http.Request{Method: method, URL: r.URL})
	return pattern != ""
}

func writeJSON(w http.ResponseWriter, status int, contentType string, body any) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the caller has gone.
}
