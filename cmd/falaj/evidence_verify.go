package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

type evidenceVerifyCommand struct {
	Bundle string `arg:"" help:"The zip, or the folder that it was unzipped to."`
	Key    string `required:"" placeholder:"FILE" help:"The deployment's public key, as a PEM file or its text. Get it by another channel than the bundle."`
	JSON   bool   `help:"Report as JSON."`
}

func (c *evidenceVerifyCommand) Run() error {
	found, err := c.verify()
	switch {
	case err != nil && c.JSON:
		err = printJSON(map[string]any{"intact": false, "error": err.Error()})
	case err != nil:
	case c.JSON:
		err = printJSON(found)
	default:
		printVerification(found)
	}
	if err == nil && !found.Intact {
		return exitStatus(1)
	}
	return err
}

func (c *evidenceVerifyCommand) publicKey() (evidence.PublicKey, error) {
	if key, err := evidence.ParsePublicKey([]byte(c.Key)); err == nil {
		return key, nil
	}
	const advice = "give the file that falaj evidence key prints, or its text"
	var text []byte
	file, err := os.Open(c.Key)
	if err == nil {
		defer file.Close()
		text, err = io.ReadAll(io.LimitReader(file, 16<<10))
	}
	if err != nil { // The value is not repeated, in case it is a private key.
		return nil, fmt.Errorf("--key is neither a public key nor a file that can be read (%w): %s", rootCause(err), advice)
	}
	key, err := evidence.ParsePublicKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be the key, since %w: %s", c.Key, err, advice)
	}
	return key, nil
}

func (c *evidenceVerifyCommand) verify() (found evidence.Verification, err error) {
	key, err := c.publicKey()
	if err != nil {
		return found, err
	}
	file, err := os.Open(c.Bundle)
	if err != nil {
		return found, fmt.Errorf("%s cannot be read: %w", c.Bundle, rootCause(err))
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil && info.IsDir() {
		found, err = evidence.VerifyFolder(os.DirFS(c.Bundle), key)
	} else if err == nil {
		found, err = evidence.VerifyZip(file, info.Size(), key)
	}
	if err != nil {
		return found, fmt.Errorf("%s cannot be verified: %w", c.Bundle, err)
	}
	return found, nil
}

func printVerification(found evidence.Verification) {
	for _, fault := range found.Faults {
		fmt.Printf("%s: %s\n", shownName(fault.File), faultWords(fault))
	}
	if len(found.Ignored) > 0 {
		fmt.Printf("Notes left by macOS or Windows, which were not checked: %d. --json lists them.\n", len(found.Ignored))
	}
	switch m := found.Manifest; {
	case found.Intact:
		fmt.Printf("Intact: all %d files are as the given key signed them.\n", len(m.Files))
		fmt.Printf("Release %s of %s: policy version %d, made %s. Acceptance suite: %s.\n",
			m.Release, m.Deployment, m.Version, m.Made.Format(backupTime), outcomeWords(m.Outcome))
	case m != nil:
		fmt.Println("NOT INTACT: the given key signed the manifest, but the files above differ from it.")
	default:
		fmt.Println("NOT INTACT: the given key does not vouch for the manifest, so no file in this bundle can be trusted.")
	}
	fmt.Println("The given key's fingerprint:", found.Key)
}

// shownName quotes a name that could otherwise draw on the terminal, or hide a part of itself.
func shownName(name string) string {
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name || name != strings.TrimSpace(name) {
		return quoted
	}
	return name
}

func faultWords(fault evidence.Fault) string {
	switch {
	case fault.Kind == evidence.OtherKey:
		return "not signed by the given key, and names another: check that the key is this deployment's"
	case fault.Kind == evidence.Duplicated:
		return "duplicated: the zip holds more than one file of this name"
	case fault.Cause == evidence.LineEnds:
		return "altered, in its line ends alone, as Git or an editor on Windows does: verify the zip as it was exported"
	case fault.Cause == evidence.Unreadable:
		return "altered: it is damaged, encrypted, a link, or compressed by a method other than Deflate"
	case fault.Cause == evidence.Unsigned:
		return "altered, or " + evidence.SignatureName + " is: the signature does not match"
	}
	return string(fault.Kind)
}
