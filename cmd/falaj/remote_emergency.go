package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// urgent is embedded in each command that may raise a limit.
type urgent struct {
	Emergency *string `placeholder:"REASON" help:"Let a raise go live without its evidence, until it expires."`
	For       string  `placeholder:"DURATION" help:"How long an emergency lasts, such as 2h. The default and the most is 24h."`
}

func (u urgent) addTo(query url.Values) url.Values {
	if u.Emergency != nil {
		query.Set("emergency", *u.Emergency)
	}
	if u.For != "" {
		query.Set("for", u.For)
	}
	return query
}

type emergencyCommand struct {
	List  emergencyListCommand  `cmd:"" help:"List the emergency raises in force."`
	Renew emergencyRenewCommand `cmd:"" help:"Make one last longer."`
	Keep  emergencyKeepCommand  `cmd:"" help:"Make one permanent, on evidence; exit 3 if that is held as a draft."`
	End   emergencyEndCommand   `cmd:"" help:"Undo one now."`
}

type emergency struct {
	ID      uint64
	Reason  string
	Expires time.Time
	Undoes  []string
}

func (e emergency) print() {
	fmt.Printf("Emergency %d is undone at %s, unless it is renewed or kept: %s\n  %s\n",
		e.ID, e.Expires.Format(time.RFC3339), e.Reason, strings.Join(e.Undoes, "\n  "))
}

type emergencyListCommand struct{ remote }

func (c *emergencyListCommand) Run(ctx context.Context) error {
	return report(ctx, &c.remote, remoteCall{path: "/policy/emergencies"}, func(listed struct{ Items []emergency }) {
		if len(listed.Items) == 0 {
			fmt.Println("No emergency raise is in force.")
		}
		for _, e := range listed.Items {
			e.print()
		}
	})
}

type namedEmergency struct {
	ID uint64 `arg:"" help:"The emergency's number."`
	remote
}

func (c *namedEmergency) path() string { return fmt.Sprint("/policy/emergencies/", c.ID) }

type emergencyRenewCommand struct {
	namedEmergency
	Reason string `arg:"" help:"Why it is still needed."`
	For    string `placeholder:"DURATION" help:"How long it lasts from now. The default and the most is 24h."`
}

func (c *emergencyRenewCommand) Run(ctx context.Context) error {
	body, _ := json.Marshal(map[string]string{"reason": c.Reason, "for": c.For}) // Text always encodes.
	return report(ctx, &c.remote, remoteCall{method: http.MethodPost, path: c.path() + "/renew", body: body}, emergency.print)
}

type emergencyKeepCommand struct{ namedEmergency }

func (c *emergencyKeepCommand) Run(ctx context.Context) error {
	return reportPublication(ctx, &c.remote, remoteCall{method: http.MethodPost, path: c.path() + "/keep"})
}

type emergencyEndCommand struct{ namedEmergency }

func (c *emergencyEndCommand) Run(ctx context.Context) error {
	return reportPublication(ctx, &c.remote, remoteCall{method: http.MethodDelete, path: c.path()})
}
