import { DEFAULT_REGION } from "./environment";

/** Picks API calls. Scenarios share one sandbox, so narrow it by `stack` or `containing`. */
export interface CallFilter {
  /** As AWS spells it, such as "AttachVolume". */
  readonly action?: string;
  /** Only calls that this stack's resources and lookups made. */
  readonly stack?: string;
  /** Only calls that this instance made with its role. */
  readonly caller?: string;
  /** Only dry runs, or only the others. */
  readonly dryRun?: boolean;
  /** Only calls with this text, such as an id, in their parameters. */
  readonly containing?: string;
}

export interface Call {
  /** As signed: CloudWatch is "monitoring", and Cloud Control is "cloudcontrolapi". */
  readonly service: string;
  readonly action: string;
  readonly region: string;
  readonly stack: string | null;
  readonly caller: string | null;
  /** As sent: flat for EC2 and IAM ("InstanceId.1"), nested for JSON services. */
  readonly params: Record<string, unknown>;
  readonly status: number;
  /** Seconds since 1970. */
  readonly time: number;
}

export interface Fault extends CallFilter {
  readonly action: string;
  /** @default 1 */
  readonly times?: number;
  /** @default "UnauthorizedOperation", which no client retries */
  readonly code?: string;
  /** Carry the call out first, as when only the answer is lost. @default false */
  readonly afterEffect?: boolean;
}

export interface ActiveFault {
  /** Lifts the fault, and says how many calls it hit. */
  clear(): Promise<number>;
}

/** How many seconds each change takes. Calls through `aws` take effect at once all the same. */
export interface Delays {
  /** From the moment that the instance has powered off until it is stopped or terminated. */
  readonly stop: number;
  /** From the call until the instance begins to boot. */
  readonly start: number;
  readonly attach: number;
  /** From the moment that the instance has let go. */
  readonly detach: number;
  /** Until the other services see a change to a role's inline policies. */
  readonly rights: number;
}

/** Assumed, as AWS publishes no figures. */
export const AWS_DELAYS: Delays = { stop: 10, start: 10, attach: 3, detach: 3, rights: 10 };

export class AwsError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

// biome-ignore lint/suspicious/noExplicitAny: each AWS operation has its own shape
export type Json = any;

/** The pretend AWS account, as a test or the demo sees it (the other side is fake_aws/control.py). */
export class Cloud {
  readonly region = DEFAULT_REGION;

  constructor(readonly endpoint: string) {}

  /** Calls AWS with boto3's names. Bytes come back as base64 and times as ISO text. Throws an `AwsError`. */
  readonly aws = (service: string, operation: string, params: object = {}, region = DEFAULT_REGION): Promise<Json> =>
    this.control("aws", { service, operation, params, region });

  /** Like `aws`, with the `Credentials` that AssumeRole returned. */
  readonly awsAs = (credentials: object, service: string, operation: string, params: object = {}): Promise<Json> =>
    this.control("aws", { service, operation, params, region: DEFAULT_REGION, credentials });

  /** The API calls so far, oldest first, except those made through `aws`. */
  readonly calls = (filter: CallFilter = {}): Promise<Call[]> => this.control("calls", filter);

  readonly faults = {
    fail: async (fault: Fault): Promise<ActiveFault> => {
      const number = await this.control("add_fault", fault);
      return { clear: () => this.control("clear_fault", { number }) };
    },
    throttle: (fault: Omit<Fault, "code">): Promise<ActiveFault> => this.faults.fail({ ...fault, code: "Throttling" }),
  };

  /** Publishes a newer image under a public parameter ("/aws/service/..."), and returns its id. */
  readonly publishImage = (parameter: string, region = DEFAULT_REGION): Promise<string> =>
    this.control("publish_image", { parameter, region });

  /** Treats the volume as mounted: unless forced, a detachment stays "detaching" while the instance runs. */
  readonly holdVolume = (volume: string, region = DEFAULT_REGION): Promise<void> =>
    this.control("hold_volume", { volume, held: true, region });

  /** Lifts the hold, which completes a detachment that was waiting. */
  readonly releaseVolume = (volume: string, region = DEFAULT_REGION): Promise<void> =>
    this.control("hold_volume", { volume, held: false, region });

  readonly setDelays = (delays: Partial<Delays>): Promise<void> => this.control("set_delays", delays);

  /** With delays, an instance stays "stopping" or "shutting-down" for as long as its power is on. */
  readonly setPower = (instance: string, on: boolean): Promise<void> => this.control("set_power", { instance, on });

  /** Lets a day pass for the volume, so that it may be modified again. */
  readonly passDay = (volume: string, region = DEFAULT_REGION): Promise<void> =>
    this.control("pass_day", { volume, region });

  private async control(command: string, args: object): Promise<Json> {
    const reply = await fetch(`${this.endpoint}/sandbox/${command}`, { method: "POST", body: JSON.stringify(args) });
    const body: Json = await reply.json();
    if (!reply.ok) throw new AwsError(body.code, body.message);
    return body;
  }
}
