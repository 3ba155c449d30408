/** A loopback server that answers as a model's API does, from a script. */
import { serve } from "../support/mod.ts";

export const KEY = "sk-stand-in-0123456789";

/** Each answer is a text, an object to give as JSON text, or a function that makes a raw response. The last repeats. */
export function standIn(...answers) {
  const server = serve(({ path }, count) => {
    const answer = answers[Math.min(count, answers.length) - 1];
    if (typeof answer === "function") return answer();
    const text = typeof answer === "string" ? answer : JSON.stringify(answer);
    return path.endsWith("/messages")
      ? { content: [{ type: "thinking" }, { type: "text", text }], usage: { input_tokens: 11, output_tokens: 7 } }
      : { choices: [{ message: { content: text } }], usage: { prompt_tokens: 11, completion_tokens: 7 } };
  });
  return Object.assign(server, {
    env: { AAT_LLM_ENDPOINT: `${server.url}/v1`, AAT_LLM_MODEL: "stand-in", AAT_LLM_API_KEY: KEY },
  });
}
