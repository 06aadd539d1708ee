const write = /(^|;)\s*(alter|comment|create|delete|do|drop|grant|insert|reassign|revoke|security|truncate|update)\b/i;

/** In PostgreSQL, and at PgBouncer's console. */
const actsOnSessions = /pg_terminate_backend|^(KILL|KILL_CLIENT|RESUME) /;

export const writesSql = (statement: string) => write.test(statement);

/** Names the side effect that a client's message has, if any. The driver sends each batch as one simple query. */
export function nameSqlEffect(message: Buffer): string | undefined {
  if (message.toString('latin1', 0, 1) !== 'Q') return undefined;
  const sql = message.toString('utf8', 5);
  const name = writesSql(sql) ? sql.match(/^\s*\w+( \w+)?/) : sql.match(actsOnSessions);
  return name ? `SQL ${name[0].trim()}` : undefined;
}
