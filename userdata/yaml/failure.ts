/** Each way in which loading fails, as its cause and its fix. None quotes the text. */
const EXPLANATIONS = {
  tab: [
    "YAML allows a tab only inside quotes, a block scalar's content or a comment.",
    "Use spaces, or put the value in quotes.",
  ],
  "control-character": [
    "YAML allows no raw control character, even in a comment or a block scalar.",
    "Remove it, or write it as an escape such as \\e inside double quotes.",
  ],
  indentation: [
    "This line does not line up with the keys or list items before it.",
    "Give siblings the same indentation, and indent the content of a block scalar further than its key.",
  ],
  "key-expected": [
    "A key followed by a colon and a space is expected here.",
    "Add the colon and the space, or indent this line if it continues the value above.",
  ],
  "item-expected": [
    "A list item is expected here.",
    "Start the line with a dash and a space, or indent it further if it belongs to the item above.",
  ],
  "stray-colon": [
    "A colon followed by a space starts a map, which cannot start here.",
    "Put the value in quotes or, if this is a key, line it up with its siblings.",
  ],
  "stray-indicator": [
    "A list item or an explicit key cannot start in the middle of this line.",
    "Move it to a line of its own, or put the value in quotes.",
  ],
  "text-after-value": [
    "More text follows a closing quote, a closing bracket or an alias.",
    "Put the whole value in quotes; inside single quotes, write an apostrophe twice.",
  ],
  "reserved-start": ["An unquoted value cannot start with this character.", "Put the value in quotes."],
  "unclosed-quote": ["This quote is never closed.", "Close it."],
  "bad-escape": [
    "YAML does not know this backslash escape inside double quotes.",
    "Double the backslash, or use single quotes.",
  ],
  "unclosed-bracket": ["This bracket or brace is never closed.", "Close it, or put the value in quotes."],
  "comma-expected": [
    "A comma or a closing bracket is expected here: inside brackets, ? : [ ] { } end an unquoted value.",
    "Put the value in quotes, or add the missing comma or bracket.",
  ],
  "block-header": [
    "A value that starts with | or > is a block scalar, whose content must start on the next line.",
    "Move the content to the next line, or put the value in quotes.",
  ],
  directive: [
    "A line that starts with % is a YAML directive, and this one is malformed or misplaced.",
    "Remove it, or indent it if it is part of a value.",
  ],
  "second-document": [
    "A line of three dashes or dots ends the YAML document, and only one document is allowed.",
    "Remove that line, or indent it if it is part of a file's content.",
  ],
  "bad-anchor": [
    "A value that starts with & or * is an anchor or an alias, and this one is malformed.",
    "Put the value in quotes, or use only letters, digits, - and _ in the name.",
  ],
  "duplicate-anchor": ["This anchor's name is already in use.", "Give each anchor its own name."],
  "unknown-alias": [
    "A value that starts with * is an alias, and no anchor of this name comes before it.",
    "Define the anchor first, or put the value in quotes.",
  ],
  "unknown-tag": [
    "A value that starts with ! has a tag, and only YAML's standard tags are allowed.",
    "Resolve tags such as !Ref and !Sub before deploying, or put the value in quotes.",
  ],
  "bad-value": [
    "YAML takes this for a number, date or other type that it cannot build, as it does a lone = or <<.",
    "Put the value in quotes.",
  ],
  "collection-key": [
    "A list or map cannot be a key, which is how YAML reads {{ name }}.",
    "Fill in the placeholder, or put the value in quotes.",
  ],
  "bad-merge": ["The merge key << needs a map or a list of maps.", "Point it at the anchor of a map."],
  limit: [
    "The YAML nests more than 200 deep, contains itself, or grows past 2 MiB through aliases.",
    "Flatten it, and use fewer aliases.",
  ],
} as const;

export type FailureReason = keyof typeof EXPLANATIONS;

/** Thrown inside the loader only. No `Error`, because nobody reads its stack trace. */
export class Refusal {
  readonly problem: string;
  readonly fix: string;

  constructor(
    readonly reason: FailureReason,
    readonly offset: number,
  ) {
    [this.problem, this.fix] = EXPLANATIONS[reason];
  }
}
