import { digest } from '../digest.ts';

const prefix = 'rotate.pgherd.io/';
const annotationName = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;

/** The manifest annotation that asks for a rotation of `user`, once for each value that it takes. */
export function rotationRequestKey(user: string): string {
  return prefix + (annotationName.test(user) ? user : `user-${digest(user)}`);
}

export function rotationRequestValue(token: string, { revoke }: { revoke: boolean }): string {
  return revoke ? `revoke-${token}` : token;
}

export const asksToRevoke = (value: string) => /^revoke/i.test(value);

export function rotationRequestOf(annotations: Record<string, string>, user: string): string | undefined {
  return annotations[rotationRequestKey(user)] || undefined;
}

/** Every request on a manifest, under the name that its key gives. */
export function rotationRequests(annotations: Record<string, string>): { key: string; name: string; value: string }[] {
  return Object.entries(annotations)
    .filter(([key, value]) => key.startsWith(prefix) && value !== '')
    .map(([key, value]) => ({ key, name: key.slice(prefix.length), value }));
}
