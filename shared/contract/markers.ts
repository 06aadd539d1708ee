/** The name under which pgherd owns fields. */
export const fieldManager = 'pgherd';

/** Zalando's name, so that either operator can release a manifest. */
export const finalizer = 'postgres-operator.acid.zalan.do';

/** What pgherd puts on the objects that it writes. */
export const childMarkers = {
  /** Label: the UID of the manifest, or `shared` on an object that serves a whole namespace. */
  cluster: 'pgherd.io/cluster-uid',
  /** Annotation: `<kind>/<namespace>/<name>` of the manifest. Unlike the UID it holds when a manifest is recreated. */
  owner: 'pgherd.io/owner',
  /** Annotation: `<digest of what was applied>.<resourceVersion that it replaced>`. */
  applied: 'pgherd.io/applied',
  /** Annotation on a Secret that a person made and pgherd took up. Such a Secret is never deleted. */
  adopted: 'pgherd.io/adopted',
  /** Annotation on a system role's Secret: `<time of the change>/<digest>`. Older pods must be replaced. */
  passwordChanged: 'pgherd.io/password-revision',
} as const;

/** Annotations on a user's Secret. */
export const secretMarkers = {
  role: 'pgherd.io/role',
  /** pgherd keeps `host`, `uri` and the like in it. A Secret that it took over has none. */
  details: 'pgherd.io/connection-details',
  database: 'pgherd.io/database',
  rotatedAt: 'pgherd.io/rotated-at',
  request: 'pgherd.io/rotation-request',
  revoked: 'pgherd.io/revocation',
  /** The namespaces that may hold a copy. It is written before the copy, and so finds every copy to withdraw. */
  copies: 'pgherd.io/copies',
  /** On a copy: `<namespace>/<name>` of the original. */
  copyOf: 'pgherd.io/copy-of',
} as const;

/** On a namespace: `*`, or the namespaces, separated by commas, whose manifests may copy Secrets into it. */
export const acceptsSecretsFrom = 'pgherd.io/accept-secrets-from';

/** Annotations by which people steer a manifest. A request acts once per distinct value. */
export const requests = {
  controller: 'acid.zalan.do/controller',
  reconcile: 'pgherd.io/reconcile',
  /** `true` stops all work on the cluster but its status. */
  paused: 'pgherd.io/paused',
  /** `<any token>` or `<any token>/<candidate pod>`. */
  switchover: 'pgherd.io/switchover',
  /** `true` lets the deletion of the manifest remove volumes and Secrets. */
  deleteData: 'pgherd.io/delete-data',
  /** `<user> at <time>`: who made the latest request, set in the same write by the CLI and the dashboard. */
  requestedBy: 'pgherd.io/requested-by',
} as const;
