import type { Source } from "../source";
import { checkSyntax } from "./expressions";
import { checkNames } from "./names";
import { type Piece, TemplateFault } from "./tokens";

/** Each statement that opens a block, and whether the block's text appears where it stands. */
const BLOCKS = new Map(
  Object.entries({
    if: true,
    for: true,
    block: true,
    with: true,
    autoescape: true,
    filter: true,
    macro: false,
    call: false,
    set: false,
  }),
);
const BINDING = new Set(["set", "for", "macro", "call", "with"]);
const NEEDS_FILES = new Set(["include", "extends", "import", "from"]);

interface Block {
  name: string;
  start: number;
  isShown: boolean;
  /** Whether it, or one around it, is a condition or is otherwise not sure to be rendered. */
  isGuarded: boolean;
}

/** Checks the tags of a template, and gives the pieces that make up a sample rendering. Throws a TemplateFault. */
export function checkTags(source: Source, pieces: Piece[]): Piece[] {
  const statements = pieces.flatMap(({ kind, tokens }) =>
    kind === "statement" ? [tokens.map(({ text }) => text)] : [],
  );
  const bound = new Set(statements.filter(([name = ""]) => BINDING.has(name)).flat());
  const boundOrTested = new Set(statements.flat());
  const open: Block[] = [];
  const shown: Piece[] = [];
  for (const piece of pieces) {
    const { isShown = true, isGuarded = false } = open.at(-1) ?? {};
    if (piece.kind === "statement") {
      followStatement(piece, open, { isShown, isGuarded });
      // Testing an undefined name is allowed, but reading a member of one is not.
      const [keyword, root, dot] = piece.tokens;
      if (keyword?.text === "if" && root && dot?.text === ".") checkNames(source, [root], bound, isGuarded);
      continue;
    }
    if (piece.kind === "value") {
      checkSyntax(piece.tokens, piece.start, isGuarded);
      checkNames(source, piece.tokens, isGuarded ? boundOrTested : bound, isGuarded);
    }
    if (isShown) shown.push(piece);
  }
  const unclosed = open.pop();
  if (unclosed) throw new TemplateFault(`This ${unclosed.name} block has no end${unclosed.name}`, unclosed.start);
  return shown;
}

function followStatement({ tokens, start }: Piece, open: Block[], around: Pick<Block, "isShown" | "isGuarded">): void {
  const [first, ...rest] = /^(?::|recursive)$/.test(tokens.at(-1)?.text ?? "") ? tokens.slice(0, -1) : tokens;
  const name = first?.text ?? "";
  const block = open.at(-1);
  if (name === "if" || name === "elif") checkSyntax(rest, start, true);
  const divider = rest.findIndex(({ text }) => text === (name === "for" ? "in" : "="));
  if (name === "for" && divider < 0) throw new TemplateFault("This loop has no in", start);
  const isAssignment = name === "set" && divider >= 0 && !rest.slice(0, divider).some(({ text }) => text === "|");
  if (isAssignment || name === "for") checkSyntax(rest.slice(divider + 1), start, around.isGuarded);
  if (isAssignment || name === "do" || name === "print") return;
  if (BLOCKS.has(name)) {
    const isGuarded = around.isGuarded || name === "if" || name === "macro";
    open.push({ name, start, isShown: around.isShown && BLOCKS.get(name) === true, isGuarded });
  } else if (block && name === `end${block.name}`) {
    open.pop();
  } else if (
    block &&
    ((name === "elif" && block.name === "if") || (name === "else" && /^(?:if|for)$/.test(block.name)))
  ) {
    block.isShown = false;
  } else if (!NEEDS_FILES.has(name)) {
    throw new TemplateFault("jinja does not know this statement, or does not expect it here", start);
  } else if (!around.isGuarded) {
    throw new TemplateFault("A template in user data cannot load other files", start);
  }
}
