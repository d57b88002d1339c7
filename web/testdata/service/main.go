// This service is built as a module of its own. It calls itself, and prints what it got.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/web"
)

const policy = `classes: {reads: {routes: [GET /], limits: {tenant: {rate: 2/h}}}}`

func main() {
	falaj, err := web.Open(context.Background(), web.Options{Policy: []byte(policy), StoreTimeout: time.Minute})
	if err != nil {
		log.Fatal(err)
	}
	defer falaj.Close()
	greet := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, _ := web.CallerFrom(r.Context())
		w.Header().Set("Served", caller.Tenant)
	})
	e := echo.New()
	e.Use(falaj.Echo)
	e.GET("/", echo.WrapHandler(greet))

	call("net/http", authenticated(falaj.Middleware(greet)), "/", "Served")
	call("echo", authenticated(e), "/", "Served")
	call("again", authenticated(e), "/", "Falaj-Reason")
	setup, err := falaj.SetupPath(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	call("console", falaj.Admin(), setup, "Content-Type")
}

func authenticated(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, web.WithIdentity(r, web.Identity{Tenant: "acme"}))
	})
}

func call(name string, handler http.Handler, path, header string) {
	server := httptest.NewServer(handler)
	defer server.Close()
	answer, err := server.Client().Get(server.URL + path)
	if err != nil {
		log.Fatal(err)
	}
	defer answer.Body.Close()
	_, _ = io.Copy(io.Discard, answer.Body)
	fmt.Println(name, answer.StatusCode, answer.Header.Get(header))
}
