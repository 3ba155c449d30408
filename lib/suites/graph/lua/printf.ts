/** C's `printf` conversions for doubles. JavaScript's `toFixed` rounds ties up, where C rounds them to even. */

/** `value` × 10^`places`, rounded exactly. `value` is finite and not negative. */
function rounded(value: number, places: number): bigint {
  let denominator = places < 0 ? 10n ** BigInt(-places) : 1n;
  for (; !Number.isInteger(value); value *= 2) denominator *= 2n;
  const numerator = BigInt(value) * 10n ** BigInt(Math.max(places, 0));
  const whole = numerator / denominator;
  const twiceRest = numerator % denominator * 2n;
  return twiceRest > denominator || (twiceRest === denominator && whole % 2n === 1n) ? whole + 1n : whole;
}

function withPoint(digits: bigint, places: number, keepPoint: boolean): string {
  const text = String(digits).padStart(places + 1, "0");
  return places > 0 ? `${text.slice(0, -places)}.${text.slice(-places)}` : keepPoint ? `${text}.` : text;
}

/** The power of ten of the first digit, once the value is rounded to `places` further digits. */
function exponentOf(value: number, places: number): number {
  const exponent = Number(value.toExponential(30).split("e")[1]);
  return String(rounded(value, places - exponent)).length > places + 1 ? exponent + 1 : exponent;
}

const STYLES: Record<string, (value: number, precision: number, alternate: boolean) => string> = {
  f: (value, places, alternate) => withPoint(rounded(value, places), places, alternate),
  e(value, places, alternate) {
    const exponent = exponentOf(value, places);
    const suffix = `e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
    return withPoint(rounded(value, places - exponent), places, alternate) + suffix;
  },
  g(value, precision, alternate) {
    const places = Math.max(precision, 1) - 1;
    const exponent = exponentOf(value, places);
    const text = exponent < -4 || exponent > places
      ? STYLES.e(value, places, alternate)
      : STYLES.f(value, places - exponent, alternate);
    return alternate || !text.includes(".") ? text : text.replace(/\.?0*(e.*)?$/, "$1");
  },
};

/** One conversion, such as `%-8.2f`, taken apart. */
export interface Conversion {
  flags: string;
  width: number;
  precision?: number;
  letter: string;
}

export function padded(text: string, { flags, width }: Conversion): string {
  return flags.includes("-") ? text.padEnd(width) : text.padStart(width);
}

function signOf(negative: boolean, flags: string): string {
  return negative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
}

function assembled(prefix: string, digits: string, conversion: Conversion, mayFillWithZeros: boolean): string {
  const { flags, width, letter } = conversion;
  const zeros = mayFillWithZeros && flags.includes("0") && !flags.includes("-");
  const text = padded(prefix + digits.padStart(zeros ? width - prefix.length : 0, "0"), conversion);
  return letter < "a" ? text.toUpperCase() : text;
}

/** `%e`, `%E`, `%f`, `%g` and `%G`. */
export function formatFloat(value: number, conversion: Conversion): string {
  const { flags, precision = 6, letter } = conversion;
  const sign = signOf(value < 0 || Object.is(value, -0), flags);
  if (!Number.isFinite(value)) return assembled(sign, Number.isNaN(value) ? "nan" : "inf", conversion, false);
  const digits = STYLES[letter.toLowerCase()](Math.abs(value), precision, flags.includes("#"));
  return assembled(sign, digits, conversion, true);
}

/** `%d`, `%i`, `%o`, `%u`, `%x` and `%X`, of a finite value. The fraction is cut off. */
export function formatInteger(value: number, conversion: Conversion): string {
  const { flags, precision, letter } = conversion;
  const whole = BigInt(Math.trunc(value));
  const signed = letter === "d" || letter === "i";
  const radix = letter === "o" ? 8 : letter.toLowerCase() === "x" ? 16 : 10;
  const size = signed ? (whole < 0n ? -whole : whole) : BigInt.asUintN(64, whole);
  const digits = size === 0n && precision === 0 ? "" : size.toString(radix).padStart(precision ?? 0, "0");
  const marker = !flags.includes("#") || size === 0n || radix === 10 ? "" : radix === 8 ? "0" : "0x";
  return assembled(signed ? signOf(whole < 0n, flags) : marker, digits, conversion, precision === undefined);
}

/** `%.14g`, as in Lua 5.1, except that an exact whole number keeps all its digits, as AAT's scripts expect of an ID. */
export function numberText(value: number): string {
  if (Number.isSafeInteger(value) && value !== 0) return String(value);
  return formatFloat(value, { flags: "", width: 0, precision: 14, letter: "g" });
}
