package main

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

type diffCommand struct {
	File string `arg:"" help:"The policy file, in YAML or JSON."`
	remote
}

func (c *diffCommand) Run(ctx context.Context) error {
	return applyFile(ctx, &c.remote, c.File, url.Values{"dry_run": {"true"}})
}

type applyCommand struct {
	File string `arg:"" help:"The policy file, in YAML or JSON."`
	urgent
	remote
}

func (c *applyCommand) Run(ctx context.Context) error {
	return applyFile(ctx, &c.remote, c.File, c.addTo(url.Values{}))
}

func applyFile(ctx context.Context, r *remote, file string, query url.Values) error {
	data, err := readPolicyFile(file)
	if err != nil {
		return err
	}
	if len(data) == 0 || len(data) > policyrecord.MaxFileBytes { // The server would speak of a body, not of the file.
		_, problems := policyrecord.Parse(file, data)
		return problems
	}
	return reportPublication(ctx, r, remoteCall{method: http.MethodPost, path: "/policy/apply", query: query, body: data, file: file})
}

// exitHeld is the exit status of a change that is held as a draft.
const exitHeld exitStatus = 3

func reportPublication(ctx context.Context, r *remote, call remoteCall) error {
	answer, err := reported(ctx, r, call, publication.print)
	if err != nil || !answer.Held {
		return err
	}
	if base, _ := r.base(); !r.JSON {
		fmt.Printf("Supply what is missing and run this again, or publish the draft at %s/policy/drafts/%d\n", base, answer.Draft)
		if !strings.HasSuffix(call.path, "/keep") && !slices.Contains(answer.Approval.Paths, policyrecord.ApprovalPath) {
			fmt.Println("If it cannot wait, add --emergency REASON: the raise is then undone within 24 hours unless it is renewed.")
		}
	}
	return exitHeld
}

type rollbackCommand struct {
	Note string `placeholder:"TEXT" help:"Why, for the version history."`
	urgent
	remote
}

func (c *rollbackCommand) Run(ctx context.Context) error {
	call := remoteCall{method: http.MethodPost, path: "/policy/rollback", query: c.addTo(url.Values{"note": {c.Note}})}
	return reportPublication(ctx, &c.remote, call)
}

type exportCommand struct {
	NoTenants bool `help:"Leave out the tenants that the last file listed. Applying such an export revokes their keys."`
	remote
}

func (c *exportCommand) Run(ctx context.Context) error {
	query := url.Values{"format": {"yaml"}, "tenants": {strconv.FormatBool(!c.NoTenants)}}
	if c.JSON {
		query.Set("format", "json")
	}
	data, err := c.send(ctx, remoteCall{path: "/policy", query: query})
	if err == nil {
		_, err = os.Stdout.Write(data)
	}
	return err
}

// publication is the server's account of a change to the policy.
type publication struct {
	DryRun    bool `json:"dry_run"`
	Version   uint64
	Previous  uint64 `json:"previous_version"`
	Restores  uint64
	Changes   []change.Change
	Conflicts []string
	Warnings  []struct{ Path, Message string }
	Kept      []change.Change
	Tenants   []tenant.Step
	Held      bool
	Draft     uint64
	// Approval is zero unless the change loosens an enforced limit.
	Approval struct {
		Ground  evidence.Ground
		Paths   []string
		Missing []struct{ Message string }
	}
	Emergencies []emergency
}

func (p publication) print() {
	for _, c := range p.Changes {
		line := changeLine(c)
		if slices.Contains(p.Approval.Paths, c.Path) {
			line += "  (raises a limit)"
		} else if c.Loosens {
			line += "  (may let more through)"
		}
		if slices.Contains(p.Conflicts, c.Path) {
			line += "  (replaces a change made elsewhere)"
		}
		fmt.Println(line)
	}
	for _, step := range p.Tenants {
		line := "tenant " + step.Tenant + ": " + strings.ReplaceAll(strings.TrimPrefix(step.Action, "tenant_"), "_", " ")
		for _, name := range slices.Sorted(maps.Keys(step.Detail)) {
			if name != "key" || !p.DryRun && !p.Held { // A new key's id is not known until it is stored.
				line += ", " + strings.ReplaceAll(name, "_", " ") + " " + step.Detail[name]
			}
		}
		fmt.Println(line)
	}
	if len(p.Kept) > 0 {
		fmt.Println("Set elsewhere and not changed in the file, so kept (the file's value -> the live one):")
		for _, c := range p.Kept {
			fmt.Println("  " + changeLine(c))
		}
		fmt.Println("To change these from the file, first apply it with their live values; falaj export prints them.")
	}
	for _, w := range p.Warnings {
		fmt.Println("warning: " + w.Path + ": " + w.Message)
	}
	fmt.Println(p.outcome())
	if p.DryRun && len(p.Approval.Missing) > 0 {
		fmt.Println("It raises a limit, and does not yet have all that a raise needs. falaj apply runs the suite by itself.")
	}
	for _, lack := range p.Approval.Missing {
		fmt.Println("  - " + lack.Message)
	}
	for _, e := range p.Emergencies {
		e.print()
	}
}

func (p publication) outcome() string {
	switch {
	case p.Held:
		return fmt.Sprintf("HELD as draft %d, because it raises a limit. Nothing was changed: policy version %d stays live.", p.Draft, p.Previous)
	case p.Approval.Ground == evidence.Proven && p.Version != p.Previous:
		return fmt.Sprintf("Policy version %d is live. Its raise had all the evidence that it needs.", p.Version)
	case len(p.Changes) == 0 && len(p.Tenants) == 0:
		return fmt.Sprintf("Nothing to change. Policy version %d stays live.", p.Previous)
	case p.DryRun:
		return fmt.Sprintf("Nothing was changed. Policy version %d stays live until falaj apply.", p.Previous)
	case len(p.Changes) == 0:
		return fmt.Sprintf("The tenants were changed. Policy version %d stays live.", p.Previous)
	case p.Restores != 0:
		return fmt.Sprintf("Policy version %d is live, with the settings of version %d.", p.Version, p.Restores)
	}
	return fmt.Sprintf("Policy version %d is live.", p.Version)
}

func changeLine(c change.Change) string {
	was, is := strings.ReplaceAll(c.Old.String(), "\n", ", "), strings.ReplaceAll(c.New.String(), "\n", ", ")
	switch c.Kind {
	case change.Added:
		return strings.TrimSuffix("+ "+c.Path+": "+is, ": ")
	case change.Removed:
		return strings.TrimSuffix("- "+c.Path+": "+was, ": ")
	}
	return "~ " + c.Path + ": " + was + " -> " + is
}
