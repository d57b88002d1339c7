package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/locales"
)

// maxFaults is the most that one answer lists of what is wrong with a request.
const maxFaults = 50

// unmarshalStrictly refuses what encoding/json would quietly mend or drop: text that is not UTF-8,
// and a member that is given twice.
func unmarshalStrictly(data []byte, into any) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if !utf8.Valid(data) {
		return errors.New("not UTF-8")
	}
	if err := json.Unmarshal(data, into); err != nil {
		return err
	}
	return checkMembers(json.NewDecoder(bytes.NewReader(data)), true)
}

// checkMembers reads one value that is known to be valid JSON.
func checkMembers(decoder *json.Decoder, outermost bool) error {
	opening, err := decoder.Token()
	if opening != json.Delim('{') && opening != json.Delim('[') {
		return err
	}
	seen := map[string]bool{}
	for decoder.More() {
		if opening == json.Delim('{') {
			token, _ := decoder.Token()
			name := strings.ToLower(fmt.Sprint(token)) // Fields match in any letter case.
			if seen[name] {
				return fmt.Errorf("repeated member %.80s", name)
			}
			if seen[name] = true; outermost && name == payloadMember {
				_ = decoder.Decode(new(json.RawMessage))
				continue
			}
		}
		if err := checkMembers(decoder, false); err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}

// complaints gives a code, and with it a translation, to each of huma's messages. A group in the
// pattern is the message's Value.
var complaints = []struct {
	pattern *regexp.Regexp
	code    string
}{
	{regexp.MustCompile(`^unexpected property`), "unknown_field"},
	{regexp.MustCompile(`^unknown query parameter`), "unknown_parameter"},
	{regexp.MustCompile(`^expected required property (\S+)`), "missing_field"},
	{regexp.MustCompile(`^required \w+ parameter`), "missing_parameter"},
	{regexp.MustCompile(`RFC 3339|^invalid date|^parsing time`), "want_time"},
	{regexp.MustCompile(`^expected string$`), "want_text"},
	{regexp.MustCompile(`^(?:expected|invalid) integer`), "want_integer"},
	{regexp.MustCompile(`^(?:expected|invalid) boolean`), "want_boolean"},
	{regexp.MustCompile(`^expected object$`), "want_object"},
	{regexp.MustCompile(`^expected array$`), "want_list"},
	{regexp.MustCompile(`^expected value to be one of "(.*)"`), "want_choice"},
	{regexp.MustCompile(`^expected number >= (.*)`), "too_small"},
	{regexp.MustCompile(`^expected number <= (.*)`), "too_large"},
	{regexp.MustCompile(`^empty$`), "no_value"},
	{regexp.MustCompile(`^null text$`), "null_text"},
	{regexp.MustCompile(`^not UTF-8`), "not_utf8"},
	{regexp.MustCompile(`^repeated member (.*)`), "repeated_field"},
	{regexp.MustCompile(`^(invalid character .*|unexpected end of JSON input)`), "not_json"},
	{regexp.MustCompile(`(?s)(.{0,200})`), "bad_value"},
}

// rewordValidation replaces the errors that huma writes by itself. They are in English only, and
// quote the body, which may hold a key.
func rewordValidation(ctx huma.Context, _ string, body any) (any, error) {
	model, ok := body.(*huma.ErrorModel)
	if !ok {
		return body, nil
	}
	c := callOf(ctx.Context())
	switch {
	case model.Status == http.StatusRequestEntityTooLarge:
		return c.refuse(model.Status, "body_too_large", locales.Args{"MiB": ctx.Operation().MaxBodyBytes >> 20}), nil
	case model.Status == http.StatusRequestTimeout, model.Status == http.StatusInternalServerError:
		return c.refuse(model.Status, "body_incomplete", nil), nil
	case len(model.Errors) == 0:
		return c.refuse(model.Status, "body_required", nil), nil
	}
	refused := c.refuse(model.Status, "request_invalid", nil)
	refused.Problems = each(model.Errors[:min(len(model.Errors), maxFaults)], c.faultOf)
	return refused, nil
}

func (c *call) faultOf(detail *huma.ErrorDetail) fault {
	found := fault{Path: detail.Location}
	for _, complaint := range complaints {
		if match := complaint.pattern.FindStringSubmatch(detail.Message); match != nil {
			found.Code = complaint.code
			found.Message = c.text("api.fault."+found.Code, locales.Args{"Value": match[len(match)-1]})
			break
		}
	}
	return found
}
