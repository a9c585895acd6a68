import { applyEdits, type Edit, Lines, type Runs, translate } from "../positions";
import type { Finding, FindingCode, Severity } from "./findings";
import { FINDING_LIMIT, LimitExceeded } from "./limits";

const SILENCER = /#[ \t]*ec2-host:[ \t]*ignore[ \t]+([\w-]+(?:,[ \t]*[\w-]+)*).*/g;

/** How a text was made from another. */
export interface Derivation {
  runs: Runs;
  /** Whether an edit to the new text can be made, as it is, to the old. */
  editable?: boolean;
  /** The number of the part, if the old text held the new one in encoded form. */
  encodedPart?: number;
  /** Where the new text is partly a guess, softens a finding, or drops it by giving nothing. */
  weigh?: (code: FindingCode, severity: Severity, offset: number) => Severity | undefined;
}

/** A place to report findings at. */
export interface Spot {
  error(code: FindingCode, problem: string, fix: string, edits?: Edit[]): void;
  warning(code: FindingCode, problem: string, fix: string, edits?: Edit[]): void;
}

/** A text that knows where each of its characters stands in the author's file, and reports findings there. */
export class Source {
  private readonly lines: Lines;
  private silenced?: Set<string>;

  private constructor(
    readonly text: string,
    private readonly findings: Finding[],
    private readonly editable: boolean,
    private readonly origin?: Derivation & { parent: Source },
  ) {
    this.lines = new Lines(text);
  }

  /** The author's own text. Findings about it, and about all that derives from it, are added to `findings`. */
  static root(text: string, findings: Finding[], editable: boolean): Source {
    return new Source(text, findings, editable);
  }

  derive(text: string, derivation: Derivation): Source {
    return new Source(text, this.findings, derivation.editable ?? false, { ...derivation, parent: this });
  }

  slice(start: number, end?: number): Source {
    return this.derive(this.text.slice(start, end), { runs: [0, start], editable: true });
  }

  /** The text that this one holds in encoded form. */
  decoded(text: string, encodedPart: number): Source {
    return this.derive(text, { runs: [0, 0], encodedPart });
  }

  /** This text after `edits`, which must be in order and must not overlap. */
  edited(edits: readonly Edit[]): Source {
    const { text, runs } = applyEdits(this.text, edits);
    return this.derive(text, { runs, editable: true });
  }

  /** With no offset, the text as a whole. */
  at(offset?: number): Spot {
    const reporter =
      (severity: Severity): Spot[Severity] =>
      (code, problem, fix, edits) =>
        this.report({ code, severity, problem, fix }, offset, edits);
    return { error: reporter("error"), warning: reporter("warning") };
  }

  /** The line around `offset`, without its line break. */
  lineAt(offset: number): { start: number; end: number; text: string } {
    return this.lines.around(offset);
  }

  private report(finding: Finding, offset: number | undefined, proposed: Edit[] | undefined): void {
    const { origin } = this;
    const edits = this.editable ? proposed : undefined;
    if (origin && origin.encodedPart === undefined) {
      const severity = origin.weigh ? origin.weigh(finding.code, finding.severity, offset ?? 0) : finding.severity;
      const outer = offset === undefined ? undefined : translate(origin.runs, offset);
      if (severity) origin.parent.report({ ...finding, severity }, outer, edits && this.translateEdits(edits, origin));
      return;
    }
    const place = offset === undefined ? undefined : this.lines.positionOf(offset);
    if (place && this.silences(place.line, finding.code)) return;
    if (origin?.encodedPart) {
      origin.parent.report({ part: { number: origin.encodedPart, ...place }, ...finding }, 0, undefined);
    } else if (this.findings.push({ ...finding, ...place, ...(edits && { edits }) }) >= FINDING_LIMIT) {
      throw new LimitExceeded(`It has ${FINDING_LIMIT} findings already.`);
    }
  }

  private translateEdits(edits: Edit[], { parent, runs }: Derivation & { parent: Source }): Edit[] | undefined {
    const moved = edits.flatMap(({ start, end, text }) => {
      const from = translate(runs, start);
      const isIntact = parent.text.startsWith(this.text.slice(start, end), from);
      return isIntact ? [{ start: from, end: from + end - start, text }] : [];
    });
    return moved.length === edits.length ? moved : undefined;
  }

  private silences(line: number, code: FindingCode): boolean {
    this.silenced ??= new Set(
      [...this.text.matchAll(SILENCER)].flatMap(({ index, 1: codes = "" }) => {
        const comment = this.lines.positionOf(index);
        const isAlone = this.lineAt(index).text.search(/\S/) === comment.column - 1;
        const lines = isAlone ? [comment.line, comment.line + 1] : [comment.line];
        return codes.split(/,\s*/).flatMap((name) => lines.map((number) => `${number} ${name}`));
      }),
    );
    return this.silenced.has(`${line} ${code}`);
  }
}
