/** Keeps real hosts out of generated values, since a webhook, a mirror or an invitation makes the server call them. */
import { type Json, mapStrings } from "../../core/json.ts";
import { NO_HOST } from "../openapi/example.ts";

const URL_AUTHORITY = /\b([a-z][a-z\d+.-]*:\/\/)[^/\s"'?#]+/gi;
const MAIL_DOMAIN = /(?<=\w@)[a-z\d-]+(?:\.[a-z\d-]+)+/gi;
const BARE_HOST =
  /^(?:localhost|\d+(?:\.\d+){3}|(?:[a-z\d-]+\.)+(?:com|org|net|io|dev|app|co|cloud|internal))(?=:\d+$|$)/i;

/** The value with each host in it replaced by one that cannot exist. */
export function withoutRealHosts(value: Json): Json {
  return mapStrings(
    value,
    (text) => text.replace(URL_AUTHORITY, `$1${NO_HOST}`).replace(MAIL_DOMAIN, NO_HOST).replace(BARE_HOST, NO_HOST),
  );
}
