/** The way out for every request: the credential, then pacing, then the wire. */
import { sendHttp } from "./http.ts";
import { mergeHeaders, type Request, type Response, type SendContext } from "./message.ts";

export async function send(request: Request, context: SendContext): Promise<Response> {
  const { credential, pacer, carrier = sendHttp } = context;
  if (credential) {
    const headers = mergeHeaders(request.headers, { [credential.header]: await credential.value(context) });
    request = { ...request, headers };
  }
  if (pacer) await pacer.wait(context.signal);
  return await carrier(request, context);
}
