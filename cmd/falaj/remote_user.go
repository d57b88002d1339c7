package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/web/offline"
)

type userCommand struct {
	Reset userResetCommand `cmd:"" help:"Remove a user's password and second factor, and print a one-time link to choose a new password."`
}

type userResetCommand struct {
	Name string `arg:"" help:"The name that the user signs in with."`
	Data string `placeholder:"DIR" help:"Work on this data folder, with the server stopped. It needs no token."`
	remote
}

type oneTimeLink struct {
	URL     string    `json:"url"`
	Path    string    `json:"path"`
	Expires time.Time `json:"expires"`
}

func (c *userResetCommand) Run(ctx context.Context) error {
	base, err := c.base()
	if err != nil {
		return err
	}
	link, err := c.reset(ctx)
	if err != nil {
		return err
	}
	link.URL = base + link.Path
	if c.JSON {
		return printJSON(link)
	}
	if c.Data != "" {
		fmt.Println("Start the server again before opening the link.")
	}
	fmt.Printf("%s can choose a new password at this link, which works once, until %s:\n  %s\n",
		c.Name, link.Expires.Format("2006-01-02 15:04 MST"), link.URL)
	return nil
}

func (c *userResetCommand) reset(ctx context.Context) (link oneTimeLink, err error) {
	if c.Data != "" {
		made, err := offline.ResetUser(ctx, c.Data, clockwork.NewRealClock(), c.Name)
		return oneTimeLink{Path: made.Path, Expires: made.Expires.UTC()}, err
	}
	if os.Getenv(tokenVariable) == "" {
		return link, fmt.Errorf("%s holds no token: set it, or stop the server and give its folder with --data", tokenVariable)
	}
	err = c.decode(ctx, &link, remoteCall{method: http.MethodPost, path: "/users/" + url.PathEscape(c.Name) + "/reset"})
	return link, err
}
