/** What EC2 accepts, counted before the API's base64. */
export const EC2_SIZE_LIMIT = 16384;

/** The checker's own limits, which keep its time and memory small. */
export const UNPACKED_SIZE_LIMIT = 2 ** 20;
export const PART_LIMIT = 500;
export const MIME_DEPTH_LIMIT = 20;
export const SHELL_DEPTH_LIMIT = 50;
export const FINDING_LIMIT = 2000;

/** Stops the whole check. Its message says which limit was passed. */
export class LimitExceeded extends Error {}
