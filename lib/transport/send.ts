/** The way out for every request: the credential, then pacing, then the wire. */
import { sendHttp } from "./http.ts";
import { mergeHeaders, type Request, type Response, type SendContext } from "./message.ts";

export async function send(request: Request, context: SendContext): Promise<Response> {
  const { credential, pacer, carrier = sendHttp } = context;
  const value = await credential?.value(context);
  if (credential && value !== undefined) {
    context.noteCredential?.(value);
    request = { ...request, headers: mergeHeaders(request.headers, { [credential.header]: value }) };
  }
  if (pacer) await pacer.wait(context.signal);
  const response = await carrier(request, context);
  if (response.status === 401 && value !== undefined) credential?.refused?.(value, response);
  return response;
}
