package costtest

import "strings"

func (c *call) message() {
	message := object{"id": c.id("msg_"), "type": "message", "role": "assistant", "model": c.Model, "stop_sequence": nil}
	usage := object{
		"input_tokens": c.Input, "cache_read_input_tokens": c.CacheRead, "cache_creation_input_tokens": c.CacheWrite, "output_tokens": c.Output,
	}
	if !c.request.Stream {
		c.plain(with(message, object{"content": []object{{"type": "text", "text": c.Text}}, "stop_reason": "end_turn"}), usage)
		return
	}
	soFar := with(usage, object{"output_tokens": min(1, c.Output)})
	c.event("message_start", object{"message": with(message, object{"content": []object{}, "stop_reason": nil, "usage": soFar})})
	c.event("content_block_start", object{"index": 0, "content_block": object{"type": "text", "text": ""}})
	c.event("ping", object{})
	for word := range strings.SplitAfterSeq(c.Text, " ") {
		c.event("content_block_delta", object{"index": 0, "delta": object{"type": "text_delta", "text": word}})
	}
	c.event("content_block_stop", object{"index": 0})
	c.reachUsage()
	c.event("message_delta", object{"delta": object{"stop_reason": "end_turn", "stop_sequence": nil}, "usage": object{"output_tokens": c.Output}})
	c.event("message_stop", object{})
}
