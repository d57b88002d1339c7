// Makes one call with the official OpenAI SDK at its default settings, and prints what came of it.
import OpenAI from "openai";

const [baseURL, apiKey, kind] = process.argv.slice(2);
const client = new OpenAI({ baseURL, apiKey });
const chat = { model: "small", messages: [{ role: "user", content: "مرحبًا" }], max_completion_tokens: 100 };

async function joined(stream, textOf) {
  let text = "";
  for await (const event of await stream) text += textOf(event) ?? "";
  return text;
}

const calls = {
  async chat() {
    const { data, response } = await client.chat.completions.create(chat).withResponse();
    return `${data.choices[0].message.content} ${response.headers.get("falaj-cost")}`;
  },
  chatStream: () =>
    joined(
      client.chat.completions.create({ ...chat, stream: true, stream_options: { include_usage: true } }),
      (chunk) => chunk.choices[0]?.delta.content,
    ),
  responseStream: () =>
    joined(client.responses.create({ model: "small", input: "Hello", max_output_tokens: 100, stream: true }), (event) => event.delta),
};

console.log(await calls[kind]().catch((error) => `failed ${error.status} ${error.headers?.get("falaj-reason")}`));
