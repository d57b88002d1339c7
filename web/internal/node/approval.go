package node

import (
	"context"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/phrase"
)

const (
	// expiryRetry is the pause after an emergency could not be undone.
	expiryRetry = 2 * time.Second
	// expiryRecheck bounds a wait, which would otherwise miss a step of the wall clock.
	expiryRecheck = time.Minute
)

// watchEmergencies undoes each when it expires. Every replica does, so that none depends on another.
func (n *Node) watchEmergencies(ctx context.Context, _ Options) error {
	n.tasks(ctx).Go(func(ctx context.Context) {
		var failures background.Failures
		for err := error(nil); n.awaitExpiry(ctx, err != nil); {
			if err = n.Publisher.ExpireEmergencies(ctx); failures.Begin(ctx, err) {
				n.Log.Error("an emergency raise has expired and is still live; undoing it will be tried again", "cause", err)
			}
		}
	})
	return nil
}

// awaitExpiry reports false once the node is closing.
func (n *Node) awaitExpiry(ctx context.Context, failing bool) bool {
	pending := n.Publisher.Pending()
	var due <-chan time.Time
	if len(pending.Emergencies) > 0 {
		wait := min(n.Clock.Until(pending.Emergencies[0].Expires), expiryRecheck)
		if failing {
			wait = expiryRetry
		}
		timer := n.Clock.NewTimer(wait)
		defer timer.Stop()
		due = timer.Chan()
	}
	select {
	case <-ctx.Done():
	case <-pending.Changed:
	case <-due:
	}
	return ctx.Err() == nil
}

// LogHeld says that the server's own file is not live, and how it can be.
func (n *Node) LogHeld(held *publish.Held) {
	english, verdict := n.Catalogue.Printer(locales.English), held.Result.Verdict
	var missing []string
	for _, lack := range verdict.Missing {
		missing = append(missing, phrase.Lack(english, string(lack), verdict.Raises))
	}
	n.Log.Warn("the policy file raises a limit, and is held as a draft; none of it is applied, and the live policy stays",
		"draft", held.Draft.ID, "version", held.Result.Previous, "raises", strings.Join(verdict.Paths, ", "), "missing", strings.Join(missing, " "),
		"next", english.Text("approval.next.own_file", locales.Args{"Draft": held.Draft.ID}))
}
