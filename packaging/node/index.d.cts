/** One test's stand-in. */
export interface StandIn {
  /** Its base URL, without a slash at the end. */
  readonly url: string;
}

export interface Options {
  /** The folder of recordings. By default it is `recordings`, beside `package.json`. */
  recordings?: string;
  /** Flags for `tracelore serve`, such as `--strict`. */
  args?: readonly string[];
}

/** Makes a test function. `name` is needed only where the runner does not tell the test's name. */
export type WithStandIn = <Given extends unknown[]>(
  body: (standIn: StandIn, ...given: Given) => unknown,
  name?: string,
) => (...given: Given) => Promise<void>;

/** Call it once at the top of a test file. The stand-in starts with the first test. */
export function useStandIn(options?: Options): WithStandIn;

/** The path of the tracelore program. */
export const program: string;
