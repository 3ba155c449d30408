/** Where an agent's browser may go. */
import { problem } from "../../../core/diagnostic.ts";
import { isWebUrl } from "../../../core/text.ts";
import { type Action, urlOf } from "../suite/action.ts";

export function webUrl(text: string): URL {
  if (isWebUrl(text)) return new URL(text);
  throw problem("test.session.url_invalid", `${JSON.stringify(text)} is not an http or https URL`);
}

export class OriginPolicy {
  readonly origins: string[];
  readonly domains: string[];

  /** `urls` may be visited. `domains`, such as `*.example.com`, may only be asked for what a page needs. */
  constructor(urls: readonly string[], domains: readonly string[]) {
    this.origins = [...new Set(urls.map((url) => webUrl(url).origin))];
    this.domains = domains.map((domain) => domain.toLowerCase());
    const bad = this.hosts.find((host) => !/^(?:(?:\*\.)?[\w-]+(?:\.[\w-]+)*\.?|\[[\da-f:]+\])$/.test(host));
    if (bad !== undefined) throw problem("test.session.domain_invalid", `${JSON.stringify(bad)} is not a host name`);
  }

  get hosts(): string[] {
    return [...this.origins.map((origin) => new URL(origin).hostname), ...this.domains];
  }

  admits({ origin, hostname }: URL, isNavigation: boolean): boolean {
    const covers = (domain: string): boolean =>
      domain[0] === "*" ? hostname.endsWith(domain.slice(1)) : hostname === domain;
    return this.origins.includes(origin) || (!isNavigation && this.domains.some(covers));
  }

  /** Refuses an action that would open a page elsewhere. */
  checkAction(action: Action): void {
    const url = urlOf(action);
    if (url !== undefined) this.#check(webUrl(url), "test.session.navigation_origin_denied");
  }

  checkPage(address: string): void {
    const url = URL.parse(address);
    if (url && /^https?:/.test(url.origin)) return this.#check(url, "test.driver.web.navigation_origin_denied");
    throw problem(
      "test.driver.web.session_origin_lost",
      `the tab shows ${address || "nothing"}; navigate to ${this.origins[0]}`,
    );
  }

  #check(url: URL, code: string): void {
    if (this.admits(url, true)) return;
    const message = `${url.origin} is not among this session's origins (${this.origins.join(", ")})`;
    throw problem(code, message, { advice: "start the session with --allow-origin" });
  }
}
