package graphql

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// maxBatch bounds the calls of a batch, maxVariables the variables of a call, and maxNesting
	// the lists and objects around a value.
	maxBatch     = 1000
	maxVariables = maxTokens
	maxNesting   = 100
)

// reader gives every member of an object, repeated names included, which decoding into a map would hide.
type reader struct{ *jsontext.Decoder }

// readWhole lets read consume one value, and refuses anything after it.
func readWhole(text []byte, read func(reader) error) error {
	r := reader{jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	if err := read(r); err != nil {
		return err
	}
	if _, err := r.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("the JSON is followed by something else")
	}
	return nil
}

// items calls read for each item of the list, or member of the object, that comes next.
func (r reader) items(read func() error) error {
	if _, err := r.ReadToken(); err != nil {
		return err
	}
	if r.StackDepth() > maxNesting {
		return fmt.Errorf("the JSON is nested more than %d deep", maxNesting)
	}
	for r.PeekKind() != ']' && r.PeekKind() != '}' {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := r.ReadToken()
	return err
}

func (r reader) members(read func(name string) error) error {
	if r.PeekKind() != '{' {
		return errStructure
	}
	return r.items(func() error {
		name, err := r.ReadToken()
		if err != nil {
			return err
		}
		return read(name.String())
	})
}

// text reads a string, taking null for an empty one.
func (r reader) text() (string, error) {
	token, err := r.ReadToken()
	switch {
	case err != nil || token.Kind() == 'n':
		return "", err
	case token.Kind() != '"':
		return "", errStructure
	}
	return token.String(), nil
}

func (r reader) value() (s sizes, err error) {
	switch r.PeekKind() {
	case '[':
		err = r.items(func() error {
			item, err := r.value()
			s = s.or(item)
			return err
		})
		return s, err
	case '{':
		err = r.members(func(name string) error {
			member, err := r.value()
			s.hold(name, member)
			return err
		})
		return s, err
	}
	token, err := r.ReadToken()
	if err != nil {
		return s, err
	}
	return sizeOf(token.String()), nil
}

// readJSON reads a batch, or else one call, to which it adds what the URL gave.
func readJSON(body []byte, fromURL *call) (calls []*call, err error) {
	err = readWhole(body, func(r reader) error {
		if r.PeekKind() != '[' {
			calls = []*call{fromURL}
			return fromURL.readObject(r)
		}
		if !fromURL.isEmpty() {
			return errors.New("a batch also has a query or variables in its URL")
		}
		return r.items(func() error {
			if len(calls) == maxBatch {
				return fmt.Errorf("the batch has more than %d requests", maxBatch)
			}
			c := &call{}
			calls = append(calls, c)
			return c.readObject(r)
		})
	})
	if err == nil && len(calls) == 0 {
		err = errNoQuery
	}
	return calls, err
}

func (c *call) readObject(r reader) error {
	return r.members(func(name string) error {
		switch roleOf(name) {
		case asText:
			text, err := r.text()
			c.addText(text)
			return err
		case asVariables:
			c.doubtful = c.doubtful || name != "variables"
			if r.PeekKind() != '"' {
				return c.readVariables(r)
			}
			c.doubtful = true
			text, err := r.text()
			if err != nil {
				return err
			}
			return c.readVariablesText(text)
		case asExtensions, asStoredID:
			c.persisted = true
		case asStructure:
			return errStructure
		}
		return r.SkipValue()
	})
}

func (c *call) readVariablesText(text string) error {
	if text == "" {
		text = "null"
	}
	return readWhole([]byte(text), c.readVariables)
}

func (c *call) readVariables(r reader) error {
	c.variableSets++
	switch r.PeekKind() {
	case 'n':
		return r.SkipValue()
	case '[':
		// PHP writes no variables as an empty list. A longer one runs the query once for each item.
		return r.items(func() error { return errStructure })
	}
	if c.variables == nil {
		c.variables = map[string]sizes{}
	}
	return r.members(func(name string) error {
		if len(c.variables) == maxVariables {
			return fmt.Errorf("the request has more than %d variables", maxVariables)
		}
		value, err := r.value()
		c.variables[name] = c.variables[name].or(value)
		return err
	})
}
