package costtest

import (
	"encoding/base64"
	"maps"
	"strings"
)

const createdAt = 1_800_000_000

func with(base, more object) object {
	both := maps.Clone(base)
	maps.Copy(both, more)
	return both
}

func (c *call) openAIUsage(input, output string) object {
	all := c.Input + c.CacheRead + c.CacheWrite
	return object{
		input: all, input + "_details": object{"cached_tokens": c.CacheRead, "cache_write_tokens": c.CacheWrite},
		output: c.Output, output + "_details": object{"reasoning_tokens": 0}, "total_tokens": all + c.Output,
	}
}

func (c *call) chat() {
	head := object{"id": c.id("chatcmpl-"), "object": "chat.completion", "created": createdAt, "model": c.Model}
	usage := c.openAIUsage("prompt_tokens", "completion_tokens")
	if !c.request.Stream {
		message := object{"role": "assistant", "content": c.Text, "refusal": nil}
		c.plain(with(head, object{"choices": []object{{"index": 0, "message": message, "finish_reason": "stop"}}}), usage)
		return
	}
	head["object"] = "chat.completion.chunk"
	asked := c.request.StreamOptions.IncludeUsage
	if asked {
		head["usage"] = nil
	}
	chunk := func(delta object, finish any) {
		c.send("data: %s\n\n", encode(with(head, object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})))
	}
	chunk(object{"role": "assistant", "content": ""}, nil)
	for word := range strings.SplitAfterSeq(c.Text, " ") {
		chunk(object{"content": word}, nil)
	}
	chunk(object{}, "stop")
	if c.reachUsage(); asked {
		c.send("data: %s\n\n", encode(with(head, object{"choices": []object{}, "usage": usage})))
	}
	c.send("data: [DONE]\n\n")
}

func (c *call) response() {
	part := object{"type": "output_text", "text": c.Text, "annotations": []object{}}
	item := object{"id": c.id("msg_"), "type": "message", "role": "assistant", "status": "completed", "content": []object{part}}
	response := object{
		"id": c.id("resp_"), "object": "response", "created_at": createdAt, "model": c.Model,
		"status": "completed", "error": nil, "output": []object{item},
	}
	usage := c.openAIUsage("input_tokens", "output_tokens")
	if !c.request.Stream {
		c.plain(response, usage)
		return
	}
	event := func(kind string, data object) {
		c.event("response."+kind, with(data, object{"sequence_number": c.events}))
	}
	inPart := object{"item_id": item["id"], "output_index": 0, "content_index": 0}
	event("created", object{"response": with(response, object{"status": "in_progress", "output": []object{}, "usage": nil})})
	event("output_item.added", object{"output_index": 0, "item": with(item, object{"status": "in_progress", "content": []object{}})})
	event("content_part.added", with(inPart, object{"part": with(part, object{"text": ""})}))
	for word := range strings.SplitAfterSeq(c.Text, " ") {
		event("output_text.delta", with(inPart, object{"delta": word}))
	}
	event("output_text.done", with(inPart, object{"text": c.Text}))
	event("content_part.done", with(inPart, object{"part": part}))
	event("output_item.done", object{"output_index": 0, "item": item})
	c.reachUsage()
	event("completed", object{"response": with(response, object{"usage": usage})})
}

// embedding is in base64, which the official SDKs ask for.
func (c *call) embedding() {
	vector := object{"object": "embedding", "index": 0, "embedding": base64.StdEncoding.EncodeToString(make([]byte, 16))}
	c.plain(object{"object": "list", "model": c.Model, "data": []object{vector}}, object{"prompt_tokens": c.Input, "total_tokens": c.Input})
}
