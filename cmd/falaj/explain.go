package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
)

// maxQuestionInput is above what the server takes, so that the server is the one to say so.
const maxQuestionInput = 128 << 10

type explainCommand struct {
	Subject []string `arg:"" help:"A request id, or a tenant, user, key or address. With -, it is read from standard input, which keeps a key's secret out of the shell's history."`
	At      string   `placeholder:"TIME" help:"A time, a date or both, in the deployment's zone. By default the last hour, and then the last day."`
	Lang    string   `enum:"en,ar" default:"en" help:"The language of the answer: en or ar."`
	Reply   bool     `help:"Print the reply for the customer instead."`
	remote
}

// explanation is the part of the API's answer that is printed.
type explanation struct {
	Outcome, Answer, Notes string
	Details                []string
	Replies                map[string]string
	Choices                []struct {
		Query string
		Name  string `json:"tenant_name"`
	}
}

func (c *explainCommand) Run(ctx context.Context) error {
	text := strings.Join(c.Subject, " ")
	if text == "-" {
		input, err := io.ReadAll(io.LimitReader(os.Stdin, maxQuestionInput))
		if err != nil {
			return fmt.Errorf("reading the question from standard input: %w", err)
		}
		text = string(input)
	}
	// The text may be a key, so it goes in a body, which no proxy logs.
	body, err := json.Marshal(map[string]string{"q": text, "at": c.At})
	if err != nil {
		return err
	}
	var unanswered bool
	err = report(ctx, &c.remote, remoteCall{method: http.MethodPost, path: "/explain", body: body, language: c.Lang}, func(e explanation) {
		reply := e.Replies[c.Lang]
		unanswered = e.Outcome == "ambiguous" || c.Reply && reply == ""
		switch {
		case unanswered:
			e.print(os.Stderr)
		case c.Reply:
			fmt.Println(reply)
		default:
			e.print(os.Stdout)
		}
	})
	if unanswered {
		return exitStatus(1)
	}
	return err
}

func (e explanation) print(to io.Writer) {
	fmt.Fprintln(to, e.Answer)
	for _, paragraph := range append(e.Details, e.Notes) {
		if paragraph != "" {
			fmt.Fprintf(to, "\n%s\n", paragraph)
		}
	}
	if len(e.Choices) > 0 {
		fmt.Fprintln(to)
	}
	for _, choice := range e.Choices {
		fmt.Fprintln(to, strings.TrimRight("  "+choice.Query+"  "+choice.Name, " "))
	}
}
