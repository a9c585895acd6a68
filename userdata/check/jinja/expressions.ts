import { TemplateFault, type Token } from "./tokens";

export const words = (text: string) => new Set(text.trim().split(/\s+/));

const KEYWORDS = words("and or not in is if else");
const FILTERS = words(`abs attr batch capitalize center count d default dictsort e escape filesizeformat first float
  forceescape format groupby indent int items join last length list lower map max min pprint random reject rejectattr replace
  reverse round safe select selectattr slice sort string striptags sum title tojson trim truncate unique upper urlencode
  urlize wordcount wordwrap xmlattr`);

/** Finds what no jinja expression has, such as two values side by side. It lets some faults pass. Throws a TemplateFault. */
export function checkSyntax(tokens: Token[], start: number, isGuarded: boolean): void {
  const fault = () => new TemplateFault("This is not a jinja expression, though jinja reads it as one", start);
  const isSureToRun = !isGuarded && !tokens.some(({ text }) => text === "if");
  let wantsValue = true;
  for (const [index, { kind, text }] of tokens.entries()) {
    const previous = tokens[index - 1]?.text ?? "";
    if (previous === "|" && !FILTERS.has(text) && isSureToRun) {
      throw new TemplateFault("jinja has no such filter; those of Ansible and Salt are not available", start);
    }
    if (kind === "name" && KEYWORDS.has(text) && previous !== ".") {
      wantsValue = true;
    } else if (kind !== "operator") {
      const joinsStrings = /^["']/.test(text) && /^["']/.test(previous);
      const isTestArgument = /^(?:is|not)$/.test(tokens[index - 2]?.text ?? "");
      if (!wantsValue && !joinsStrings && !isTestArgument) throw fault();
      wantsValue = false;
    } else {
      const mayLead = /^[-+([{]$/.test(text) || (/^[([{,:]$/.test(previous) && /^(?:[)\]}:]|\*\*?)$/.test(text));
      if ((wantsValue && !mayLead) || text === "!" || text === ";") throw fault();
      wantsValue = !/^[)\]}]$/.test(text);
    }
  }
  if (wantsValue && tokens.at(-1)?.text !== ",") throw fault();
}
