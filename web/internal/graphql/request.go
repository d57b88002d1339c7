package graphql

import (
	"bytes"
	"errors"
	"fmt"
	"mime"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// call is one request of a batch, or the only one, with everything that a server might read as
// part of it.
type call struct {
	texts []string
	// variables has the worst of the values given for each name.
	variables    map[string]sizes
	variableSets int
	// doubtful says that some server would run the text without the variables.
	doubtful  bool
	persisted bool
}

// variablesAreCertain says whether a given variable is sure to replace its default.
func (c *call) variablesAreCertain() bool { return c.variableSets == 1 && !c.doubtful }

func (c *call) isEmpty() bool { return len(c.texts) == 0 && c.variableSets == 0 }

// role is what a parameter, or a key of a JSON body, is to a server.
type role uint8

const (
	ignored role = iota
	asText
	asVariables
	asExtensions
	asStoredID
	// asStructure is a name from which Rails, PHP or Express would build a batch or variables.
	asStructure
)

var errStructure = errors.New("send the query as one string, variables as one JSON object, and a batch as a JSON array")

func roleOf(name string) role {
	stem := strings.TrimLeft(name, " [")
	if end := strings.IndexAny(stem, "[].\x00"); end >= 0 {
		stem = stem[:end]
	}
	// Through upper case, since Go's JSON decoder takes "ſ" for an "s".
	switch strings.ToUpper(stem) {
	case "QUERY":
		if stem == name {
			return asText
		}
		return asStructure
	case "VARIABLES":
		if stem == name {
			return asVariables
		}
		return asStructure
	case "_JSON":
		return asStructure
	case "EXTENSIONS":
		return asExtensions
	case "ID", "DOCUMENTID", "DOC_ID", "QUERYID", "OPERATIONID":
		return asStoredID
	}
	return ignored
}

// A body's first bytes say what it is, whatever its content type: no two of JSON, a form and a
// document begin alike.
var (
	beginsJSON = regexp.MustCompile(`^\s*(\[|\{\s*["}])`)
	beginsForm = regexp.MustCompile(`^[\w.%\[\]-]+=`)
)

func readCalls(query url.Values, contentType string, body []byte) ([]*call, error) {
	only := &call{}
	if err := only.readParameters(query); err != nil {
		return nil, err
	}
	if len(body) == 0 {
		return []*call{only}, nil
	}
	takenForForm, err := readContentType(contentType)
	if err != nil {
		return nil, err
	}
	// A server may read the URL and not the body, or the reverse.
	only.doubtful = only.doubtful || !only.isEmpty()
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	switch {
	case beginsForm.Match(body):
		form, err := url.ParseQuery(string(body))
		if err != nil {
			return nil, fmt.Errorf("the form cannot be read: %w", err)
		}
		return []*call{only}, only.readParameters(form)
	case takenForForm && hidesForm(body):
		return nil, errors.New("the body also reads as a form: send it with its own content type")
	case beginsJSON.Match(body):
		return readJSON(body, only)
	}
	only.addText(string(body))
	return []*call{only}, nil
}

// readContentType says whether a server might take the body for a form, as some do with no type.
func readContentType(contentType string) (takenForForm bool, err error) {
	if contentType == "" {
		return true, nil
	}
	media, parameters, err := mime.ParseMediaType(contentType)
	if err != nil {
		return false, fmt.Errorf("the content type cannot be read: %w", err)
	}
	if strings.HasPrefix(media, "multipart/") {
		return false, errors.New("a multipart body cannot be counted")
	}
	if !slices.Contains([]string{"", "utf-8", "utf8", "us-ascii", "iso-8859-1"}, strings.ToLower(parameters["charset"])) {
		return false, errors.New("the body is not in UTF-8")
	}
	return strings.Contains(media, "form"), nil
}

func hidesForm(body []byte) bool {
	for pair := range bytes.FieldsFuncSeq(body, func(r rune) bool { return r == '&' || r == ';' }) {
		escaped, _, isPair := bytes.Cut(pair, []byte("="))
		if !isPair {
			continue
		}
		name, err := url.QueryUnescape(string(escaped))
		if err != nil {
			name = string(escaped)
		}
		if r := roleOf(name); r == asText || r == asVariables || r == asStructure {
			return true
		}
	}
	return false
}

func (c *call) readParameters(parameters url.Values) error {
	for name, values := range parameters {
		for _, value := range values {
			switch roleOf(name) {
			case asText:
				c.addText(value)
			case asVariables:
				c.doubtful = c.doubtful || name != "variables"
				if err := c.readVariablesText(value); err != nil {
					return err
				}
			case asExtensions, asStoredID:
				c.persisted = true
			case asStructure:
				return errStructure
			}
		}
	}
	return nil
}

// addText skips an empty text, which some clients send with a persisted query.
func (c *call) addText(text string) {
	if text != "" {
		c.texts = append(c.texts, text)
	}
}
