/** The one rule for which names say that their value is a secret. It serves every language and every output. */

/**
 * - `secret`: `password`, `client_secret`, `refreshToken`, `X-Api-Key`.
 * - `unless-word`: `session`, `auth`. These often hold a plain word, such as `required`, which is no secret.
 * - `in-settings`: `STRIPE_KEY`, `sig`. A credential in a header, a variable or a query, but ordinary data in a body.
 */
type Sensitivity = "secret" | "unless-word" | "in-settings" | "none";

function anyOf(words: string): string {
  return `(?:${words.split(" ").join("|")})`;
}

const KEY_KINDS = anyOf(
  "api private secret access signing encryption master license licence subscription client app auth admin " +
    "account session service shared root unseal recovery",
);

/** These patterns read a name as lower-case words between single spaces. */
const SECRET_ANYWHERE = new RegExp(
  `${anyOf("password passwd passphrase passcode secret token credential jwt")}s?\\b|\\b${KEY_KINDS} ?keys?\\b`,
);
const SECRET_AT_END = /\b(?:pass|pwd|otp|totp|client assertion|code verifier)$/;
const UNLESS_WORD = /\b(?:auth|authorization|bearer|cookies?|session)$|^(?:x )?(?:j?session ?id|phpsessid|sid)$/;
const IN_SETTINGS = /\b(?:key|sig|signature)$/;

/** A last word which makes the field a fact about a secret, as in `token_type` or `passwordExpiresAt`. */
const DESCRIBES = new RegExp(`\\b${
  anyOf(
    "id ids name names type types kind url uri endpoint host server issuer audience address path file dir var env " +
      "source from count length size limit ttl lifetime duration timeout expiry expires expiration at in on date " +
      "time created updated changed used policy policies required enabled supported method methods scope scopes " +
      "role roles permission permissions format algorithm alg hint status state version label title description " +
      "symbol user username owner email error errors message prefix ref arn field comment",
  )
}$`);
/** Tokens and keys that prove nothing, and names that ask a question. */
const HARMLESS = new RegExp(
  `\\b${
    anyOf("page paging pagination next prev previous cursor continuation continue sync resume delta")
  } ?tokens?\\b|` +
    `\\b${
      anyOf("public publishable sort partition cache primary foreign object project routing row start socket surrogate")
    } ?key$|` +
    `idempoten|^${anyOf("has is allow require requires needs use include max total")}\\b|^access control\\b`,
);

function wordsOf(name: string): string {
  return name.replace(/%5[BD]/gi, " ").replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, "$1$3 $2$4")
    .toLowerCase().replace(/[^a-z]+/g, " ").trim();
}

/** Every name that is sensitive holds one of these. A search of a long text looks for them first. */
export const NAME_HINT =
  /pass|pwd|secret|token|credential|jwt|key|otp|assertion|verifier|auth|bearer|cookie|sess|si[dg]/i;

function classify(name: string): Sensitivity {
  if (!NAME_HINT.test(name)) return "none";
  const words = wordsOf(name);
  // In Vault's AppRole login, this is the password.
  if (name === "secret_id") return "secret";
  if (HARMLESS.test(words)) return "none";
  if (UNLESS_WORD.test(words)) return "unless-word";
  if (DESCRIBES.test(words)) return "none";
  if (SECRET_ANYWHERE.test(words) || SECRET_AT_END.test(words)) return "secret";
  return IN_SETTINGS.test(words) ? "in-settings" : "none";
}

const MOST_REMEMBERED = 10_000;
const remembered = new Map<string, Sensitivity>();

function sensitivityOf(name: string): Sensitivity {
  let sensitivity = remembered.get(name);
  if (sensitivity === undefined) {
    if (remembered.size === MOST_REMEMBERED) remembered.clear();
    sensitivity = classify(name);
    remembered.set(name, sensitivity);
  }
  return sensitivity;
}

/** Whether a field, an input or an output is named like one that holds a secret. */
export function isSensitiveName(name: string): boolean {
  return sensitivityOf(name) === "secret" || sensitivityOf(name) === "unless-word";
}

/** The same for a header, a variable or a query parameter, where any `…_KEY` counts too. */
export function isSensitiveSetting(name: string): boolean {
  return sensitivityOf(name) !== "none";
}

/** `{{token}}`, `${TOKEN}` or `$inputs.token`: it says where a secret comes from, and is not one. */
const REFERENCE =
  /^(?:(?:Bearer |Basic )?(?:\{\{[^]*\}\}|\$\{\w+\}|\{\$[^{}]+\})|\$(?:inputs|steps|outputs|response)\.\S+)$/;

export function isReference(value: string): boolean {
  return REFERENCE.test(value);
}

/** Whether text under this name is a secret. */
export function isSecretField(name: string, value: string): boolean {
  if (!isSensitiveName(name) || value === "" || isReference(value)) return false;
  return sensitivityOf(name) === "secret" || !/^[A-Za-z][a-z]{0,11}$/.test(value);
}

/** A PIN is a secret. A count, such as `input_tokens: 1200`, is not. */
export function isSecretNumber(name: string, digits: string): boolean {
  return /^\d{4,}$/.test(digits) && isSensitiveName(name) && !/tokens|secrets|keys|pass$/i.test(name);
}

/** Whether all that is in an object under this name is secret, as in `credentials: { db: "…" }`. */
export function holdsSecrets(name: string): boolean {
  return sensitivityOf(name) === "secret";
}

/** Whether a key of such an object only describes the secret, as `name` and `expires_at` do. */
export function describesSecret(key: string): boolean {
  return !isSensitiveName(key) && DESCRIBES.test(wordsOf(key));
}
