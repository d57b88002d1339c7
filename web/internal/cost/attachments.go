package cost

import "bytes"

const (
	// attachmentTokens is reserved for each image, sound or file, whether inline or by reference.
	// Providers scale an image down, so its bytes say little about its tokens.
	attachmentTokens = 5000
	// Inline audio and files add a token for so many bytes of base64, up to a large context window.
	bytesPerFileToken = 16
	maxFileTokens     = 1_000_000
)

// spot is a place on the way to an attachment. Only where the APIs take one is base64 spared being
// counted as text: in a tool's arguments, say, it is text to the model.
type spot uint8

const (
	elsewhere spot = iota
	inRequest
	inTurn
	inPart
	// inAttachment is the object that holds one, or the data URL that is one.
	inAttachment
	// inSource is Anthropic's object, whose data is base64 only if its type says so.
	inSource
	inAudio
	atReference
	atDataURL
	atAudioData
	atSourceData
	atSourceType
	atMediaType
	spots
)

var spotsIn = [spots]map[string]spot{
	inRequest: {"messages": inTurn, "input": inTurn},
	inTurn:    {"content": inPart, "output": inPart},
	inPart: {
		"content": inPart, "image_url": inAttachment, "file": inAttachment, "file_data": inAttachment,
		"source": inSource, "input_audio": inAudio, "file_id": atReference, "file_url": atReference,
	},
	inAttachment: {"url": atDataURL, "file_data": atDataURL},
	inAudio:      {"data": atAudioData},
	inSource:     {"data": atSourceData, "type": atSourceType, "media_type": atMediaType, "content": inPart},
}

// attachments finds the images, audio and files in a request.
type attachments struct {
	// open has the spot of each open container, as deep as any attachment lies.
	open [16]struct {
		spot    spot
		isArray bool
	}
	here spot
	// tokens is what is reserved for them, in place of inlineBytes of the body.
	tokens, inlineBytes int64
	// source is the latest one, whose members may come in any order.
	source source
}

type source struct {
	dataBytes int64
	// A member that is given twice sets both of a pair, and the dearer counts.
	saysBase64, saysText, saysImage, saysFile bool
}

func (a *attachments) key(depth int, name []byte) {
	if a.here = elsewhere; depth <= len(a.open) {
		a.here = spotsIn[a.open[depth-1].spot][string(name)]
	}
}

// value reports whether the text of a value is wanted.
func (a *attachments) value(depth int, first byte) bool {
	switch {
	case depth == 0:
		a.here = inRequest
	case depth > len(a.open):
		a.here = elsewhere
	case a.open[depth-1].isArray:
		if a.here = a.open[depth-1].spot; a.here > inPart {
			a.here = elsewhere
		}
	}
	if (first == '{' || first == '[') && depth < len(a.open) {
		a.open[depth].spot, a.open[depth].isArray = a.here, first == '['
	}
	if a.here == inSource {
		a.endSource()
	}
	if inAttachment <= a.here && a.here <= atReference && (first == '{' || first == '"' && a.here != inSource) {
		a.tokens += attachmentTokens
	}
	return first == '"' && a.here >= inAttachment
}

// text is given the start of a string, and its whole size.
func (a *attachments) text(start []byte, sizeBytes int64) {
	switch s := &a.source; a.here {
	case inAttachment, atDataURL:
		kind, _, isInline := bytes.Cut(start, []byte(";base64,"))
		if kind, isData := bytes.CutPrefix(kind, []byte("data:")); isData && isInline {
			a.addInline(sizeBytes, kind)
		}
	case atAudioData:
		a.addFile(sizeBytes)
	case atSourceData:
		s.dataBytes = sizeBytes
	case atSourceType:
		s.saysBase64, s.saysText = s.saysBase64 || string(start) == "base64", s.saysText || string(start) != "base64"
	case atMediaType:
		s.saysImage, s.saysFile = s.saysImage || isImage(start), s.saysFile || isBinaryFile(start)
		s.saysText = s.saysText || !isImage(start) && !isBinaryFile(start)
	}
}

func isImage(mediaType []byte) bool { return bytes.HasPrefix(mediaType, []byte("image")) }

// isBinaryFile is false for files that may be text, which cost as much as any.
func isBinaryFile(mediaType []byte) bool {
	return bytes.HasPrefix(mediaType, []byte("audio")) || bytes.HasPrefix(mediaType, []byte("application/pdf"))
}

func (a *attachments) addInline(sizeBytes int64, mediaType []byte) {
	switch {
	case isImage(mediaType):
		a.inlineBytes += sizeBytes
	case isBinaryFile(mediaType):
		a.addFile(sizeBytes)
	}
}

func (a *attachments) addFile(sizeBytes int64) {
	a.inlineBytes += sizeBytes
	a.tokens += min(sizeBytes/bytesPerFileToken, maxFileTokens)
}

func (a *attachments) endSource() {
	switch s := a.source; {
	case !s.saysBase64 || s.saysText:
	case s.saysImage && !s.saysFile:
		a.inlineBytes += s.dataBytes
	default:
		a.addFile(s.dataBytes)
	}
	a.source = source{}
}

func (a *attachments) total() (tokens, inlineBytes int64) {
	a.endSource()
	return a.tokens, a.inlineBytes
}
