package web_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/web"
)

// start opens an instance in a temporary folder, for the examples.
func start(policy string) (falaj *web.Falaj, stop func()) {
	data, err := os.MkdirTemp("", "falaj-")
	if err == nil {
		falaj, err = web.Open(context.Background(), web.Options{
			Data: data, Policy: []byte(policy), Log: slog.New(slog.DiscardHandler), StoreTimeout: time.Minute,
		})
	}
	if err != nil {
		log.Fatal(err)
	}
	return falaj, func() {
		_ = falaj.Close()
		_ = os.RemoveAll(data)
	}
}

// A service with Falaj in front of its handlers, and the console on a second listener.
func Example() {
	falaj, err := web.Open(context.Background(), web.Options{Config: "policy.yaml"})
	if err != nil {
		log.Fatal(err)
	}
	defer falaj.Close()
	if path, _ := falaj.SetupPath(context.Background()); path != "" {
		fmt.Println("Create the first admin at http://127.0.0.1:8081" + path)
	}
	go func() { log.Print(http.ListenAndServe("127.0.0.1:8081", falaj.Admin())) }()
	log.Print(http.ListenAndServe(":8080", falaj.Middleware(http.DefaultServeMux)))
}

func ExampleWithIdentity() {
	falaj, stop := start(`classes: {reads: {routes: [GET /items], limits: {tenant: {rate: 1/h}}}}`)
	defer stop()
	limited := falaj.Middleware(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		caller, _ := web.CallerFrom(r.Context())
		fmt.Println("serving", caller.User, "of", caller.Tenant)
	}))
	service := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The service's own authentication goes here.
		limited.ServeHTTP(w, web.WithIdentity(r, web.Identity{Tenant: "acme", User: "42"}))
	})

	for range 2 {
		answer := httptest.NewRecorder()
		service.ServeHTTP(answer, httptest.NewRequest("GET", "/items", nil))
		fmt.Println(answer.Code)
	}
	// Output:
	// serving 42 of acme
	// 200
	// 429
}

func ExampleFalaj_Echo() {
	falaj, stop := start(`
deployment: {currency: SAR}
classes: {sms: {routes: [POST /sms], spend: {reserve: 0.50, budget: 10/day}}}`)
	defer stop()
	authenticate := func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			c.SetRequest(web.WithIdentity(c.Request(), web.Identity{Tenant: "acme"}))
			return next(c)
		}
	}
	e := echo.New()
	e.Use(authenticate, falaj.Echo)
	e.POST("/sms", func(c echo.Context) error {
		if err := web.ReportCost(c.Request().Context(), "0.30"); err != nil {
			return err
		}
		return c.NoContent(http.StatusCreated)
	})

	answer := httptest.NewRecorder()
	e.ServeHTTP(answer, httptest.NewRequest("POST", "/sms", nil))
	fmt.Println(answer.Code, answer.Header().Get("Falaj-Cost"))
	// Output: 201 0.30
}
