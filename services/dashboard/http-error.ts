import { ZodError } from 'zod';
import { ActionRefused } from '../../shared/kube/actions.ts';
import { hasStatus } from '../../shared/kube/errors.ts';
import { messageOf } from '../../shared/runtime/retry.ts';

export class HttpError extends Error {
  readonly statusCode: number;

  constructor(statusCode: number, message: string) {
    super(message);
    this.statusCode = statusCode;
  }
}

export function asHttpError(error: unknown): HttpError {
  if (error instanceof ZodError) {
    return new HttpError(
      400,
      error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`).join('; '),
    );
  }
  if (error instanceof ActionRefused) return new HttpError(409, error.message);
  if (hasStatus(error, 401, 403, 404, 409, 422)) return new HttpError(error.status, error.message);
  // Fastify's own errors carry their status under the same name as ours.
  return new HttpError((error as { statusCode?: number }).statusCode ?? 500, messageOf(error));
}
