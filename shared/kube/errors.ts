/** The API server's refusal of a request. */
export class KubeError extends Error {
  readonly status: number;
  /** Kubernetes' own word, such as `Conflict`, `AlreadyExists` or `Forbidden`. */
  readonly reason: string;

  constructor(status: number, reason: string, message: string) {
    super(message);
    this.status = status;
    this.reason = reason;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is KubeError {
  return error instanceof KubeError && statuses.includes(error.status);
}

/** Someone else wrote first. The worker answers by running the job again on the new state. */
export const isConflict = (error: unknown) => hasStatus(error, 409);

/** A write that has timed out, here or at the server, may yet be stored. */
export const isUndecided = (error: unknown) => !(error instanceof KubeError) || error.status === 504;

/** Resolves to undefined where the server answers with one of the statuses. */
export async function unless<T>(statuses: number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasStatus(error, ...statuses)) return undefined;
    throw error;
  }
}
