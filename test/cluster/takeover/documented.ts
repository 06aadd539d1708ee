// The ways in which the two operators' work may differ. Each stands in docs/differences.md.

/** What changes on a cluster when it changes hands. */
export const onHandover = [
  /CronJob .*\.(podAffinity\.|ports\[|allowPrivilegeEscalation)/,
  /Secret \S+\.credentials\.\S+ \.ownerReferences/,
  /Secret pooler\.\S+ \.labels\.(team|tier) /,
  /template1: (function pooler\.user_lookup|schema pooler)/,
];

/** What differs besides on a cluster that pgherd made. */
export const onCreation = [
  ...onHandover,
  /^\+ Secret \S+ \.data\.(pooler-)?(dbname|host|port|uri|jdbc-uri) /,
  /^\+ Service .*idle-timeout = 3600$/,
  /StatefulSet .*\.allowPrivilegeEscalation/,
  // enable_master_load_balancer is left out of one of the ConfigMaps.
  /Service (shop|legacy) \.(annotations\.external-dns|spec\.(type|allocateLoad|loadBalancer|externalTraffic|ports\[0\]\.nodePort))/,
  // The groups of a prepared database have no password.
  /role \w+_(owner|reader|writer): inherit( password (SCRAM|md5))?$/,
];

/** Zalando's operator recreates these to be rid of pgherd's annotations. */
export const onHandBack = [...onHandover, /(StatefulSet|PodDisruptionBudget) \S+ \.uid /];

export const undocumented = (found: string[], documented: RegExp[]) =>
  found.filter((line) => !documented.some((pattern) => pattern.test(line)));
