package ui

import (
	"bytes"
	"encoding/base64"
	"regexp"
)

var (
	fontFace = regexp.MustCompile(`@font-face \{[^}]*\}`)
	fontFile = regexp.MustCompile(`fonts/[\w-]+\.woff2`)
)

// EmbeddedFonts returns the style sheet's rules for the font Plex with the files inside them, for
// a document that must stand alone.
func EmbeddedFonts() string {
	sheet, _ := assets.ReadFile("assets/falaj.css") // Reading embedded files cannot fail.
	return string(fontFile.ReplaceAllFunc(bytes.Join(fontFace.FindAll(sheet, -1), []byte("\n")), func(name []byte) []byte {
		font, _ := assets.ReadFile("assets/" + string(name))
		return base64.StdEncoding.AppendEncode([]byte("data:font/woff2;base64,"), font)
	}))
}
