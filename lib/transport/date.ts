/** Dates in headers, read as RFC 6265, 5.1.1 has it. That covers the three forms of RFC 9110 too. All are in UTC. */

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/** Milliseconds since 1970, or nothing for text that is no date. */
export function parseHttpDate(text: string): number | undefined {
  let time: number[] | undefined;
  let day: number | undefined;
  let month: number | undefined;
  let year: number | undefined;
  for (const token of text.toLowerCase().split(/[^\da-z:]+/)) {
    const clock = /^(\d\d?):(\d\d?):(\d\d?)(?!\d)/.exec(token);
    if (!time && clock) time = clock.slice(1).map(Number);
    else if (day === undefined && /^\d\d?(?!\d)/.test(token)) day = parseInt(token);
    else if (month === undefined && MONTHS.includes(token.slice(0, 3))) month = MONTHS.indexOf(token.slice(0, 3));
    else if (year === undefined && /^\d{2,4}(?!\d)/.test(token)) year = parseInt(token);
  }
  if (!time || day === undefined || month === undefined || year === undefined) return undefined;
  if (year < 100) year += year < 70 ? 2000 : 1900;
  const [hour, minute, second] = time;
  const date = new Date(Date.UTC(year, month, day, hour, minute, second));
  const exists = date.getUTCDate() === day && minute < 60 && second < 60 && year > 1600;
  return exists ? date.getTime() : undefined;
}
