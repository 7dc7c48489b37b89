// A sentence's words as they were read. A span's own `text` may hold markup or a broken word.

export const wordOf = (token) => token.form ?? token.text;

/** A function that gives the words of any span. With a markup, only `prose` shows the spaces. */
export function readerOf({ tokens, prose }) {
  let reached = 0;
  const spaced = tokens.map((token, index) => {
    reached += wordOf(token).length;
    const hasSpace = prose ? prose[reached] === " " : token.end < tokens[index + 1]?.start;
    if (hasSpace) reached += 1;
    return wordOf(token) + (hasSpace ? " " : "");
  });
  return (span) => spaced.slice(span.token_start, span.token_end).join("").trimEnd();
}
