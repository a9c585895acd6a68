/**
 * A value as PyYAML's safe loader builds it.
 *
 * | Python | Here |
 * |---|---|
 * | None, bool, str | null, boolean, string |
 * | int | bigint, always |
 * | float | number, always: `1.0` is 1 and `1` is 1n |
 * | date, datetime | YamlTimestamp |
 * | bytes (`!!binary`) | Uint8Array |
 * | list, and `!!omap` and `!!pairs` as lists of pairs | array |
 * | dict | Map, in Python's order, with `<<` merged and the last of two equal keys winning |
 * | set (`!!set`) | Set |
 *
 * An alias shares its anchor's object, so copy before changing a value. Values never contain themselves.
 */
export type YamlValue = YamlScalar | YamlValue[] | YamlMap | Set<YamlScalar>;
export type YamlScalar = null | boolean | string | bigint | number | YamlTimestamp | Uint8Array;
export type YamlMap = Map<YamlScalar, YamlValue>;

/** A date, or a date and time. Written as `!!timestamp "text"`, it is read back equal. */
export class YamlTimestamp {
  constructor(readonly text: string) {}
}
